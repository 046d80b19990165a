"""All the linear scores of an article, in one pass over its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifiers.compiled import Array, aligned_zeros, inline, loop
from classifiers.memory import AHEAD, prefetch
from classifiers.rows import Rows

_PLACE = np.dtype([("start", np.int32), ("size", np.int32), ("scale", np.float32)], align=True)
_PADDING = 64
_SPARE = 16


class _Layout(NamedTuple):
    """The weights, arranged for speed. A feature that many scores use has a row of its own, read as vectors."""

    places: Array
    """By feature: its scale, and the start and length of its sparse entries, or its dense row and -1."""
    entries: Array
    """Each is a weight above a 16-bit column."""
    dense: Array


@dataclass(frozen=True)
class Scorer:
    """Feature f adds scales[f] · weights[i] to the score columns[i], for i in starts[f]:starts[f+1].

    Weights are bytes, so that those of the frequent features stay in the processor's cache.
    """

    starts: Array
    columns: Array
    weights: Array
    scales: Array
    biases: Array

    @classmethod
    def of(cls, scores: Sequence[tuple[Array, Array, float]], width: int) -> "Scorer":
        """From each score's features, their weights and its bias."""
        features, weights, biases = zip(*scores, strict=True)
        starts = np.cumsum([0, *map(len, features)])
        matrix = sparse.csc_array(
            (np.concatenate(weights), np.concatenate(features), starts), (width, len(scores))
        ).tocsr()
        scales = (abs(matrix).max(axis=1).toarray() / 127 if width else np.empty(0)).astype(np.float32)
        steps = np.rint(matrix.data / np.repeat(scales, np.diff(matrix.indptr))).astype(np.int8)
        return cls(
            matrix.indptr.astype(np.int32),
            matrix.indices.astype(np.uint16),
            steps,
            scales,
            np.array(biases, np.float32),
        )

    def __call__(self, rows: Rows) -> Array:
        """(rows, scores), with some more columns of zeros."""
        scores = aligned_zeros((len(rows.starts) - 1, self._layout.dense.shape[1]), np.float32)
        scores[:, : len(self.biases)] = self.biases
        room = int(np.diff(rows.starts).max()) + _SPARE
        owners = np.zeros(min(len(self.weights), room * self._most_sparse) + 1, np.int32)
        _score(rows, self._layout, np.empty((2, room), np.int32), np.empty((2, room), np.float32), owners, scores)
        return scores

    @property
    def _most_sparse(self) -> int:
        return max(6, len(self.biases) // 16)

    def weights_of(self, score: int, features: Array) -> Array:
        return self._matrix()[features][:, [score]].toarray().ravel() * self.scales[features]

    def _matrix(self) -> sparse.csr_array:
        padded = -(-len(self.biases) // _PADDING) * _PADDING
        return sparse.csr_array((self.weights, self.columns, self.starts), (len(self.scales), padded))

    @cached_property
    def _layout(self) -> _Layout:
        sizes, matrix = np.diff(self.starts), self._matrix()
        dense = sizes > self._most_sparse
        sizes[dense] = 0
        places = np.empty(len(sizes), _PLACE)
        places["start"] = np.where(dense, np.cumsum(dense), np.cumsum(sizes) - sizes)
        places["size"], places["scale"] = np.where(dense, -1, sizes), self.scales
        rest, rows = matrix[~dense], aligned_zeros((dense.sum() + 1, matrix.shape[1]), np.int8)
        matrix[dense].toarray(out=rows[1:])
        return _Layout(places, rest.data.astype(np.int32) << 16 | rest.indices.astype(np.int32), rows)


@loop
def _score(rows: Rows, layout: _Layout, numbers: Array, amounts: Array, owners: Array, scores: Array) -> None:
    """For each row, first lists the dense and the sparse features, so that no loop's length depends on a feature."""
    places, width, last = layout.places, layout.dense.shape[1], np.uint64(len(rows.columns) - 1)
    for row in range(len(scores)):
        dense = thin = entries = 0
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            prefetch(places, rows.columns[min(at + np.uint64(AHEAD), last)])
            place = places[np.uint64(rows.columns[at])]
            start, size, amount = place.start, place["size"], rows.values[at] * place.scale
            prefetch(layout.entries, start * (size > 0))
            prefetch(layout.dense, start * (size < 0) * width)
            numbers[0, np.uint64(dense)], amounts[0, np.uint64(dense)] = start, amount
            numbers[1, np.uint64(thin)], amounts[1, np.uint64(thin)] = start - entries, amount
            owners[np.uint64(entries)] = thin
            dense, thin, entries = dense + (size < 0), thin + (size > 0), entries + size * (size > 0)
        for at in range(dense, dense + _SPARE):
            numbers[0, at], amounts[0, at] = 0, 0
        _add_dense(layout.dense, numbers[0], amounts[0], dense, scores[row])
        owner = 0
        for at in range(entries):
            owner, owners[at] = max(owner, owners[at]), 0
            entry = layout.entries[np.uint64(at + numbers[1, np.uint64(owner)])]
            scores[row, entry & 0xFFFF] += amounts[1, np.uint64(owner)] * np.float32(entry >> 16)
        owners[entries] = 0


@inline
def _add_dense(weights: Array, numbers: Array, amounts: Array, count: int, sums: Array) -> None:
    width = weights.shape[1]
    for at in range(0, count, 4):
        for later in range(at + _SPARE - 4, at + _SPARE):
            for offset in range(0, min(width, 512), 64):
                prefetch(weights, numbers[later] * width + offset)
        a, b, c, d = weights[numbers[at]], weights[numbers[at + 1]], weights[numbers[at + 2]], weights[numbers[at + 3]]
        p, q, r, s = amounts[at], amounts[at + 1], amounts[at + 2], amounts[at + 3]
        for score in range(width):
            sums[score] += (p * a[score] + q * b[score]) + (r * c[score] + s * d[score])
