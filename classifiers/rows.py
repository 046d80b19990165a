"""Sparse matrices as kernels take them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classifiers.compiled import Array, inline, kernel, loop
from classifiers.memory import prefetch

if TYPE_CHECKING:
    from scipy import sparse

COLUMN_BITS = 20
MOST_COLUMNS = 1 << COLUMN_BITS
ROWS_AT_ONCE = 2000
"""How many to unpack in a pass over a large matrix."""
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


def as_rows(matrix: "sparse.csr_array") -> Rows:
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    return Rows(starts, columns, matrix.data.astype(np.float32, copy=False))


def as_matrix(rows: Rows, width: int) -> "sparse.csr_array":
    from scipy import sparse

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
def expect_row(rows: Packed, row: int) -> None:
    """Makes a later pass over the row quick."""
    for at in range(rows.starts[row], min(rows.starts[row + 1], rows.starts[row] + 512), 16):
        prefetch(rows.entries, at)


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


def restrict(rows: Packed, chosen: Array, columns: Array, width: int) -> Packed:
    """The chosen rows over only these columns, which are numbered afresh. There must be fewer than 65,536."""
    number, starts = np.zeros(width, np.uint16), _starts(rows, chosen)
    number[columns] = np.arange(1, len(columns) + 1)
    kept = Packed(starts, np.empty(starts[-1] + 1, np.uint32))
    _keep_numbered(rows, chosen, number, kept)
    return Packed(starts, kept.entries[: starts[-1]])


@loop
def _keep_numbered(rows: Packed, chosen: Array, number: Array, kept: Packed) -> None:
    end = np.uint64(0)
    for place in range(len(chosen)):
        expect_row(rows, chosen[min(place + 1, len(chosen) - 1)])
        for at in span(rows, chosen[place]):
            column = np.uint32(number[column_of(rows.entries[at])])
            kept.entries[end] = column - np.uint32(1) << _BITS | rows.entries[at] & _STEPS
            end += np.uint64(column > 0)
        kept.starts[place + 1] = end


@kernel
def _starts(rows: Packed, chosen: Array) -> Array:
    starts = np.zeros(len(chosen) + 1, np.int64)
    for place, row in enumerate(chosen):
        starts[place + 1] = starts[place] + rows.starts[row + 1] - rows.starts[row]
    return starts
