"""Chooses the features of a sector's SVM, and how lightly each is regularised."""

import numpy as np
from scipy.special import ndtri

from classifiers.archive import Archive
from classifiers.compiled import Array
from classifiers.folds import ALL

COMMON_FEATURES = 4000
"""The archive's most frequent, which every SVM has. A rarer one that no positive has seldom earns a weight."""
MOST_OWN_FEATURES = 30_000
_LEAST_STRETCH = 0.25


def choose_features(archive: Archive, positives: Array) -> tuple[Array, Array]:
    """The features, in rising order, and how far each lane stretches each of them.

    A feature that points to the sector is regularised less, by its bi-normal separation (Forman 2003) and its relevance
    frequency (Lan et al. 2009). Each fold counts only its own positives.
    """
    own, hits, sizes = archive.hits(positives)
    false_hits = np.maximum(archive.vocabulary.articles[own] - hits[:, ALL], 0)[:, None]
    rates = ndtri(np.arange(len(positives) + 1)[:, None] / (sizes + 1)).astype(np.float32)
    false_rates = ndtri((false_hits + 1) / np.float32(max(len(archive) - len(positives), 0) + 3))

    def stretch_of(chosen: Array | slice, lanes: slice) -> Array:
        counts = hits[chosen, lanes]
        separation = np.take_along_axis(rates[:, lanes], counts.astype(np.intp), axis=0) - false_rates[chosen]
        relevance = np.log2(2 + counts / np.maximum(false_hits[chosen], 1)) ** 2 - 1
        return _LEAST_STRETCH + 0.5 * relevance + 0.5 * np.fmax(separation, 0) ** 2

    best = np.arange(len(own))
    if len(own) > MOST_OWN_FEATURES:
        promise = stretch_of(slice(None), slice(ALL, None))[:, 0] * hits[:, ALL] * (own >= COMMON_FEATURES)
        best = np.argpartition(-promise, MOST_OWN_FEATURES)[:MOST_OWN_FEATURES]
    rare, common = best[own[best] >= COMMON_FEATURES], np.flatnonzero(own < COMMON_FEATURES)
    rare, first = rare[np.argsort(own[rare])], min(COMMON_FEATURES, len(archive.vocabulary.keys))
    stretch = np.full((first + len(rare), len(sizes)), _LEAST_STRETCH, np.float32)
    stretch[own[common]], stretch[first:] = stretch_of(common, slice(None)), stretch_of(rare, slice(None))
    return np.append(np.arange(first, dtype=np.int32), own[rare]), stretch
