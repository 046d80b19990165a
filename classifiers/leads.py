"""The words of an article's headline and lead, as small keys that the drift monitor counts."""

import calendar
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from classifiers.alphabet import DIGIT
from classifiers.compiled import Array, kernel
from classifiers.text import Tokens, surfaces, tokenise

WORDS = 32
LEAD_CHARACTERS = 240


def lead_words(titles: Sequence[str], bodies: Sequence[str]) -> Array:
    """(n, WORDS) of uint16: each article's first distinct words, padded with 0. Numbers and dates are left out."""
    tokens = _leads(titles, bodies)
    return _first_keys(tokens.sections, tokens.stem, tokens.flags, tokens.end - tokens.start, _ignored())


def spell(keys: Collection[int], titles: Sequence[str], bodies: Sequence[str]) -> dict[int, str]:
    """How these articles most often write each key's word. A key that none of them has is left out."""
    tokens = _leads(titles, bodies)
    found, spellings = _keys(tokens), defaultdict[int, Counter[str]](Counter)
    places = np.flatnonzero(np.isin(found, list(keys)))
    for key, word in zip(found[places].tolist(), surfaces(tokens, places, places + 1), strict=True):
        spellings[key][word.lower()] += 1
    return {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}


def _leads(titles: Sequence[str], bodies: Sequence[str]) -> Tokens:
    return tokenise([title[:LEAD_CHARACTERS] for title in titles], [body[:LEAD_CHARACTERS] for body in bodies])


def _keys(tokens: Tokens) -> Array:
    return (tokens.stem >> np.uint64(48)).astype(np.uint16)


@cache
def _ignored() -> Array:
    """The names of months and days surge as the calendar turns."""
    names = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, "sept"]
    ignored = np.zeros(1 << 16, np.bool_)
    ignored[0] = ignored[_keys(tokenise([" ".join(names)], [""]))] = True
    return ignored


@kernel
def _first_keys(sections: Array, stems: Array, flags: Array, sizes: Array, ignored: Array) -> Array:
    keys = np.zeros((len(sections) // 2, WORDS), np.uint16)
    last_seen_in = np.full(len(ignored), -1, np.int32)
    for article in range(len(keys)):
        count = 0
        for at in range(sections[2 * article], sections[2 * article + 2]):
            key = stems[at] >> np.uint64(48)
            if (
                count < WORDS
                and sizes[at] > 2
                and not (flags[at] & DIGIT or ignored[key] or last_seen_in[key] == article)
            ):
                keys[article, count], last_seen_in[key] = key, article
                count += 1
    return keys
