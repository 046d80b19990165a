"""Splits the archive so that out-of-fold scores resemble scores on tomorrow's news."""

from collections.abc import Sequence

import numpy as np

from classifiers.compiled import Array
from classifiers.lanes import WIDTH

FOLDS = WIDTH - 1
ALL = FOLDS
"""The lane that is trained on everything."""
_SPELLS_A_FOLD = 3


def assign_folds(fingerprints: Array, members: Sequence[Array]) -> Array:
    """The fold of each article, given in time order.

    Follow-ups of one story would vouch for each other, so a fold is a few unbroken spells of time, and copies share a
    fold. A sector that lies mostly in one fold, as a new one does, is dealt out, or it could never be tested.
    """
    _, first, story = np.unique(fingerprints, return_index=True, return_inverse=True)
    fold = first * (FOLDS * _SPELLS_A_FOLD) // len(fingerprints) % FOLDS
    for articles in members:
        stories = np.unique(story[articles])
        if len(stories) > 1 and np.bincount(fold[stories]).max() > 0.6 * len(stories):
            fold[stories] = (fold[stories[0]] + np.arange(len(stories))) % FOLDS
    return fold[story]


def training_lanes(folds: Array) -> Array:
    """(articles, 8): 1 where the lane trains on the article. One of fold -1 is in every lane."""
    return (folds[:, None] != np.arange(WIDTH)).astype(np.float32)
