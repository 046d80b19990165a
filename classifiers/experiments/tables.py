"""Results: each method's scores, as their mean and deviation over seeds and test sets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array
from classifiers.evaluation import PREVALENCE_GROUPS, Report, evaluate
from classifiers.experiments.split import Split
from classifiers.records import Predictions


class Rates(NamedTuple):
    macro_precision: float
    macro_recall: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    micro_f1: float


@dataclass(frozen=True)
class Cell:
    runs: int
    mean: dict[str, float]
    """By the fields of `Rates`."""
    deviation: dict[str, float]

    @classmethod
    def of(cls, runs: Sequence[Rates]) -> "Cell":
        summaries = np.mean(runs, axis=0), np.std(runs, axis=0, ddof=min(1, len(runs) - 1))
        return cls(len(runs), *(Rates(*summary.tolist())._asdict() for summary in summaries))


@dataclass(frozen=True)
class Row:
    method: str
    cells: dict[str, Cell]
    """By column."""
    alpha: float | None = None


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    training_articles: int
    test_articles: int
    sectors: dict[str, int]
    """How many each column covers."""
    rows: list[Row]


def score(split: Split, given: Array, articles: Array) -> Report:
    """The product's report on some test articles, from a method's (test articles, sectors) decisions."""
    given = given[articles]
    candidates = np.argsort(~given, axis=1, kind="stable")[:, : given.sum(axis=1).max()].astype(np.int32)
    chosen = np.take_along_axis(given, candidates, axis=1)
    truth = [[label for label in split.test[at].labels if label in split.training_counts] for at in articles.tolist()]
    predictions = Predictions(split.sectors, candidates, chosen.astype(np.float32), chosen, [[] for _ in truth])
    return evaluate(predictions, truth, split.training_counts)


def overall_rates(report: Report) -> Rates:
    """Macro figures are over the sectors that are in both the training data and the test set."""
    precision, recall = np.mean([(each.precision, each.recall) for each in report.sectors if each.support], axis=0)
    return Rates(precision, recall, report.macro_f1, report.precision, report.recall, report.micro_f1)


def prevalence_groups(split: Split) -> dict[str, list[str]]:
    """The sectors of each group that has any."""
    total, groups = sum(split.training_counts.values()), {name: list[str]() for name, _ in PREVALENCE_GROUPS}
    for sector, count in split.training_counts.items():
        groups[next(name for name, share in PREVALENCE_GROUPS if count > share * total)].append(sector)
    return {name: sectors for name, sectors in groups.items() if sectors}


def group_rates(report: Report, group: str, sectors: Iterable[str]) -> Rates:
    """As the second paper counts: every sector is in the average, and one that is neither true nor given scores 1."""
    scored = {each.sector: (each.precision, each.recall, each.f1) for each in report.sectors}
    macro = np.mean([scored.get(sector, (1, 1, 1)) for sector in sectors], axis=0)
    micro = next(((each.precision, each.recall, each.micro_f1) for each in report.groups if each.group == group), None)
    return Rates(*macro, *micro or (1, 1, 1))
