"""Eight linear SVMs on one sparse matrix at once, by dual coordinate descent (Hsieh et al. 2008).

Each lane minimises  ½ Σ_f w_f² / stretch_f + ½ b² + Σ_i cost_i · max(0, 1 - y_i (w·x_i + b))².
A row's cost of zero leaves it out of that lane, which is how a lane becomes a fold. Stretching a feature is the same
as scaling its column by the square root, but leaves the matrix shared and the weights ready for unscaled rows.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from classifiers.compiled import Array, inline, kernel
from classifiers.lanes import WIDTH, largest, load, maximum, spread, store


class Rows(NamedTuple):
    """A sparse matrix by rows."""

    starts: Array
    """int64"""
    columns: Array
    """int32"""
    values: Array
    """float32"""


def as_rows(matrix: sparse.csr_array) -> Rows:
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    return Rows(starts, columns, matrix.data.astype(np.float32, copy=False))


def as_matrix(rows: Rows, width: int) -> sparse.csr_array:
    return sparse.csr_array((rows.values, rows.columns, rows.starts), (len(rows.starts) - 1, width))


@inline
def dot(rows: Rows, row: int, weights: Array) -> Any:
    """A row times the (features, 8) weights, as lanes. Two sums halve the wait for each addition."""
    first, end = np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])
    even = odd = spread(0)
    one = np.uint64(1)
    while first + one < end:
        even = even + spread(rows.values[first]) * load(weights, rows.columns[first])
        odd = odd + spread(rows.values[first + one]) * load(weights, rows.columns[first + one])
        first += one + one
    if first < end:
        even = even + spread(rows.values[first]) * load(weights, rows.columns[first])
    return even + odd


@kernel
def products(rows: Rows, weights: Array) -> Array:
    """(rows, 8): the matrix times the weights, whose last row is the bias."""
    result = np.empty((len(rows.starts) - 1, WIDTH), np.float32)
    for row in range(len(result)):
        store(result, row, dot(rows, row, weights) + load(weights, len(weights) - 1))
    return result


@kernel
def take(rows: Rows, chosen: Array, width: int) -> tuple[Rows, Array]:
    """The chosen rows over only the columns that they use, renumbered, and those columns' old numbers."""
    starts = np.zeros(len(chosen) + 1, np.int64)
    starts[1:] = np.cumsum(rows.starts[chosen + 1] - rows.starts[chosen])
    columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    number, used = np.zeros(width, np.int32), np.empty(min(width, starts[-1]) + 1, np.int32)
    count, to = 0, np.uint64(0)
    for row in chosen:
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            column = np.uint64(rows.columns[at])
            is_new = number[column] == 0
            used[np.uint64(count)] = column
            count += is_new
            number[column] = count if is_new else number[column]
            columns[to], values[to] = number[column] - 1, rows.values[at]
            to += np.uint64(1)
    return Rows(starts, columns, values), used[:count]


@inline
def _add(rows: Rows, row: int, amount: Any, stretch: Array, weights: Array) -> None:
    for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
        column = rows.columns[at]
        store(weights, column, load(weights, column) + spread(rows.values[at]) * amount * load(stretch, column))
    store(weights, len(weights) - 1, load(weights, len(weights) - 1) + amount)


@kernel
def solve(rows: Rows, signs: Array, costs: Array, stretch: Array, duals: Array, tolerance: float) -> Array:
    """The (features + 1, 8) weights, bias last. `duals`, (rows, 8), is both the starting point and a result."""
    count, zero, one = len(signs), spread(0), spread(1)
    weights = np.zeros((len(stretch) + 1, WIDTH), np.float32)
    softness = np.float32(0.5) / (costs + np.float32(1e-20))
    step = np.empty_like(costs)
    for row in range(count):
        curvature = one + load(softness, row)
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            curvature = curvature + spread(rows.values[at] * rows.values[at]) * load(stretch, rows.columns[at])
        store(step, row, one / curvature)
        if largest(load(duals, row)) > 0:
            _add(rows, row, load(duals, row) * spread(signs[row]), stretch, weights)

    order, active, random = np.arange(count), count, np.uint64(1)
    for _ in range(200):
        worst, place, complete = np.float32(0), 0, active == count
        while place < active:
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = place + np.int64(random >> np.uint64(33)) % (active - place)
            row = order[other]
            order[other], order[place] = order[place], row
            sign, before = spread(signs[row]), load(duals, row)
            slack = one - sign * (dot(rows, row, weights) + load(weights, len(weights) - 1))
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
                _add(rows, row, change * sign, stretch, weights)
            worst, place = max(worst, size), place + 1
        if worst < tolerance:
            if complete:
                break
            active = count
    return weights
