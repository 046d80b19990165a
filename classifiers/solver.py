"""Eight linear SVMs on one sparse matrix at once, by dual coordinate descent (Hsieh et al. 2008).

Each lane minimises  ½ Σ_f w_f² / stretch_f + ½ b² + Σ_i cost_i · max(0, 1 - y_i (w·x_i + b))².
A row's cost of zero leaves it out of that lane, which is how a lane becomes a fold. Stretching a feature is the same
as scaling its column by the square root, but leaves the matrix shared and the weights ready for unscaled rows.
"""

from typing import Any

import numpy as np

from classifiers.compiled import Array, aligned_zeros, inline, kernel, loop
from classifiers.lanes import WIDTH, largest, load, maximum, spread, store
from classifiers.rows import Packed, column_of, expect_row, span, value_of

_ONE, _TWO = np.uint64(1), np.uint64(2)


@inline
def _dot(rows: Packed, row: int, weights: Array, stride: np.uint64) -> Any:
    """A row times every `stride`th row of the weights, plus the bias. Two sums halve the wait for each addition."""
    entries, first, end = rows.entries, np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])
    even, odd = load(weights, np.uint64(len(weights)) - stride), spread(0)
    while first + _ONE < end:
        even = even + spread(value_of(entries[first])) * load(weights, stride * column_of(entries[first]))
        odd = odd + spread(value_of(entries[first + _ONE])) * load(weights, stride * column_of(entries[first + _ONE]))
        first += _TWO
    if first < end:
        even = even + spread(value_of(entries[first])) * load(weights, stride * column_of(entries[first]))
    return even + odd


@kernel
def products(rows: Packed, weights: Array) -> Array:
    """(rows, 8): the matrix times the weights, whose last row is the bias."""
    result = np.empty((len(rows.starts) - 1, WIDTH), np.float32)
    for row in range(len(result)):
        store(result, row, _dot(rows, row, weights, _ONE))
    return result


def solve(rows: Packed, signs: Array, costs: Array, stretch: Array, duals: Array, tolerance: float) -> Array:
    """The (features + 1, 8) weights, bias last. `duals`, (rows, 8), is both the starting point and a result."""
    state = aligned_zeros((2 * len(stretch) + 2, WIDTH), np.float32)  # a weight and its stretch share a cache line
    state[1:-2:2] = stretch
    softness = np.float32(0.5) / (costs + np.float32(1e-20))
    _descend(rows, signs, softness, np.empty_like(costs), np.arange(len(signs)), state, duals, tolerance)
    return state[::2].copy()


@inline
def _add(rows: Packed, row: int, amount: Any, state: Array) -> None:
    for at in span(rows, row):
        place, value = _TWO * column_of(rows.entries[at]), value_of(rows.entries[at])
        store(state, place, load(state, place) + spread(value) * amount * load(state, place + _ONE))
    store(state, len(state) - 2, load(state, len(state) - 2) + amount)


@loop
def _descend(
    rows: Packed, signs: Array, softness: Array, step: Array, order: Array, state: Array, duals: Array, tolerance: float
) -> None:
    count, zero, one = len(signs), spread(0), spread(1)
    for row in range(count):
        curvature = one + load(softness, row)
        for at in span(rows, row):
            value = value_of(rows.entries[at])
            curvature = curvature + spread(value * value) * load(state, _TWO * column_of(rows.entries[at]) + _ONE)
        store(step, row, one / curvature)
        if largest(load(duals, row)) > 0:
            _add(rows, row, load(duals, row) * spread(signs[row]), state)

    active, random = count, np.uint64(1)
    for _ in range(200):
        worst, place, complete = np.float32(0), 0, active == count
        for at in range(active):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = at + (np.int64(random >> np.uint64(33)) * (active - at) >> 31)
            order[other], order[at] = order[at], order[other]
        while place < active:
            row = order[place]
            expect_row(rows, order[min(place + 1, active - 1)])
            sign, before = spread(signs[row]), load(duals, row)
            slack = one - sign * _dot(rows, row, state, _TWO)
            if largest(before) <= 0 and largest(slack) <= 0:
                if largest(slack) < -0.1:  # well clear of the margin in every lane: skip it until the last check
                    active -= 1
                    order[place], order[active] = order[active], row
                else:
                    place += 1
                continue
            after = maximum(zero, before + (slack - before * load(softness, row)) * load(step, row))
            change = after - before
            size = largest(maximum(change, zero - change) * (one + one))
            if size > 0.1 * tolerance:
                store(duals, row, after)
                _add(rows, row, change * sign, state)
            worst, place = max(worst, size), place + 1
        if worst < tolerance:
            if complete:
                break
            active = count
