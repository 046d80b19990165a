"""A second opinion on each rare sector, from an SVM trained on examples that DRO has multiplied.

It learns from the sector's articles and their closest rivals, so its cost does not grow with the archive.
"""

import numpy as np

from classifiers.archive import Archive
from classifiers.compiled import Array
from classifiers.dro import LatentSpace, copies_for, mutual_information
from classifiers.features import WORD
from classifiers.folds import ALL, training_lanes
from classifiers.lanes import WIDTH
from classifiers.rare_scorer import MOST_DRAWS, TERMS, DroWeights
from classifiers.rows import pack, restrict, unpack
from classifiers.solver import solve

RARE_SHARE, MOST_RARE = 0.05, 100
"""A sector is rare below this share of the pool and this many articles."""
TARGET_SHARE = 0.1
RIVALS, BYSTANDERS = 300, 100
"""Negatives that the sector's SVM scores highest, and others from the balanced pool."""
SCALE = 4.0
"""Brings the few terms that are kept to about the length of the latent block."""
LATENT_STRETCH = 0.3
COST = 0.2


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
    shared = restrict(archive.rows, chosen, features[used], len(archive.vocabulary.keys))

    def fit(lane: int) -> DroWeights | None:
        kept, terms = np.flatnonzero(lanes[:, lane]), best[lane][importance[best[lane], lane] > 0]
        if not len(terms):
            return None
        training = unpack(restrict(shared, kept, np.searchsorted(used, terms), len(used)), np.arange(len(kept)))
        training.values[:] *= SCALE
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
