"""The balanced pool (Du, Pierce, Pivovarova and Yangarber, "Supervised Classification Using Balanced Training")."""

from collections.abc import Sequence

import numpy as np

from classifiers.compiled import Array

POOL_CAP = 450


def balanced_pool(members: Sequence[Array], size: int, random: np.random.Generator, cap: int = POOL_CAP) -> Array:
    """Draws from an archive of `size` articles, given those of each sector.

    Sectors are visited from the smallest, and each is topped up to `cap`, counting the articles that earlier sectors
    brought in. The result takes one article from each sector in turn, so every beginning of it is balanced too.
    """
    turn = np.full(size, -1)
    for articles in sorted(members, key=len):
        outside = articles[turn[articles] < 0]
        drawn = random.permutation(outside)[: max(0, cap - (len(articles) - len(outside)))]
        turn[drawn] = np.arange(len(drawn))
    pool = np.flatnonzero(turn >= 0)
    return pool[np.argsort(turn[pool], kind="stable")]
