"""DRO's opinion on the rare sectors, as a model serves it: the expected score, with nothing drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifiers.candidates import Candidates
from classifiers.compiled import Array, Real, loop, step
from classifiers.rows import Rows

TERMS = 60
MOST_DRAWS = 40
LEAST_MARGIN = -0.8


class DroWeights(NamedTuple):
    features: Array
    expectation: Array
    """(features, 4)"""
    bias: float


class RareScorer(NamedTuple):
    """DRO's expectation form for all the rare sectors."""

    term_of: Array
    """For each feature, its number among those that any sector uses, from 1, or else 0."""
    terms: Array
    """(sectors, TERMS) such numbers."""
    expectation: Array
    """(sectors, TERMS, 4)"""
    biases: Array
    """NaN for a sector that is not rare."""

    @classmethod
    def of(cls, models: Sequence[DroWeights | None], width: int) -> "RareScorer":
        features, expectation = np.full((len(models), TERMS), -1), np.zeros((len(models), TERMS, 4), np.float32)
        biases = np.full(len(models), np.nan, np.float32)
        for sector, model in enumerate(models):
            if model:
                own = sector, slice(len(model.features))
                features[own], expectation[own], biases[sector] = model
        used, term_of = np.union1d(features, [-1]), np.zeros(width, np.uint32)
        term_of[used[1:]] = np.arange(1, len(used))
        return cls(term_of, np.searchsorted(used, features).astype(np.uint32), expectation, biases)

    def keep(self, features: Array) -> "RareScorer":
        """Over only these features. They must include all the terms."""
        return self._replace(term_of=self.term_of[features])


@step
def dro_scores(rare: RareScorer, rows: Rows, lengths: Array, candidates: Candidates) -> Array:
    """Each candidate's DRO score, or NaN. One that its SVM rules out is not worth the time."""
    scores = np.empty(candidates.sectors.shape, np.float32)
    _score(rare, rows, lengths, candidates, np.empty(rare.terms.size + 1, np.float32), scores)
    return scores


@loop
def _score(rare: RareScorer, rows: Rows, lengths: Array, candidates: Candidates, values: Array, scores: Array) -> None:
    term_of, terms, table, biases = rare
    for article in range(len(scores)):
        wanted = 0
        for rank in range(scores.shape[1]):
            sector, scores[article, rank] = np.uint64(candidates.sectors[article, rank]), np.nan
            wanted |= ((candidates.margins[article, rank] >= LEAST_MARGIN) & (biases[sector] == biases[sector])) << rank
        if not wanted:
            continue
        for rank in range(scores.shape[1]):
            for term in range(TERMS * (wanted >> rank & 1)):
                values[terms[np.uint64(candidates.sectors[article, rank]), term]] = 0
        for at in range(np.uint64(rows.starts[article]), np.uint64(rows.starts[article + 1])):
            values[term_of[np.uint64(rows.columns[at])]] = rows.values[at]
        for rank in range(scores.shape[1]):
            if not wanted >> rank & 1:
                continue
            sector = np.uint64(candidates.sectors[article, rank])
            linear, folded, mass, spread = biases[sector], np.float32(0), np.float32(0), np.float32(0)
            for term in range(TERMS):
                value = values[terms[sector, term]]
                linear, folded = linear + value * table[sector, term, 0], folded + value * table[sector, term, 1]
                mass, spread = mass + value * table[sector, term, 2], spread + value * value * table[sector, term, 3]
            scores[article, rank] = expected_score(linear, folded, mass, spread, min(lengths[article], MOST_DRAWS))


@step
def expected_score(linear: float, folded: Real, mass: Real, spread: Real, draws: int) -> float:
    """The mean of the sampled score, from w·x + b, x·g, x·s and x²·q.

    The counts c of n draws have E[u·c] = n (x·g) / (x·s), and E|c|² = n + n (n - 1) Σ p². Taking different terms'
    columns as orthogonal gives Σ p² ≈ x²·q / (x·s)², which is close wherever it is large. With x·s = 0 none is drawn.
    """
    if mass <= 0 or draws == 0:
        return linear
    return linear + folded * np.sqrt(draws / (mass * mass + (draws - 1) * spread))
