"""Micro-F1 with a 95% interval: as the scores lead one to expect, and as measured against true labels."""

from dataclasses import dataclass

import numpy as np

from monitoring.stories import Array

EXPECTED, FEEDBACK, RANDOM = "expected", "feedback", "random"
RESAMPLES = 400


@dataclass(frozen=True, slots=True)
class Estimate:
    basis: str
    articles: int
    estimate: float
    low: float
    high: float


def expected_f1(scores: Array, chosen: Array) -> Estimate | None:
    """Takes each (n, k) score as the chance that its sector is true. It cannot see a sector that the model lacks."""
    scores = scores.astype(np.float64)
    size = chosen.sum() + scores.sum()
    if not chosen.any():
        return None
    f1 = 2 * scores[chosen].sum() / size
    # The delta method, for a ratio of sums of independent labels.
    margin = 1.96 * np.sqrt(((2 * chosen - f1) ** 2 * scores * (1 - scores)).sum()) / size
    return Estimate(EXPECTED, len(scores), float(f1), float(max(f1 - margin, 0)), float(min(f1 + margin, 1)))


def measured_f1(basis: str, right: Array, predicted: Array, true: Array) -> Estimate | None:
    """From each article's counts of labels, by a Bayesian bootstrap.

    A right and a wrong article are added to the resamples, or a few that all agree would seem certain.
    """
    sizes = predicted + true
    if not sizes.any():
        return None
    weights = np.random.default_rng(0).exponential(size=(RESAMPLES, len(sizes) + 2))
    low, high = np.quantile(
        2 * (weights @ np.append(right, [1, 0])) / (weights @ np.append(sizes, [2, 2])), [0.025, 0.975]
    )
    f1 = float(2 * right.sum() / sizes.sum())
    return Estimate(basis, len(sizes), f1, min(float(low), f1), max(float(high), f1))
