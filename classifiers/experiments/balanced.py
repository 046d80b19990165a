"""The tables of Du, Pierce, Pivovarova and Yangarber, "Supervised Classification Using Balanced Training".

Thresholds are chosen on a development set that is held out of the training data, and everything is then fitted again
on all of it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from classifiers.compiled import Array
from classifiers.dro import mutual_information
from classifiers.experiments.combining import COMBINATIONS, Rule, alone, choose_thresholds, decide
from classifiers.experiments.companies import rote_scores
from classifiers.experiments.learners import bayes_probabilities, best_terms, bi_normal_separation, svm_decisions
from classifiers.experiments.methods import DEFAULT, STATISTICAL
from classifiers.experiments.split import Split
from classifiers.experiments.tables import Cell, Row, Table, overall_rates, score
from classifiers.experiments.terms import Terms
from classifiers.experiments.testsets import TEST_SET_SIZE, original_test_sets, permuted_test_sets
from classifiers.pool import balanced_pool
from classifiers.records import Progress

SECTORS = 200
FEATURES = 500
ROTE = "Rote"
UNBALANCED = "SVM+IG, unbalanced"

_RANKINGS = {"IG": mutual_information, "BNS": bi_normal_separation}
_LEARNERS = {"SVM": svm_decisions, "NB": bayes_probabilities}


@dataclass(frozen=True)
class Classifiers:
    """Rote and the statistical classifiers. Articles are numbered through the training data and then the test data."""

    labels: Array
    """(training articles, sectors)"""
    terms: Terms
    naming: sparse.csr_array
    methods: Sequence[str]
    """Some of `STATISTICAL`."""

    def decisions(self, seed: int) -> dict[str, Array]:
        """The (test articles, sectors) decisions of every classifier and combination."""
        random, size = np.random.default_rng(seed), len(self.labels)
        held, rest = np.split(random.permutation(size), [min(size // 5, TEST_SET_SIZE)])
        test = np.arange(size, self.terms.shape[0])
        development, final = self._scores(rest, held, random), self._scores(np.arange(size), test, random)

        def tuned(rule: Rule, *names: str) -> Array:
            thresholds = choose_thresholds(rule, [development[name] for name in names], self.labels[held])
            return decide(rule, [final[name] for name in names], thresholds)

        given = {name: tuned(alone, name) for name in final}
        for pattern, rule in COMBINATIONS.items():
            given |= {pattern.format(name): tuned(rule, ROTE, name) for name in self.methods}
        if "SVM+IG" in self.methods:
            given[UNBALANCED] = self._statistical("SVM+IG", random.permutation(size)[: size // 2], test)
        return given

    def _scores(self, known: Array, unseen: Array, random: np.random.Generator) -> dict[str, Array]:
        pool = known[balanced_pool([np.flatnonzero(column) for column in self.labels[known].T], len(known), random)]
        scores = {name: self._statistical(name, pool, unseen) for name in self.methods}
        return scores | {ROTE: rote_scores(self.naming[known], self.labels[known], self.naming[unseen])}

    def _statistical(self, method: str, pool: Array, unseen: Array) -> Array:
        """An SVM's decisions or Naive Bayes's probabilities. All sectors learn from the one pool."""
        learner, ranking = method.split("+")
        seen = np.flatnonzero(self._occurs[pool].sum(axis=0))
        occurs, columns = self._occurs[pool][:, seen], []
        for positive in self.labels[pool].T:
            if positive.all() or not positive.any() or not len(seen):
                columns.append(np.full(len(unseen), positive.all()))
                continue
            features = self.terms.features(seen[best_terms(occurs, positive, _RANKINGS[ranking], FEATURES)[0]])
            columns.append(_LEARNERS[learner](features[pool], positive, features[unseen]))
        return np.stack(columns, axis=1)

    @cached_property
    def _occurs(self) -> sparse.csr_array:
        return self.terms.occurs()


def balanced_tables(split: Split, runs: Iterable[dict[str, Array]], progress: Progress) -> list[Table]:
    """From each seed's decisions by method. Every method is scored on the same test sets."""
    test_sets = {
        "original": original_test_sets(len(split.test)),
        "permuted": permuted_test_sets([example.labels for example in split.test]),
    }
    by_method: dict[str, list[Array]] = {}
    for run in runs:
        for method, given in run.items():
            by_method.setdefault(method, []).append(given)
    rows = {}
    for done, (method, decisions) in enumerate(by_method.items(), 1):
        cells = {
            kind: Cell.of([overall_rates(score(split, given, articles)) for given in decisions for articles in sets])
            for kind, sets in test_sets.items()
        }
        rows[method] = Row(method, cells)
        progress("Scoring test sets", done, len(by_method))

    def table(name: str, title: str, methods: Iterable[str]) -> Table:
        sectors = dict.fromkeys(test_sets, int(split.test_labels.any(axis=0).sum()))
        return Table(name, title, len(split.train), len(split.test), sectors, [rows[m] for m in methods if m in rows])

    combined = [pattern.format(name) for pattern in COMBINATIONS for name in STATISTICAL]
    every = table("classifiers", "Classifiers and combinations", [*STATISTICAL, ROTE, *combined, DEFAULT])
    if UNBALANCED not in rows:
        return [every]
    return [table("pools", "Balanced against unbalanced training", [UNBALANCED, "SVM+IG", DEFAULT]), every]
