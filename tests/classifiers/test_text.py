import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.text import fingerprints, surfaces, tokenise


def words(text):
    tokens = tokenise([""], [text])
    return surfaces(tokens, np.arange(len(tokens.word)), np.arange(len(tokens.word)) + 1)


def hashes(text, part="word"):
    return getattr(tokenise([""], [text]), part).tolist()


@given(st.text("abcXYZ019 ,;!-\n", max_size=60))
def test_words_are_runs_of_letters_and_digits(text):
    assert words(text) == re.findall(r"[a-zA-Z0-9]+", text)


@given(st.text("aSs.'(, 1-\n", max_size=80))
def test_plain_words_are_read_as_those_beside_other_characters_are(text):
    """A soft hyphen changes nothing, but takes a word off the quick way."""
    marked = re.sub(r"(?<![a-zA-Z0-9])(?=[a-zA-Z0-9])", "\xad", text)
    assert all(hashes(marked, part) == hashes(text, part) for part in ("word", "stem", "root", "flags"))


@pytest.mark.parametrize(
    ("plain", "variant"),
    [
        ("societe generale", "SOCIÉTÉ GÉNÉRALE"),
        ("societe", unicodedata.normalize("NFD", "Société")),
        ("strasse", "Straße"),
        ("газпром", "ГАЗПРОМ"),
        ("oil prices", "oil\xa0prices"),
        ("finance", "ﬁ\xadnance"),
        ("sony", "ＳＯＮＹ"),
        ("us", "U.S."),
        ("acme", "Acme’s"),
    ],
)
def test_spelling_does_not_change_a_word(plain, variant):
    assert hashes(variant) == hashes(plain)


def test_plurals_and_numbers_share_a_stem():
    assert hashes("banks companies 1987", "stem") == hashes("bank company 42", "stem")
    assert hashes("loss", "stem") != hashes("los", "stem")


def test_each_ideograph_is_a_word():
    assert words("石油価格 up") == ["石", "油", "価", "格", "up"]


@given(st.lists(st.tuples(st.text(st.characters()), st.text(st.characters())), min_size=1, max_size=4))
def test_any_text_gives_the_same_words_alone_and_in_a_batch(articles):
    together = tokenise(*zip(*articles, strict=True))
    assert together.word.tolist() == [word for title, body in articles for word in tokenise([title], [body]).word]


def test_fingerprints_never_change():
    """Databases tie labels to texts by them, so a change needs a migration."""
    assert fingerprints(["Öl 石油", ""], ["U.S. telecommunications's 42", "word " * 40]).tolist() == [
        1622566453671934007,
        -8401083349578491525,
    ]


def test_copies_share_a_fingerprint_whatever_their_headline():
    body = " ".join(f"word{number}" for number in range(40))
    first, copy, other = fingerprints(["One", "Two", "One"], [body, f"  {body.upper()}.", f"{body} more"])
    assert first == copy != other
