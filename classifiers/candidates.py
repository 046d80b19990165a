"""Each article's few best sectors by SVM margin, which are all that the combiner weighs."""

from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, kernel

MOST_CANDIDATES = 12


class Candidates(NamedTuple):
    """Both (articles, k), by falling margin."""

    sectors: Array
    margins: Array


def no_candidates(articles: int, sectors: int) -> Candidates:
    shape = articles, min(sectors, MOST_CANDIDATES)
    return Candidates(np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32))


@kernel
def offer(candidates: Candidates, margins: Array, first_sector: int, count: int) -> None:
    """Merges in `count` columns of margins, which are those of the sectors from `first_sector` on."""
    best, kept = candidates
    last = best.shape[1] - 1
    for article in range(len(best)):
        for column in range(count):
            margin, place = margins[article, column], last
            if margin <= kept[article, last]:
                continue
            while place > 0 and margin > kept[article, place - 1]:
                best[article, place], kept[article, place] = best[article, place - 1], kept[article, place - 1]
                place -= 1
            best[article, place], kept[article, place] = first_sector + column, margin
