"""Turns the evidence on each candidate into a calibrated probability, with one small network for all sectors.

It is a logistic regression plus a few hidden units and an offset for each sector. Each part has a fixed penalty, so on
a small archive only the regression is left, and on a tiny one only the SVM's margin.
"""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from classifiers.compiled import Array, inline, kernel, loop, step
from classifiers.lanes import WIDTH, load, maximum, spread, store, total

NETWORKS = 4
"""Each has one group of eight hidden units."""
DIRECT_PENALTY, HIDDEN_PENALTY, OFFSET_PENALTY = 1.5, 1.0, 6.0
USUAL_SLOPE, USUAL_INTERCEPT = 4.5, 0.5
"""Log-odds against SVM margin, where there is too little data to say otherwise."""
IMAGINED = 30
STEPS = 100


class Cases(NamedTuple):
    """Candidates whose truth is known."""

    inputs: Array
    sectors: Array
    truth: Array
    weights: Array


class Combiner(NamedTuple):
    """log-odds = direct·x + outer·relu(inner·x) + the sector's offset, where x is the inputs and then a 1."""

    direct: Array
    inner: Array
    """(groups × (inputs + 1), 8)"""
    outer: Array
    """(groups, 8)"""
    offsets: Array


def fit_combiner(cases: Cases, sector_count: int, seed: int, threads: int | None = None) -> Combiner:
    """The mean of a few networks, since each search ends somewhere else. An input that is all zero gets no weight."""
    refine = partial(_refine, _regression(cases), cases, sector_count)
    with ThreadPoolExecutor(threads or os.cpu_count()) as workers:
        networks = list(workers.map(refine, np.random.default_rng(seed).spawn(NETWORKS)))
    direct, inner, outer, offsets = zip(*networks, strict=True)
    return Combiner(np.mean(direct, 0), np.vstack(inner), np.vstack(outer) / NETWORKS, np.mean(offsets, 0))


def _regression(cases: Cases) -> Array:
    """The direct weights alone. Some imagined cases follow the usual curve, and decide where real ones are too few."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    imagined = np.zeros((4, cases.inputs.shape[1]))
    imagined[:, 0] = -1, 1, -1, 1
    usual = 1 / (1 + np.exp(-(USUAL_SLOPE * imagined[:2, 0] + USUAL_INTERCEPT)))
    weights = np.concatenate([cases.weights, IMAGINED * usual, IMAGINED * (1 - usual)])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = LogisticRegression(C=1 / DIRECT_PENALTY, solver="newton-cholesky").fit(
            np.vstack([cases.inputs, imagined]), np.append(cases.truth, [1, 1, 0, 0]), weights
        )
    return np.append(found.coef_, found.intercept_)


def _refine(regression: Array, cases: Cases, sector_count: int, random: np.random.Generator) -> tuple[Array, ...]:
    """Adds the hidden units and offsets."""
    from scipy.optimize import minimize

    width = cases.inputs.shape[1] + 1
    sizes = width, width * WIDTH, WIDTH, sector_count
    penalty = np.repeat([DIRECT_PENALTY, HIDDEN_PENALTY, HIDDEN_PENALTY, OFFSET_PENALTY], sizes)
    prior, start = np.zeros(sum(sizes)), random.normal(0, 0.3, sum(sizes)) * np.repeat([0, 1, 1, 0], sizes)
    prior[:width] = regression
    start[width : width + sizes[1]] *= np.repeat(np.append(cases.inputs.any(axis=0), True), WIDTH)

    def parts(flat: Array) -> tuple[Array, ...]:
        direct, inner, outer, offsets = np.split(flat.astype(np.float32), np.cumsum(sizes[:-1]))
        return direct, inner.reshape(-1, WIDTH), outer.reshape(-1, WIDTH), offsets

    def objective(change: Array) -> tuple[float, Array]:
        slopes = parts(np.zeros(len(change)))
        loss = _loss(cases, parts(prior + change), slopes)
        return loss + penalty @ change**2 / 2, np.concatenate(slopes, axis=None) + penalty * change

    return parts(prior + minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxfun": STEPS}).x)


@inline
def _hidden(inputs: Array, case: int, inner: Array, group: int) -> Any:
    width = inputs.shape[1]
    units = load(inner, group * (width + 1) + width)
    for at in range(width):
        units = units + spread(inputs[case, at]) * load(inner, group * (width + 1) + at)
    return maximum(units, spread(0))


@inline
def _linear(inputs: Array, case: int, direct: Array) -> Any:
    odds = direct[inputs.shape[1]]
    for at in range(inputs.shape[1]):
        odds += inputs[case, at] * direct[at]
    return odds


@step
def probabilities(combiner: Combiner, inputs: Array, sectors: Array) -> Array:
    """By article and candidate, as the inputs and sectors are."""
    result = np.empty(sectors.shape, np.float32)
    _probabilities(combiner, inputs, sectors, result)
    return result


@loop
def _probabilities(combiner: Combiner, inputs: Array, sectors: Array, result: Array) -> None:
    direct, inner, outer, offsets = combiner
    for article in range(len(sectors)):
        own = inputs[article]
        for place in range(len(own)):
            hidden = spread(0)
            for group in range(len(outer)):
                hidden = hidden + _hidden(own, place, inner, group) * load(outer, group)
            odds = _linear(own, place, direct) + offsets[np.uint64(sectors[article, place])] + total(hidden)
            result[article, place] = np.float32(1) / (np.float32(1) + np.exp(-odds))


@kernel
def _loss(cases: Cases, parameters: tuple[Array, ...], slopes: tuple[Array, ...]) -> float:
    """The weighted log loss. Its gradient is added to `slopes`, which has the same four shapes."""
    inputs, width, loss = cases.inputs, cases.inputs.shape[1], 0.0
    direct, inner, outer, offsets = parameters
    by_direct, by_inner, by_outer, by_offset = slopes
    hidden = np.empty_like(outer)
    for case in range(len(inputs)):
        odds = _linear(inputs, case, direct) + offsets[cases.sectors[case]]
        for group in range(len(outer)):
            store(hidden, group, _hidden(inputs, case, inner, group))
            odds += total(load(hidden, group) * load(outer, group))
        sign = np.float32(1 if cases.truth[case] else -1)
        against = np.exp(min(-sign * odds, np.float32(60)))
        loss += cases.weights[case] * np.log(np.float32(1) + against)
        error = -sign * cases.weights[case] * against / (np.float32(1) + against)
        by_offset[cases.sectors[case]] += error
        by_direct[width] += error
        for at in range(width):
            by_direct[at] += error * inputs[case, at]
        for group in range(len(outer)):
            units, first = load(hidden, group), group * (width + 1)
            store(by_outer, group, load(by_outer, group) + spread(error) * units)
            back = spread(error) * load(outer, group) * units / (units + spread(1e-20))  # zero for a silent unit
            store(by_inner, first + width, load(by_inner, first + width) + back)
            for at in range(width):
                store(by_inner, first + at, load(by_inner, first + at) + spread(inputs[case, at]) * back)
    return loss
