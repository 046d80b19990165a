"""Builds a model from the archive."""

import os
from collections.abc import MutableMapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.archive import prepare
from classifiers.candidates import no_candidates, offer
from classifiers.combiner import fit_combiner
from classifiers.decision import Decider
from classifiers.errors import TrainingError
from classifiers.evaluation import evaluate
from classifiers.evidence import Cooccurrence, gather
from classifiers.folds import FOLDS
from classifiers.model import Model
from classifiers.names.learning import learn_names
from classifiers.names.survey import survey
from classifiers.ner import Judge
from classifiers.pool import balanced_pool
from classifiers.records import Example, Predictions, Progress, Recipe, silent
from classifiers.rote import learn_rote
from classifiers.scorer import Scorer
from classifiers.svm import train_svms
from classifiers.thresholds import choose_thresholds


@dataclass(frozen=True)
class Trained:
    model: Model
    out_of_fold: Predictions
    """For each example, in the order given, the answer of a model that was not trained on it."""


def train(
    examples: Sequence[Example],
    recipe: Recipe,
    verdicts: MutableMapping[int, bool] | None = None,
    progress: Progress = silent,
) -> Trained:
    names = sorted({label for example in examples for label in example.labels})
    if not names:
        raise TrainingError("No article in the archive has a sector: add some with `sectorwire import FILE`.")
    order = sorted(
        range(len(examples)),
        key=lambda at: (examples[at].published_at.timestamp() if examples[at].published_at else 0, examples[at].id),
    )
    ordered = [examples[at] for at in order]
    judge = Judge(recipe.ner_pipeline, {} if verdicts is None else verdicts, progress)
    gazetteer = learn_names(survey([e.title for e in ordered], [e.body for e in ordered]), judge)
    archive = prepare(ordered, {name: recipe.sector_names.get(name, name) for name in names}, gazetteer, progress)
    pool = balanced_pool(archive.members, len(archive), np.random.default_rng(recipe.seed))
    n, count = len(archive), len(names)
    best, linear = no_candidates(n, count), []
    blocks = [range(first, min(first + 8, count + 1)) for first in range(0, count + 1, 8)]
    with ThreadPoolExecutor(recipe.threads or os.cpu_count()) as threads:
        for block, svms in zip(
            blocks, threads.map(lambda block: train_svms(archive, block, pool), blocks), strict=True
        ):
            offer(
                best, np.stack([svm.margins for svm in svms], axis=1), block.start, min(block.stop, count) - block.start
            )
            linear += [(svm.features, svm.weights, svm.bias) for svm in svms]
            progress("Training SVMs", block.stop, count + 1)
    labels = archive.labels()
    named = archive.named
    naming = sparse.csr_array(
        (np.ones(len(named.entity), np.int32), named.entity, named.starts),
        (len(named.starts) - 1, len(gazetteer.entities)),
    )[:n]
    inputs = np.empty((*best.sectors.shape, 15), np.float32)
    for fold in range(FOLDS):
        held, rest = np.flatnonzero(archive.folds == fold), np.flatnonzero(archive.folds != fold)
        sectors = best.sectors[held]
        rote = learn_rote(naming[rest], labels[rest]).consult(named, held, sectors, count)
        best.sectors[held] = sectors
        dro = np.full(sectors.shape, np.nan, np.float32)
        inputs[held] = gather(
            sectors,
            best.margins[held],
            dro,
            rote,
            svms[-1].margins[held],
            archive.lengths[held],
            Cooccurrence.of(labels[rest]).together,
        )
    truth = np.take_along_axis(labels.toarray(), best.sectors, 1) > 0
    weights = np.ones(truth.size)
    combiner = fit_combiner(
        inputs.reshape(truth.size, -1), best.sectors.ravel(), truth.ravel(), weights, count, recipe.seed
    )
    scores = combiner.probabilities(inputs, best.sectors)
    sizes = labels.sum(axis=0)
    thresholds = choose_thresholds(best.sectors.ravel(), scores.ravel(), truth.ravel(), weights, sizes, sizes)
    decider = Decider(thresholds, np.arange(count, dtype=np.int32), recipe.every_article_has_sector)
    back = np.argsort(order)
    held_out = Predictions(tuple(names), *decider(best.sectors[back], scores[back]), [[] for _ in examples])
    report = evaluate(held_out, [example.labels for example in examples], dict(zip(names, sizes.tolist(), strict=True)))
    manifest = {
        "data": {"articles": n, "sectors": count, "pool": len(pool)},
        "settings": {"every_article_has_sector": recipe.every_article_has_sector, "seed": recipe.seed},
        "scores": {"micro_f1": report.micro_f1, "macro_f1": report.macro_f1},
        "ner_pipeline": judge.pipeline,
        "notices": [],
    }
    scorer = Scorer.of(linear, len(archive.vocabulary.keys))
    model = Model(
        tuple(names),
        manifest,
        gazetteer,
        archive.vocabulary,
        scorer,
        learn_rote(naming, labels),
        Cooccurrence.of(labels),
        combiner,
        decider,
    )
    return Trained(model, held_out)
