"""Chooses the probability at which each sector is given.

F1 is highest at a threshold of half the F1 that can be reached (Lipton et al. 2014), so rare sectors, which reach less,
want lower ones. They have too few examples for a threshold each: two values are fitted, and size blends them.
"""

import numpy as np

from classifiers.compiled import Array

_USUAL = 0.42, 0.27
_GRID = np.arange(0.15, 0.61, 0.025)
_HALFWAY_SIZE = 40


def choose_thresholds(
    sectors: Array, scores: Array, truth: Array, weights: Array, support: Array, sizes: Array
) -> Array:
    """For the best sum of micro- and macro-F1, given held-out candidates and each sector's held-out positives."""
    rarity = _HALFWAY_SIZE / (_HALFWAY_SIZE + sizes)
    contested = scores >= _GRID[0]
    sectors, scores, truth, weights = sectors[contested], scores[contested], truth[contested], weights[contested]
    tested = support > 0

    def merit(pair: tuple[float, float]) -> float:
        given = weights * (scores >= (pair[0] + (pair[1] - pair[0]) * rarity)[sectors])
        hits = 2 * np.bincount(sectors, given * truth, len(sizes))[tested]
        totals = (np.bincount(sectors, given, len(sizes)) + support)[tested]
        doubt = 4 * ((pair[0] - _USUAL[0]) ** 2 + (pair[1] - _USUAL[1]) ** 2) / np.sqrt(support.sum() / 100)
        return float(hits.sum() / totals.sum() + np.mean(hits / totals) - doubt)

    pairs = [(frequent, rare) for frequent in _GRID for rare in _GRID if rare <= frequent]
    frequent, rare = max(pairs, key=merit) if tested.any() else _USUAL
    return (frequent + (rare - frequent) * rarity).astype(np.float32)
