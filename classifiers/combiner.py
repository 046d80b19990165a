"""Turns the evidence on each candidate into a calibrated probability, with one small network for all sectors."""

import warnings
from dataclasses import dataclass

import numpy as np

from classifiers.compiled import Array, kernel
from classifiers.lanes import WIDTH, load, maximum, spread, store


@dataclass(frozen=True)
class Combiner:
    """log-odds = direct·x + outer·relu(inner·x) + the sector's offset, where x is the inputs and then a 1."""

    direct: Array
    inner: Array
    """(groups × (inputs + 1), 8): the hidden units, in groups of eight."""
    outer: Array
    """(groups, 8)"""
    offsets: Array

    def probabilities(self, inputs: Array, sectors: Array) -> Array:
        return _probabilities(inputs, sectors, self.direct, self.inner, self.outer, self.offsets)


@kernel
def _probabilities(inputs: Array, sectors: Array, direct: Array, inner: Array, outer: Array, offsets: Array) -> Array:
    result, lanes, width = np.empty(sectors.shape, np.float32), np.empty((1, WIDTH), np.float32), inputs.shape[2]
    for article in range(sectors.shape[0]):
        for place in range(sectors.shape[1]):
            total = spread(0)
            for group in range(len(outer)):
                hidden = load(inner, group * (width + 1) + width)
                for at in range(width):
                    hidden = hidden + spread(inputs[article, place, at]) * load(inner, group * (width + 1) + at)
                total = total + maximum(hidden, spread(0)) * load(outer, group)
            store(lanes, 0, total)
            odds = direct[width] + offsets[sectors[article, place]]
            for lane in range(WIDTH):
                odds += lanes[0, lane]
            for at in range(width):
                odds += inputs[article, place, at] * direct[at]
            result[article, place] = np.float32(1) / (np.float32(1) + np.exp(-odds))
    return result


def fit_combiner(inputs: Array, sectors: Array, truth: Array, weights: Array, sector_count: int, seed: int) -> Combiner:
    from sklearn.linear_model import LogisticRegression

    anchors = np.zeros((4, inputs.shape[1]), np.float32)
    anchors[:, 0] = -1, -1, 0.5, 0.5
    model = LogisticRegression(max_iter=200)
    with warnings.catch_warnings():
        model.fit(np.vstack([inputs, anchors]), np.append(truth, [0, 0, 1, 1]), np.append(weights, np.ones(4)))
    none = np.zeros((0, WIDTH), np.float32)
    return Combiner(
        np.append(model.coef_, model.intercept_).astype(np.float32), none, none, np.zeros(sector_count, np.float32)
    )
