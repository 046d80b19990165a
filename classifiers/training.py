"""Builds a model from the archive: names, features, the balanced pool, three classifiers, and their combiner."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.archive import prepare
from classifiers.calibration import calibrate
from classifiers.compiled import announcing_compilation
from classifiers.decision import Decider
from classifiers.ensemble import train_ensemble
from classifiers.errors import TrainingError
from classifiers.listed import ListedSectors, apply_list
from classifiers.manifest import describe
from classifiers.model import Model
from classifiers.names.learning import learn_names
from classifiers.names.overrides import override
from classifiers.names.survey import survey
from classifiers.ner import Judge
from classifiers.pool import balanced_pool
from classifiers.records import Example, Predictions, Progress, Recipe, silent

MOST_SECTORS = 10_000
MOST_SURVEYED = 200_000
"""Names are learnt from this many of the latest articles."""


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
    """`verdicts` is the cache of spaCy's judgements, which gains the new ones."""
    with announcing_compilation(lambda: progress("Compiling, which takes up to a minute the first time", 0, 0)):
        return _train(examples, recipe, {} if verdicts is None else verdicts, progress)


def _train(
    examples: Sequence[Example], recipe: Recipe, verdicts: MutableMapping[int, bool], progress: Progress
) -> Trained:
    sectors = _sectors(examples, recipe)
    order = sorted(range(len(examples)), key=lambda at: _time_order(examples[at]))
    ordered = [examples[at] for at in order]

    judge = Judge(recipe.ner_pipeline, verdicts, progress)
    latest = ordered[-MOST_SURVEYED:]
    gazetteer = learn_names(survey([each.title for each in latest], [each.body for each in latest]), judge)
    gazetteer = override(gazetteer, recipe.companies, recipe.blocked_names)
    archive = prepare(ordered, {name: recipe.sector_names.get(name, name) for name in sectors}, gazetteer, progress)

    random = np.random.default_rng(recipe.seed)
    pool = balanced_pool(archive.members, len(archive), random)
    if "balance" in recipe.without:
        pool = random.permutation(len(archive))[: len(pool)]
    ensemble = train_ensemble(archive, pool, len(gazetteer.entities), recipe, progress)

    progress("Calibrating", 0, 1)
    calibration = calibrate(archive, ensemble, recipe)
    listed = ListedSectors.of(recipe.companies, gazetteer, sectors)
    apply_list(listed, archive.named, calibration.sectors, calibration.scores)
    decider = Decider(calibration.thresholds, np.arange(len(sectors), dtype=np.int32), recipe.every_article_has_sector)
    back = np.argsort(order)
    decided = decider(calibration.sectors[back], calibration.scores[back])
    out_of_fold = Predictions(sectors, *decided, [[]] * len(examples))
    manifest = describe(examples, out_of_fold, len(pool), ensemble.rare.biases, gazetteer, recipe, judge.pipeline)
    progress("Calibrating", 1, 1)

    needed = np.flatnonzero(ensemble.scorer.used() | (ensemble.rare.term_of > 0) | ~archive.vocabulary.as_if_unknown())
    model = Model(
        sectors=sectors,
        manifest=manifest,
        gazetteer=gazetteer,
        vocabulary=archive.vocabulary.keep(needed),
        scorer=ensemble.scorer.keep(needed),
        rare=ensemble.rare.keep(needed),
        rote=ensemble.rote,
        listed=listed,
        cooccurrence=ensemble.cooccurrence,
        combiner=calibration.combiner,
        decider=decider,
    )
    model.predict([""], [""])  # or a new installation's first answer would wait, unannounced, for its kernel
    return Trained(model, out_of_fold)


def _sectors(examples: Sequence[Example], recipe: Recipe) -> tuple[str, ...]:
    names = {label for example in examples for label in example.labels}
    if not names:
        raise TrainingError("No article in the archive has a sector: add some with `sectorwire import FILE`.")
    names.update(sector for company in recipe.companies for sector in company.sectors)
    if len(names) > MOST_SECTORS:
        raise TrainingError(
            f"The archive has {len(names):,} sectors, and the limit is {MOST_SECTORS:,}: check that the labels were "
            "imported from the right column, with the right separator."
        )
    return tuple(sorted(names))


def _time_order(example: Example) -> tuple[float, str]:
    return example.published_at.timestamp() if example.published_at else 0, example.id
