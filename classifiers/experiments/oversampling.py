"""The table of Moreo, Esuli and Sebastiani, "Distributional Random Oversampling for Imbalanced Text Classification"."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from classifiers.compiled import Array
from classifiers.dro import copies_for
from classifiers.experiments.oversamplers import BY_NAME, plain
from classifiers.experiments.split import Split
from classifiers.experiments.tables import Cell, Row, Table, group_rates, overall_rates, prevalence_groups, score
from classifiers.experiments.words import Words
from classifiers.records import Progress

ALL = "all"

Variant = tuple[str, float | None]
"""A method, and its α if it has one."""


def oversampled(
    split: Split, methods: Sequence[str], alphas: Sequence[float], seeds: Sequence[int], progress: Progress
) -> dict[Variant, Array]:
    """Each variant's (runs, test articles, sectors) decisions. A sector that already has the share α is left alone."""
    words, shape = Words.of(*split.texts(), len(split.train)), split.test_labels.shape
    untouched = np.ones(shape, np.bool_)
    variants = list(product([method for method in methods if method in BY_NAME], alphas))
    given = np.ones((len(variants), len(seeds), *shape), np.bool_)
    for sector, positive in enumerate(split.train_labels.T):
        progress("Oversampling", sector, len(split.sectors))
        if positive.all():
            continue
        problem = words.problem(positive)
        given[..., sector] = untouched[:, sector] = plain(problem)
        for runs, (method, alpha) in zip(given, variants, strict=True):
            if len(copies := copies_for(positive, alpha)) > len(positive):
                runs[..., sector] = [BY_NAME[method](problem, copies, seed) for seed in seeds]
    found: dict[Variant, Array] = {("None", None): untouched[None]} if "None" in methods else {}
    found.update(zip(variants, given, strict=True))
    return found


def oversampling_table(split: Split, decisions: Mapping[Variant, Array]) -> Table:
    groups, rows = prevalence_groups(split), []
    for (method, alpha), runs in decisions.items():
        reports = [score(split, given, np.arange(len(split.test))) for given in runs]
        cells = {
            group: Cell.of([group_rates(report, group, sectors) for report in reports])
            for group, sectors in groups.items()
        }
        rows.append(Row(method, cells | {ALL: Cell.of([overall_rates(report) for report in reports])}, alpha))
    sizes = {group: len(sectors) for group, sectors in groups.items()} | {ALL: int(split.test_labels.any(axis=0).sum())}
    return Table("oversampling", "Oversampling, by prevalence", len(split.train), len(split.test), sizes, rows)
