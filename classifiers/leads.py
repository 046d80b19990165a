"""The words of an article's headline and lead, as small keys that the drift monitor counts."""

import calendar
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from classifiers.alphabet import DIGIT
from classifiers.compiled import Array, loop
from classifiers.text import Tokens, surfaces, tokenise

WORDS = 32
LEAD_BYTES = 240
"""Of the title, and of the body."""


def lead_words(titles: Sequence[str], bodies: Sequence[str]) -> Array:
    """(n, WORDS) of uint16: each article's first distinct words, padded with 0. Numbers and dates are left out."""
    keys = np.zeros((len(titles), WORDS), np.uint16)
    note_lead_words(_leads(titles, bodies), ignored_words().copy(), keys)
    return keys


def spell(keys: Collection[int], titles: Sequence[str], bodies: Sequence[str]) -> dict[int, str]:
    """How these articles most often write each key's word. A key that none of them has is left out."""
    tokens = _leads(titles, bodies)
    found, spellings = _keys(tokens), defaultdict[int, Counter[str]](Counter)
    places = np.flatnonzero(np.isin(found, list(keys)))
    for key, word in zip(found[places].tolist(), surfaces(tokens, places, places + 1), strict=True):
        spellings[key][word.lower()] += 1
    return {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}


def _leads(titles: Sequence[str], bodies: Sequence[str]) -> Tokens:
    """Enough is kept to see where the lead's last word ends."""
    return tokenise(*([text[: LEAD_BYTES + 8] for text in texts] for texts in (titles, bodies)))


def _keys(tokens: Tokens) -> Array:
    return (tokens.stem >> np.uint64(48)).astype(np.uint16)


@cache
def ignored_words() -> Array:
    """The names of months and days surge as the calendar turns."""
    names = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, "sept"]
    ignored = np.zeros(1 << 16, np.bool_)
    ignored[0] = ignored[_keys(tokenise([" ".join(names)], [""]))] = True
    return ignored


@loop
def note_lead_words(tokens: Tokens, taken: Array, keys: Array) -> None:
    """Fills `keys`, which starts as zeros. `taken` is a copy of `ignored_words`, and is left as it was."""
    for article in range(len(keys)):
        count = 0
        for section in range(2 * article, 2 * article + 2):
            for at in range(tokens.sections[section], tokens.sections[section + 1]):
                if count == WORDS or tokens.end[at] > tokens.origins[section] + LEAD_BYTES:
                    break
                key = tokens.stem[at] >> np.uint64(48)
                wanted = (tokens.end[at] - tokens.start[at] > 2) & (tokens.flags[at] & DIGIT == 0) & (not taken[key])
                keys[article, count], taken[key] = key * np.uint64(wanted), taken[key] | wanted
                count += wanted
        for place in range(count):
            taken[keys[article, place]] = False
