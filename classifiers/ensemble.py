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
from classifiers.rare import is_rare, train_rare
from classifiers.rare_scorer import DroWeights, RareScorer, dro_scores
from classifiers.records import Progress, Recipe
from classifiers.rote import Rote, consult, learn_rote
from classifiers.rows import ROWS_AT_ONCE, unpack
from classifiers.scorer import Scorer
from classifiers.svm import Svm, scorer_of, train_svms

SECTORS_AT_ONCE = 56
"""They share each pass over the archive, in which their dense weights fill one cache line."""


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

    def oversample(sector: int, svm: Svm, margins: Array) -> list[DroWeights | None]:
        if "DRO" in recipe.without or not is_rare(len(archive.members[sector]), len(pool)):
            return [None] * WIDTH
        return train_rare(archive, sector, pool, margins, svm.doubted, recipe.seed)

    best, linear, rare = no_candidates(len(archive), count), list[Svm](), list[list[DroWeights | None]]()
    with ThreadPoolExecutor(recipe.threads or os.cpu_count()) as threads:
        for first in range(0, count + 1, SECTORS_AT_ONCE):
            progress("Training SVMs", first, count + 1)
            block = range(first, min(first + SECTORS_AT_ONCE, count + 1))
            svms, margins = train_svms(archive, block, pool, threads, only_pool="archive" in recipe.without)
            sectors = range(first, min(block.stop, count))
            offer(best, margins, first, len(sectors))
            linear += svms
            rare += threads.map(oversample, sectors, svms, margins.T)
    progress("Training SVMs", count + 1, count + 1)
    no_sector, labels, naming = margins[:, -1].copy(), archive.labels(), archive.naming(entities)
    if "Rote" in recipe.without:
        naming = naming * 0
    rare_by_lane = list(zip(*rare, strict=True))

    def hold_out(fold: int) -> Fold:
        held, rest = np.flatnonzero(archive.folds == fold), np.flatnonzero(archive.folds != fold)
        own, known = Candidates(best.sectors[held], best.margins[held]), labels[rest]
        rote = consult(learn_rote(naming[rest], known), archive.named.of_articles(held), own.sectors, count)
        scorer, dro = RareScorer.of(rare_by_lane[fold], width), np.empty_like(own.margins)
        for part in np.array_split(np.arange(len(held)), len(held) // ROWS_AT_ONCE + 1):
            rows, some = unpack(archive.rows, held[part]), Candidates(own.sectors[part], own.margins[part])
            dro[part] = dro_scores(scorer, rows, archive.lengths[held[part]], some)
        opinions = Opinions(*own, dro, rote, no_sector[held], archive.lengths[held])
        return Fold(held, opinions, Cooccurrence.of(known))

    return Ensemble(
        scorer_of(linear, width),
        RareScorer.of(rare_by_lane[ALL], width),
        learn_rote(naming, labels),
        Cooccurrence.of(labels),
        [hold_out(fold) for fold in range(FOLDS)],
        [svm.doubted for svm in linear[:count]],
    )
