"""Trains the three classifiers that the combiner listens to, and gets their opinions on articles they have not seen."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from classifiers.archive import Archive
from classifiers.candidates import Candidates, no_candidates, offer
from classifiers.compiled import Array
from classifiers.evidence import Cooccurrence, Opinions
from classifiers.folds import ALL, FOLDS
from classifiers.lanes import WIDTH
from classifiers.rare import DroWeights, RareScorer, is_rare, train_rare
from classifiers.records import Progress, Recipe
from classifiers.rote import Rote, learn_rote
from classifiers.rows import unpack
from classifiers.scorer import Scorer
from classifiers.svm import Svm, train_svms


@dataclass(frozen=True)
class Fold:
    """Some articles, as seen by classifiers that were trained on all the others."""

    articles: Array
    opinions: Opinions
    cooccurrence: Cooccurrence


@dataclass(frozen=True)
class Ensemble:
    scorer: Scorer
    rare: RareScorer
    rote: Rote
    cooccurrence: Cooccurrence
    folds: list[Fold]
    doubted: list[Array]
    """For each sector, the articles that lack it but are no sure negatives."""


def train_ensemble(archive: Archive, pool: Array, entities: int, recipe: Recipe, progress: Progress) -> Ensemble:
    count, width = len(archive.sectors), len(archive.vocabulary.keys)

    def train_block(block: range) -> tuple[list[Svm], list[list[DroWeights | None]]]:
        svms = train_svms(archive, block, pool, only_pool="archive" in recipe.without)
        return svms, [
            train_rare(archive, sector, pool, svm.margins, svm.doubted, recipe.seed)
            if is_rare(len(archive.members[sector]), len(pool)) and "DRO" not in recipe.without
            else [None] * WIDTH
            for sector, svm in zip(range(count)[block.start : block.stop], svms, strict=False)
        ]

    best, linear, rare, doubted = no_candidates(len(archive), count), [], [], []
    blocks = [range(first, min(first + WIDTH, count + 1)) for first in range(0, count + 1, WIDTH)]
    with ThreadPoolExecutor(recipe.threads or os.cpu_count()) as threads:
        try:
            for block, (svms, models) in zip(blocks, threads.map(train_block, blocks), strict=True):
                offer(best, np.stack([svm.margins for svm in svms], axis=1), block.start, len(models))
                linear += [(svm.features, svm.weights, svm.bias) for svm in svms]
                doubted += [svm.doubted for svm in svms]
                rare += models
                progress("Training SVMs", block.stop, count + 1)
        finally:
            threads.shutdown(cancel_futures=True)
    no_sector, labels, naming = svms[-1].margins, archive.labels(), archive.naming(entities)
    if "Rote" in recipe.without:
        naming = naming * 0
    rare_by_lane = list(zip(*rare, strict=True))

    def hold_out(fold: int) -> Fold:
        held, rest = np.flatnonzero(archive.folds == fold), np.flatnonzero(archive.folds != fold)
        own, known = Candidates(best.sectors[held], best.margins[held]), labels[rest]
        rote = learn_rote(naming[rest], known).consult(archive.named, held, own.sectors, count)
        dro = RareScorer.of(rare_by_lane[fold], width)(unpack(archive.rows, held), archive.lengths[held], own)
        opinions = Opinions(*own, dro, rote, no_sector[held], archive.lengths[held])
        return Fold(held, opinions, Cooccurrence.of(known))

    return Ensemble(
        Scorer.of(linear, width),
        RareScorer.of(rare_by_lane[ALL], width),
        learn_rote(naming, labels),
        Cooccurrence.of(labels),
        [hold_out(fold) for fold in range(FOLDS)],
        doubted[:count],
    )
