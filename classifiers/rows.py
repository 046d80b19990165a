"""Sparse matrices as kernels take them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifiers.compiled import Array, inline, kernel

MOST_COLUMNS = 1 << 20
_BITS, _STEPS = np.uint32(12), np.uint32(4095)
_STEP = np.float32(2 / 4095)
_VALUES = (np.arange(4096, dtype=np.float32) * _STEP) ** 2
"""From 0 to 4."""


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


class Packed(NamedTuple):
    """Rows at four bytes an entry, since the training matrix is most of what training keeps in memory and reads.

    An entry has its column in the upper 20 bits. The lower 12 hold the square root of its value, which keeps small
    values as exact as they need to be.
    """

    starts: Array
    entries: Array


@inline
def span(rows: Packed, row: int) -> range:
    return range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1]))


@inline
def column_of(entry: np.uint32) -> np.uint64:
    return np.uint64(entry >> _BITS)


@inline
def value_of(entry: np.uint32) -> np.float32:
    return _VALUES[np.uint64(entry & _STEPS)]


@kernel
def pack(rows: Rows) -> Packed:
    entries = np.empty(len(rows.columns), np.uint32)
    for at in range(len(entries)):
        steps = min(np.sqrt(rows.values[at]) / _STEP + np.float32(0.5), np.float32(_STEPS))
        entries[at] = np.uint32(rows.columns[at]) << _BITS | np.uint32(steps)
    return Packed(rows.starts, entries)


@kernel
def unpack(rows: Packed, chosen: Array) -> Rows:
    starts = _starts(rows, chosen)
    columns, values, to = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32), np.uint64(0)
    for row in chosen:
        for at in span(rows, row):
            columns[to], values[to] = column_of(rows.entries[at]), value_of(rows.entries[at])
            to += np.uint64(1)
    return Rows(starts, columns, values)


@kernel
def take(rows: Packed, chosen: Array, width: int) -> tuple[Packed, Array]:
    """The chosen rows over only the columns that they use, renumbered, and those columns' old numbers."""
    starts, source = _starts(rows, chosen), rows.entries
    entries = np.empty(starts[-1], np.uint32)
    number, used = np.zeros(width, np.int32), np.empty(min(width, starts[-1]) + 1, np.int32)
    count, to = 0, np.uint64(0)
    for row in chosen:
        for at in span(rows, row):
            column = column_of(source[at])
            is_new = number[column] == 0
            used[np.uint64(count)] = column
            count += is_new
            number[column] += count * is_new
            entries[to] = np.uint32(number[column] - 1) << _BITS | source[at] & _STEPS
            to += np.uint64(1)
    return Packed(starts, entries), used[:count]


@kernel
def _starts(rows: Packed, chosen: Array) -> Array:
    starts = np.zeros(len(chosen) + 1, np.int64)
    for place, row in enumerate(chosen):
        starts[place + 1] = starts[place] + rows.starts[row + 1] - rows.starts[row]
    return starts
