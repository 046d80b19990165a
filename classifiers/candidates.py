"""Each article's few best sectors by SVM margin, which are all that the combiner weighs."""

from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, inline, loop, step

MOST_CANDIDATES = 12
_KEYS_A_STEP = 32
"""A vector loop takes so many at once, and any rest one at a time."""
_LEAST = -(2**62) * 2 + 1


class Candidates(NamedTuple):
    """Both (articles, k), by falling margin."""

    sectors: Array
    margins: Array


@step
def no_candidates(articles: int, sectors: int) -> Candidates:
    shape = articles, min(sectors, MOST_CANDIDATES)
    none = Candidates(np.empty(shape, np.int32), np.empty(shape, np.float32))
    none.sectors[:], none.margins[:] = 0, -np.inf
    return none


@step
def offer(candidates: Candidates, margins: Array, first_sector: int, count: int) -> None:
    """Merges in `count` columns of margins, which are those of the sectors from `first_sector` on."""
    keys = np.empty(-(-(count + MOST_CANDIDATES) // _KEYS_A_STEP) * _KEYS_A_STEP, np.int64)
    keys[:] = _LEAST
    _offer(candidates, margins, first_sector, count, keys)


@loop
def _offer(candidates: Candidates, margins: Array, first_sector: int, count: int, keys: Array) -> None:
    """Each margin and its sector make one integer that sorts as they do. Taking the largest of those again and again
    runs in vector registers, where an insertion sort would mispredict at every step.
    """
    sectors, kept, offered = candidates.sectors, candidates.margins.view(np.int32), margins.view(np.int32)
    places = sectors.shape[1]
    for article in range(len(sectors)):
        for column in range(count):
            keys[column] = _sortable(offered[article, column]) << 32 | first_sector + column
        for place in range(places):
            keys[count + place] = _sortable(kept[article, place]) << 32 | sectors[article, place]
        ceiling = -_LEAST
        for place in range(places):
            best = _LEAST
            for at in range(len(keys)):
                best = max(best, keys[at] if keys[at] < ceiling else _LEAST)
            ceiling = best if best > _LEAST else ceiling
            sectors[article, place], kept[article, place] = ceiling & 0xFFFFFFFF, _sortable(ceiling >> 32)


@inline
def _sortable(bits: int) -> int:
    """Orders a float's bits as its value. It is its own inverse."""
    return int(np.int64(bits) ^ (np.int64(bits) >> 31 & 0x7FFFFFFF))
