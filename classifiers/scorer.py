"""All the linear scores of an article, in one pass over its features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, aligned_zeros, inline, loop, step
from classifiers.memory import AHEAD, LINE, add_line, choose, prefetch
from classifiers.rows import Rows

_UNUSED_COLUMNS = 8
_ENTRIES, _CELL = 3, 4
_ONE = int(np.float32(1).view(np.int32))
_ROWS_AHEAD = 8


class Layout(NamedTuple):
    """The weights, arranged so that a rare feature costs one read of memory, and no loop's length depends on a feature.

    Feature f starts at cell f. A cell has three weights, each with its column in place of its lowest bits, and then a
    link: to a further cell, or below zero to a dense row, which a feature has if many scores use it.
    """

    cells: Array
    dense: Array
    """Bytes."""
    dense_scales: Array
    biases: Array
    """As long as a dense row. A cell's spare weights go to the columns after the last score, each in turn."""
    column_mask: int
    longest_chain: int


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
        from scipy import sparse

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

    def weights_of(self, score: int, features: Array) -> Array:
        own = [slice(self.starts[feature], self.starts[feature + 1]) for feature in features]
        return np.array([self.weights[each] @ (self.columns[each] == score) for each in own]) * self.scales[features]

    def used(self) -> Array:
        """Which features have a weight."""
        return np.diff(self.starts) > 0

    def keep(self, features: Array) -> "Scorer":
        """Over only these features, in rising order. They must include all that are used."""
        return replace(self, starts=np.append(self.starts[features], self.starts[-1]), scales=self.scales[features])

    @cached_property
    def layout(self) -> Layout:
        sizes, count = np.diff(self.starts), len(self.biases)
        width = -(-(count + _UNUSED_COLUMNS) // LINE) * LINE
        longest_chain = max(2, width // LINE)
        dense = sizes > _ENTRIES * longest_chain
        further = (np.maximum(sizes - 1, 0) // _ENTRIES)[~dense].sum()
        layout = Layout(
            cells=aligned_zeros((len(sizes) + further) * _CELL, np.int32),
            dense=aligned_zeros((dense.sum() + 1, width), np.int8),
            dense_scales=np.insert(self.scales[dense], 0, 0),
            biases=np.pad(self.biases, (0, width - count)),
            column_mask=(1 << (width - 1).bit_length()) - 1,
            longest_chain=longest_chain,
        )
        _lay_out(self.starts, self.columns, self.weights, self.scales, count, layout)
        return layout


@loop
def _lay_out(starts: Array, columns: Array, weights: Array, scales: Array, count: int, layout: Layout) -> None:
    cells, free, row, unused = layout.cells, len(scales), 0, count
    for feature in range(len(scales)):
        at, end, cell = int(np.int64(starts[feature])), starts[feature + 1], feature
        if end - at > _ENTRIES * layout.longest_chain:
            row += 1
            cells[_CELL * cell + _ENTRIES] = -row
            while at < end:
                layout.dense[row, columns[at]], at = weights[at], at + 1
        while True:
            for entry in range(_ENTRIES):
                if at < end:
                    bits = np.float32(weights[at] * scales[feature]).view(np.int32)
                    cells[_CELL * cell + entry], at = bits & ~layout.column_mask | columns[at], at + 1
                else:
                    cells[_CELL * cell + entry] = _ONE | unused
                    unused = choose(unused + 1 < len(layout.biases), unused + 1, count)
            if at == end:
                break
            cells[_CELL * cell + _ENTRIES], cell, free = free, free, free + 1


@step
def linear_scores(rows: Rows, layout: Layout) -> Array:
    """(rows, scores), with some more columns that mean nothing."""
    scores = np.empty((len(rows.starts) - 1, len(layout.biases)), np.float32)
    room = min(len(rows.columns) * layout.longest_chain, len(layout.cells)) + _ROWS_AHEAD
    _score(rows, layout, np.empty((2, room), np.int32), np.empty((2, room), np.float32), scores)
    return scores


@loop
def _score(rows: Rows, layout: Layout, links: Array, amounts: Array, scores: Array) -> None:
    """Links wait their turn, with their features' values: those to cells in one list, and to dense rows in another."""
    last = np.uint64(len(rows.columns) - 1)
    for at in range(min(2 * AHEAD, len(rows.columns))):
        prefetch(layout.cells, rows.columns[at] * _CELL)
    for row in range(len(scores)):
        sums, done, waiting = scores[row], np.uint64(0), (np.uint64(0), np.uint64(0))
        for column in range(len(sums)):
            sums[column] = layout.biases[column]
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            prefetch(layout.cells, rows.columns[min(at + np.uint64(2 * AHEAD), last)] * _CELL)
            waiting = _add_cell(layout, np.uint64(rows.columns[at]), rows.values[at], sums, links, amounts, waiting)
        while done < waiting[0]:
            waiting = _add_cell(layout, np.uint64(links[0, done]), amounts[0, done], sums, links, amounts, waiting)
            done += np.uint64(1)
        for at in range(waiting[1]):
            dense, later = np.uint64(-links[1, at]), -links[1, at + np.uint64(_ROWS_AHEAD)]
            amount = amounts[1, at] * layout.dense_scales[dense]
            prefetch(layout.dense_scales, later)
            for column in range(0, len(sums), LINE):
                prefetch(layout.dense, later * len(sums) + column)
                add_line(sums, column, layout.dense, np.int64(dense) * len(sums) + column, amount)


@inline
def _add_cell(
    layout: Layout, cell: np.uint64, amount: float, sums: Array, links: Array, amounts: Array, waiting: tuple
) -> tuple:
    cells, first = layout.cells, cell * np.uint64(_CELL)
    for entry in range(_ENTRIES):
        bits = cells[first + np.uint64(entry)]
        sums[np.uint64(bits & layout.column_mask)] += amount * np.int32(bits).view(np.float32)
    link, (further, dense) = cells[first + np.uint64(_ENTRIES)], waiting
    links[0, further], amounts[0, further], links[1, dense], amounts[1, dense] = link, amount, link, amount
    prefetch(cells, max(link, 0) * _CELL)
    return further + np.uint64(link > 0), dense + np.uint64(link < 0)
