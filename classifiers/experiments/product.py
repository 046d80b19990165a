"""The product's own classifier, as one more method."""

from collections.abc import MutableMapping
from dataclasses import dataclass, replace

from classifiers.compiled import Array
from classifiers.experiments.split import Split
from classifiers.records import Progress, Recipe
from classifiers.training import train


@dataclass(frozen=True)
class Outcome:
    given: Array
    """(test articles, sectors)"""
    companies: list[list[str]]
    """Of the training articles, and then of the test articles. No label has a part in finding them."""


def run_product(
    split: Split, recipe: Recipe, seed: int, verdicts: MutableMapping[int, bool], progress: Progress
) -> Outcome:
    model = train(split.train, replace(recipe, seed=seed), verdicts, progress).model
    predictions = model.predict(*split.texts())
    labels = [[sector for sector, _ in own] for own in predictions.labels()[len(split.train) :]]
    return Outcome(split.indicator(labels), predictions.companies)
