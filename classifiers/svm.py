"""The array of linear SVMs, one for each sector, each trained with its seven folds in the same pass.

An SVM starts from the balanced pool, and then takes in the articles of the archive that fall inside its margin. That
gives the SVM of the whole archive at little more than the cost of its support vectors.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from classifiers.archive import Archive
from classifiers.compiled import Array, aligned_zeros
from classifiers.folds import ALL, training_lanes
from classifiers.lanes import WIDTH
from classifiers.rows import take
from classifiers.solver import products, solve

COST = 0.7
POSITIVE_POWER = 0.3
"""A positive costs (articles / positives) to this power times as much as a negative."""
HEADING_WEIGHT = 1.0
"""A sector's name is one more positive, of this weight."""
SMALLEST_WEIGHT = 0.03
_FIRST_NEGATIVES = 500
_MOST_TAKEN_IN = 25_000
_TOLERANCES = (0.5, 0.3, 0.1)
_LEAST_STRETCH = 0.25


@dataclass(frozen=True)
class Svm:
    features: Array
    weights: Array
    bias: float
    margins: Array
    """Out of fold, for every article."""
    doubted: Array
    """Articles labelled before the sector existed that seem to belong to it. They were left out."""


def train_svms(archive: Archive, sectors: range, pool: Array, only_pool: bool = False) -> list[Svm]:
    """Up to eight SVMs, which share each pass over the archive. The sector after the last is "no sector"."""
    learners = [_Learner(archive, sector, pool, len(pool) if only_pool else _FIRST_NEGATIVES) for sector in sectors]
    tolerances = _TOLERANCES[-1:] if only_pool else _TOLERANCES
    for turn, tolerance in enumerate(tolerances, 1):
        weights = aligned_zeros((len(archive.vocabulary.keys) + 1, WIDTH), np.float32)
        for lane, learner in enumerate(learners):
            learner.fit(tolerance)
            weights[np.append(learner.features, -1), lane] = learner.weights
        margins = products(archive.rows, weights)[: len(archive)].T.copy()
        if turn < len(tolerances):
            for learner, lane_margins in zip(learners, margins, strict=False):
                learner.take_in(lane_margins, turn)
    return [learner.result(lane_margins) for learner, lane_margins in zip(learners, margins, strict=False)]


class _Learner:
    """One sector's SVM, and the articles that it is working on."""

    def __init__(self, archive: Archive, sector: int, pool: Array, negatives: int) -> None:
        self._archive, self._members = archive, archive.members[sector]
        has_heading = sector < len(archive.sectors) and np.diff(archive.rows.starts[len(archive) + sector :][:2]) > 0
        heading = np.arange(int(np.sum(has_heading))) + len(archive) + sector
        self._signs = np.full(len(archive.rows.starts) - 1, -1, np.float32)
        self._signs[self._members] = self._signs[heading] = 1
        self._chosen = np.union1d(np.append(heading, pool[self._signs[pool] > 0]), pool[:negatives])
        self._duals = np.zeros((len(self._chosen), WIDTH), np.float32)
        self._doubted = np.empty(0, np.int64)
        self._stretched, self._stretch = _stretch(archive, np.append(self._members, heading))

    def fit(self, tolerance: float) -> None:
        archive, chosen, width = self._archive, self._chosen, len(self._archive.vocabulary.keys)
        rows, self.features = take(archive.rows, chosen, width)
        positive_cost = max(1.0, len(archive) / (len(self._members) + 1)) ** POSITIVE_POWER
        costs = (
            COST
            * np.where(self._signs[chosen] > 0, positive_cost, 1)
            * np.where(chosen < len(archive), 1, HEADING_WEIGHT)
        )
        position = np.full(width, -1, np.int32)
        position[self._stretched] = np.arange(len(self._stretched))
        stretch = self._stretch.take(position[self.features], axis=0)
        folds = archive.row_folds[chosen]
        lanes = training_lanes(folds) * costs[:, None].astype(np.float32)
        weights = solve(rows, self._signs[chosen], lanes, stretch, self._duals, tolerance)
        self.weights = weights[:, ALL].copy()
        self._held_out = products(rows, weights)[np.arange(len(chosen)), folds]

    def take_in(self, margins: Array, turn: int) -> None:
        """Adds the articles on or near the wrong side of the margin, and drops those that are well clear of it."""
        slack = 1 - self._signs[: len(margins)] * margins
        self._doubt(self._out_of_fold(margins))
        slack[self._chosen[self._chosen < len(margins)]] = slack[self._doubted] = -np.inf
        inside = np.flatnonzero(slack > -0.05)
        room = min(2 * turn * turn * (len(self._members) + _FIRST_NEGATIVES), _MOST_TAKEN_IN)
        if len(inside) > room:
            inside = inside[np.argpartition(-slack[inside], room)[:room]]
        # A positive has stretched the features, so only the working set gives its true out-of-fold margin.
        missing = self._members[slack[self._members] > -np.inf][-_MOST_TAKEN_IN:]
        new = np.union1d(inside, missing)
        kept = (self._duals.any(axis=1) | (self._signs[self._chosen] > 0)) & ~np.isin(self._chosen, self._doubted)
        self._chosen = np.concatenate([self._chosen[kept], new])
        self._duals = np.concatenate([self._duals[kept], np.zeros((len(new), WIDTH), np.float32)])

    def _doubt(self, margins: Array) -> None:
        """Sets aside the likeliest of the articles labelled before the sector's first, as many as its rate implies."""
        if not len(self._members):
            return
        earlier = np.flatnonzero(self._archive.batches < self._archive.batches[self._members].min())
        expected = len(self._members) * len(earlier) // (len(margins) - len(earlier))
        likeliest = earlier[np.argsort(-margins[earlier], kind="stable")[: min(expected, 150 + len(self._members))]]
        self._doubted = likeliest[margins[likeliest] > -0.8]

    def _out_of_fold(self, margins: Array) -> Array:
        """An article outside the working set had no part in the weights, so its margin is out of fold as it is."""
        articles = self._chosen < len(margins)
        margins = margins.copy()
        margins[self._chosen[articles]] = self._held_out[articles]
        return margins

    def result(self, margins: Array) -> Svm:
        kept = np.flatnonzero(np.abs(self.weights[:-1]) >= SMALLEST_WEIGHT)
        bias = float(self.weights[-1])
        return Svm(self.features[kept], self.weights[kept], bias, self._out_of_fold(margins), self._doubted)


def _stretch(archive: Archive, positives: Array) -> tuple[Array, Array]:
    """The positives' features, and how far each lane stretches each of them, with a last row for all other features.

    A feature that points to the sector is regularised less, by its bi-normal separation (Forman 2003) and its relevance
    frequency (Lan et al. 2009). Each fold counts only its own positives.
    """
    features, hits, sizes = archive.hits(positives)
    false_hits = np.maximum(archive.vocabulary.articles[features] - hits[:, ALL], 0)[:, None]
    rates = ndtri(np.arange(len(positives) + 1)[:, None] / (sizes + 1))
    separation = np.take_along_axis(rates.astype(np.float32), hits.astype(np.intp), axis=0)
    separation -= ndtri((false_hits + 1) / np.float32(max(len(archive) - len(positives), 0) + 3))
    relevance = np.log2(2 + hits / np.maximum(false_hits, 1)) ** 2 - 1
    stretch = _LEAST_STRETCH + 0.5 * relevance + 0.5 * np.fmax(separation, 0) ** 2
    return features, np.vstack([stretch, np.full(WIDTH, _LEAST_STRETCH)], dtype=np.float32)
