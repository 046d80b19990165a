"""The array of linear SVMs, one for each sector, each trained with its seven folds in the same pass.

An SVM starts from the balanced pool, and then takes in the articles of the archive that fall inside its margin. That
gives the SVM of the whole archive at little more than the cost of its support vectors. It has only the features that
can earn a weight, which keeps them in the processor's cache.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from classifiers.archive import Archive
from classifiers.compiled import Array
from classifiers.folds import ALL, training_lanes
from classifiers.lanes import WIDTH
from classifiers.rows import ROWS_AT_ONCE, restrict, unpack
from classifiers.scorer import Scorer, linear_scores
from classifiers.solver import products, solve
from classifiers.stretching import choose_features

COST = 0.7
POSITIVE_POWER = 0.3
"""A positive costs (articles / positives) to this power times as much as a negative."""
HEADING_WEIGHT = 1.0
"""A sector's name is one more positive, of this weight."""
SMALLEST_WEIGHT = 0.08
_FIRST_NEGATIVES = 500
_MOST_TAKEN_IN = 25_000
_TOLERANCES = (0.5, 0.3, 0.1)


@dataclass(frozen=True)
class Svm:
    features: Array
    weights: Array
    bias: float
    doubted: Array
    """Articles labelled before the sector existed that seem to belong to it. They were left out."""


def train_svms(
    archive: Archive, sectors: range, pool: Array, threads: Executor, only_pool: bool = False
) -> tuple[list[Svm], Array]:
    """Some SVMs, which share each pass over the archive, and their (articles, sectors) out-of-fold margins.

    The sector after the last is "no sector".
    """
    negatives = len(pool) if only_pool else _FIRST_NEGATIVES
    learners = list(threads.map(lambda sector: _Learner(archive, sector, pool, negatives), sectors))
    largest_first = sorted(range(len(sectors)), key=lambda at: -len(archive.members[sectors[at]]))
    margins = np.empty((len(archive), len(sectors)), np.float32)

    def advance(at: int, turn: int, tolerance: float) -> None:
        if turn:
            learners[at].take_in(margins[:, at].copy(), turn)
        learners[at].fit(tolerance)

    for turn, tolerance in enumerate(_TOLERANCES[-1:] if only_pool else _TOLERANCES):
        list(threads.map(partial(advance, turn=turn, tolerance=tolerance), largest_first))
        _score_archive(archive, [learner.svm for learner in learners], threads, margins)
    for at, learner in enumerate(learners):
        learner.hold_out(margins[:, at])
    return [learner.svm for learner in learners], margins


def scorer_of(svms: Sequence[Svm], width: int) -> Scorer:
    return Scorer.of([(svm.features, svm.weights, svm.bias) for svm in svms], width)


def _score_archive(archive: Archive, svms: list[Svm], threads: Executor, margins: Array) -> None:
    layout = scorer_of(svms, len(archive.vocabulary.keys)).layout

    def score(first: int) -> None:
        rows = np.arange(first, min(first + ROWS_AT_ONCE, len(archive)))
        margins[rows] = linear_scores(unpack(archive.rows, rows), layout)[:, : len(svms)]

    list(threads.map(score, range(0, len(archive), ROWS_AT_ONCE)))


class _Learner:
    """One sector's SVM, and the articles that it is working on."""

    def __init__(self, archive: Archive, sector: int, pool: Array, negatives: int) -> None:
        self._archive, self._members = archive, archive.members[sector]
        has_heading = sector < len(archive.sectors) and np.diff(archive.rows.starts[len(archive) + sector :][:2]) > 0
        heading = np.arange(int(np.sum(has_heading))) + len(archive) + sector
        self._signs = np.full(len(archive.rows.starts) - 1, -1, np.int8)
        self._signs[self._members] = self._signs[heading] = 1
        self._chosen = np.union1d(np.append(heading, pool[self._signs[pool] > 0]), pool[:negatives])
        self._duals = np.zeros((len(self._chosen), WIDTH), np.float32)
        self._doubted = np.empty(0, np.int64)
        self._features, self._stretch = choose_features(archive, np.append(self._members, heading))

    def fit(self, tolerance: float) -> None:
        archive, chosen, signs = self._archive, self._chosen, self._signs[self._chosen].astype(np.float32)
        rows = restrict(archive.rows, chosen, self._features, len(archive.vocabulary.keys))
        positive_cost = max(1.0, len(archive) / (len(self._members) + 1)) ** POSITIVE_POWER
        costs = COST * np.where(signs > 0, positive_cost, 1) * np.where(chosen < len(archive), 1, HEADING_WEIGHT)
        folds = archive.row_folds[chosen]
        lanes = training_lanes(folds) * costs[:, None].astype(np.float32)
        weights = solve(rows, signs, lanes, self._stretch, self._duals, tolerance)
        weights[:-1] *= np.abs(weights[:-1]) >= SMALLEST_WEIGHT
        self._held_out = products(rows, weights)[np.arange(len(chosen)), folds]
        kept = np.flatnonzero(weights[:-1, ALL])
        self.svm = Svm(self._features[kept], weights[kept, ALL], float(weights[-1, ALL]), self._doubted)

    def take_in(self, margins: Array, turn: int) -> None:
        """Adds the articles on or near the wrong side of the margin, and drops those that are well clear of it."""
        slack = 1 - self._signs[: len(margins)] * margins
        self.hold_out(margins)
        self._doubt(margins)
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
        likely = earlier[margins[earlier] > -0.8]
        self._doubted = likely[np.argsort(-margins[likely], kind="stable")[: min(expected, 150 + len(self._members))]]

    def hold_out(self, margins: Array) -> None:
        """Makes the margins out of fold. One outside the working set had no part in the weights, and so already is."""
        articles = self._chosen < len(margins)
        margins[self._chosen[articles]] = self._held_out[articles]
