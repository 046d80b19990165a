"""Runs the papers' methods, and the product, on one split."""

from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifiers.experiments.balanced import SECTORS, Classifiers, balanced_tables
from classifiers.experiments.companies import naming_matrix
from classifiers.experiments.methods import BALANCED, DEFAULT, OVERSAMPLERS, OVERSAMPLING, STATISTICAL
from classifiers.experiments.oversampling import oversampled, oversampling_table
from classifiers.experiments.product import run_product
from classifiers.experiments.split import Split
from classifiers.experiments.tables import Table
from classifiers.experiments.tagging import content_words, load_tagger
from classifiers.experiments.terms import Terms
from classifiers.records import Progress, Recipe


@dataclass(frozen=True)
class Plan:
    papers: Sequence[str]
    methods: Sequence[str]
    alphas: Sequence[float]
    seeds: Sequence[int]
    recipe: Recipe
    """For the product's row."""
    tagger: str


def run(split: Split, plan: Plan, verdicts: MutableMapping[int, bool], progress: Progress) -> list[Table]:
    tables = []
    if BALANCED in plan.papers:
        tables += _first_paper(split.largest(SECTORS), plan, verdicts, progress)
    if OVERSAMPLING in plan.papers:
        tables.append(_second_paper(split, plan, verdicts, progress))
    return tables


def _first_paper(split: Split, plan: Plan, verdicts: MutableMapping[int, bool], progress: Progress) -> list[Table]:
    """Rote takes its companies from the product's model, so one is trained even where its row is not asked for."""
    statistical = [method for method in plan.methods if method in STATISTICAL]
    tagger = load_tagger(plan.tagger) if statistical else None
    recipe, seeds = replace(plan.recipe, every_article_has_sector=True), plan.seeds
    outcomes = [
        run_product(split, recipe, seed, verdicts, progress)
        for seed in (seeds if DEFAULT in plan.methods else seeds[:1])
    ]
    runs = [{DEFAULT: outcome.given} for outcome in outcomes if DEFAULT in plan.methods]
    if tagger:
        terms = Terms.of(content_words(tagger, *split.texts(), progress))
        classifiers = Classifiers(split.train_labels, terms, naming_matrix(outcomes[0].companies), statistical)
        for done, seed in enumerate(seeds):
            progress("Training on pools", done, len(seeds))
            runs.append(classifiers.decisions(seed))
    return balanced_tables(split, runs, progress)


def _second_paper(split: Split, plan: Plan, verdicts: MutableMapping[int, bool], progress: Progress) -> Table:
    methods = [method for method in plan.methods if method in OVERSAMPLERS]
    decisions = oversampled(split, methods, plan.alphas, plan.seeds, progress) if methods else {}
    if DEFAULT in plan.methods:
        outcomes = [run_product(split, plan.recipe, seed, verdicts, progress) for seed in plan.seeds]
        decisions[DEFAULT, None] = np.array([outcome.given for outcome in outcomes])
    return oversampling_table(split, decisions)
