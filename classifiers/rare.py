"""A second opinion on each rare sector, from an SVM trained on examples that DRO has multiplied.

It learns from the sector's articles and their closest rivals, so its cost does not grow with the archive.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifiers.archive import Archive
from classifiers.candidates import Candidates
from classifiers.compiled import Array, kernel, loop
from classifiers.dro import LatentSpace, copies_for, expected_score, mutual_information
from classifiers.features import WORD
from classifiers.folds import ALL, training_lanes
from classifiers.lanes import WIDTH
from classifiers.rows import Rows, pack, unpack
from classifiers.solver import solve

RARE_SHARE, MOST_RARE = 0.05, 100
"""A sector is rare below this share of the pool and this many articles."""
TARGET_SHARE = 0.1
RIVALS, BYSTANDERS = 300, 100
"""Negatives that the sector's SVM scores highest, and others from the balanced pool."""
TERMS = 60
SCALE = 4.0
"""Brings the few terms that are kept to about the length of the latent block."""
LATENT_STRETCH = 0.3
MOST_DRAWS = 40
COST = 0.2
LEAST_MARGIN = -0.8


class DroWeights(NamedTuple):
    features: Array
    expectation: Array
    """(features, 4)"""
    bias: float


@dataclass(frozen=True)
class RareScorer:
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

    def __call__(self, rows: Rows, lengths: Array, candidates: Candidates) -> Array:
        """Each candidate's DRO score, or NaN. One that its SVM rules out is not worth the time."""
        return _score(self.term_of, self.terms, self.expectation, self.biases, rows, lengths, candidates, LEAST_MARGIN)


@kernel
def _score(
    term_of: Array,
    terms: Array,
    table: Array,
    biases: Array,
    rows: Rows,
    lengths: Array,
    candidates: Candidates,
    least: float,
) -> Array:
    scores, values = np.full(candidates.sectors.shape, np.nan, np.float32), np.zeros(terms.size + 1, np.float32)
    starts, columns, weights = rows
    for article in range(len(scores)):
        first, end, spread_out = np.uint64(starts[article]), np.uint64(starts[article + 1]), False
        for rank in range(len(scores[article])):
            sector = np.uint64(candidates.sectors[article, rank])
            if candidates.margins[article, rank] < least or np.isnan(biases[sector]):
                continue
            for at in range(first, first if spread_out else end):
                values[term_of[np.uint64(columns[at])]] = weights[at]
            spread_out, linear, folded, mass, spread = True, biases[sector], np.float32(0), np.float32(0), np.float32(0)
            for term in range(TERMS):
                value = values[terms[sector, term]]
                linear, folded = linear + value * table[sector, term, 0], folded + value * table[sector, term, 1]
                mass, spread = mass + value * table[sector, term, 2], spread + value * value * table[sector, term, 3]
            scores[article, rank] = expected_score(linear, folded, mass, spread, min(lengths[article], MOST_DRAWS))
        for at in range(first, end if spread_out else first):
            values[term_of[np.uint64(columns[at])]] = 0
    return scores


def is_rare(size: int, pool_size: int) -> bool:
    return 0 < size < min(MOST_RARE, RARE_SHARE * pool_size)


def train_rare(
    archive: Archive, sector: int, pool: Array, margins: Array, doubted: Array, seed: int
) -> list[DroWeights | None]:
    """One model for each fold and last one for the whole archive, or None where it would have no positive."""
    members = archive.members[sector]
    wanted = min(RIVALS + len(members) + len(doubted), len(margins))
    closest = np.argpartition(-margins, wanted - 1)[:wanted]
    chosen = np.setdiff1d(np.concatenate([members, closest, pool[:BYSTANDERS]]), doubted)
    positive, lengths = np.isin(chosen, members), np.minimum(archive.lengths[chosen], MOST_DRAWS)
    lanes = training_lanes(archive.folds[chosen]) > 0
    features, importance = _importance(archive, members)
    best = np.argsort(-importance, axis=0, kind="stable")[:TERMS].T
    used = np.unique(best)
    shared = _restrict(
        unpack(archive.rows, chosen), np.arange(len(chosen)), features[used], len(archive.vocabulary.keys), SCALE
    )

    def fit(lane: int) -> DroWeights | None:
        kept, terms = np.flatnonzero(lanes[:, lane]), best[lane][importance[best[lane], lane] > 0]
        if not len(terms):
            return None
        training = _restrict(shared, kept, np.searchsorted(used, terms), len(used), 1.0)
        space, copies = LatentSpace.of(training, importance[terms, lane]), copies_for(positive[kept], TARGET_SHARE)
        signs = np.where(positive[kept][copies], 1, -1).astype(np.float32)
        costs = np.full((len(copies), WIDTH), COST, np.float32)
        stretch = np.full((len(terms) + len(kept), WIDTH), LATENT_STRETCH, np.float32)
        stretch[: len(terms)] = 1
        expanded = space.expand(training, copies, lengths[kept], seed)
        weights = solve(pack(expanded), signs, costs, stretch, np.zeros_like(costs), 0.3)[:, 0]
        expectation = space.expectation(weights[:-1])
        expectation[:, 0] *= SCALE  # the latent part does not depend on the scale
        return DroWeights(features[terms], expectation, weights[-1])

    return [fit(lane) for lane in range(WIDTH)]


def _importance(archive: Archive, members: Array) -> tuple[Array, Array]:
    """The sector's words, and for each lane their mutual information with it, or zero if they point away from it."""
    features, hits, sizes = archive.hits(members)
    words = archive.vocabulary.keys[features] & np.uint64(3) == WORD
    features, hits, others = features[words], hits[words].astype(np.float64), len(archive) - len(members)
    false_hits = np.clip(archive.vocabulary.articles[features] - hits[:, ALL], 0, others)[:, None]
    return features, mutual_information(hits, false_hits, sizes, others) * (hits * others > false_hits * sizes)


def _restrict(rows: Rows, chosen: Array, features: Array, width: int, scale: float) -> Rows:
    """The chosen rows over only these features, renumbered and scaled."""
    number, room = np.zeros(width, np.int16), min(len(rows.columns), len(chosen) * len(features)) + 1
    number[features] = np.arange(1, len(features) + 1)
    kept = Rows(np.zeros(len(chosen) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
    _keep_numbered(rows, chosen, number, scale, kept)
    return Rows(kept.starts, kept.columns[: kept.starts[-1]], kept.values[: kept.starts[-1]])


@loop
def _keep_numbered(rows: Rows, chosen: Array, number: Array, scale: float, kept: Rows) -> None:
    end = np.uint64(0)
    for place, row in enumerate(chosen):
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            column = number[np.uint64(rows.columns[at])]
            kept.columns[end], kept.values[end] = column - 1, rows.values[at] * scale
            end += np.uint64(column > 0)
        kept.starts[place + 1] = end
