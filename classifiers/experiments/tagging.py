"""Picks the first paper's words out of articles, by their parts of speech."""

from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING

from classifiers.errors import PipelineError
from classifiers.records import Progress

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Token

GAP = ""
"""Stands where words were left out, so that no bigram spans the place."""

_CONTENT = {"NOUN", "ADJ", "VERB"}
_COMMON_VERBS = "add be come do get give go have know make put say see take tell think use want"
_DATES = """afternoon day decade evening month morning night today tomorrow tonight week weekend year yesterday monday
    tuesday wednesday thursday friday saturday sunday january february march april may june july august september
    october november december jan feb mar apr jun jul aug sep sept oct nov dec"""
_LEFT_OUT = frozenset(f"{_COMMON_VERBS} {_DATES}".split())
_PIECE_CHARACTERS = 20_000
_LONGEST_WORD = 60
_BATCH = 64


def load_tagger(name: str) -> "Language":
    import spacy

    try:
        tagger = spacy.load(name, exclude=["parser", "ner", "senter"])
    except OSError:
        raise PipelineError(
            f"The first paper needs parts of speech from the spaCy pipeline {name!r}, which is not installed: run "
            f"`python -m spacy download {name}` in sectorwire's environment, or pass --paper oversampling."
        ) from None
    if not {"tagger", "morphologizer"} & set(tagger.pipe_names):
        raise PipelineError(f"The spaCy pipeline {name!r} tags no parts of speech: pass --tagger with one that does.")
    return tagger


def content_words(
    tagger: "Language", titles: Sequence[str], bodies: Sequence[str], progress: Progress
) -> Iterator[list[str]]:
    """For each article, the lemmas of its nouns, adjectives and verbs in order, with a `GAP` for every other token.

    Proper names and places go by their tag, and dates and very common verbs by a list.
    """
    for first in range(0, len(titles), _BATCH):
        batch = list(zip(titles[first : first + _BATCH], bodies[first : first + _BATCH], strict=True))
        pieces = [(piece, at) for at, texts in enumerate(batch) for text in texts for piece in _pieces(text)]
        words: list[list[str]] = [[] for _ in batch]
        for document, at in tagger.pipe(pieces, as_tuples=True, batch_size=_BATCH):
            words[at] += [*map(_lemma, document), GAP]
        yield from words
        progress("Tagging parts of speech", first + len(batch), len(titles))


def _pieces(text: str) -> list[str]:
    """spaCy takes every word of a headline in capitals for a name, and is quadratic in the length of a word."""
    text = " ".join(word for word in (text.lower() if text.isupper() else text).split() if len(word) <= _LONGEST_WORD)
    return wrap(text, _PIECE_CHARACTERS, break_on_hyphens=False) if len(text) > _PIECE_CHARACTERS else [text]


def _lemma(token: "Token") -> str:
    lemma = (token.lemma_ or token.text).lower()
    return lemma if token.pos_ in _CONTENT and token.is_alpha and not token.is_stop and lemma not in _LEFT_OUT else GAP
