"""The first paper's ways to join Rote and a statistical classifier, and its choice of their thresholds."""

from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np

from classifiers.compiled import Array

Rule = Callable[..., Array]
"""From each classifier's (articles, sectors) decisions to the final ones."""

THRESHOLDS = [step / 100 for step in range(1, 101)]


def alone(given: Array) -> Array:
    return given


def in_turn(first: Array, second: Array) -> Array:
    """The second stage speaks only for the articles to which the first gives nothing."""
    return first | second & ~first.any(axis=1, keepdims=True)


COMBINATIONS: dict[str, Rule] = {
    "Rote then {}": in_turn,
    "{} then Rote": lambda rote, statistical: in_turn(statistical, rote),
    "Rote ∪ {}": np.logical_or,
}
"""Each takes Rote's decisions first."""


def decide(rule: Rule, scores: Sequence[Array], thresholds: Sequence[float]) -> Array:
    return rule(*(each >= threshold for each, threshold in zip(scores, thresholds, strict=True)))


def choose_thresholds(rule: Rule, scores: Sequence[Array], truth: Array) -> list[float]:
    """One for each classifier, for the best macro-F1 on a development set.

    They are set in turn until none moves, starting once from each. A classifier that gives its own decisions, as
    booleans, has nothing to choose.
    """
    tested, support = truth.any(axis=0), truth.sum(axis=0)

    def macro_f1(thresholds: list[float]) -> float:
        given = decide(rule, scores, thresholds)
        return np.mean(2 * (given & truth).sum(axis=0)[tested] / (given.sum(axis=0) + support)[tested])

    def climb(order: Sequence[int]) -> list[float]:
        best: list[float] = [0.5] * len(scores)
        while True:
            before = best
            for at in order:
                best = max([best, *([*best[:at], value, *best[at + 1 :]] for value in THRESHOLDS)], key=macro_f1)
            if best == before:
                return best

    free = [at for at, each in enumerate(scores) if each.dtype != np.bool_]
    return max(map(climb, permutations(free)), key=macro_f1)
