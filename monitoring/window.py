"""The latest stories in blocks, with the counts that the tests of drift need.

Blocks begin at fixed positions of the stream, so nothing depends on how the stories were batched.
"""

from collections import deque
from itertools import islice

import numpy as np

from monitoring.stories import NO_SECTOR, UNSURE, WORD_KEYS, Array, Stories, join

BLOCK = 50


def column(signal: int) -> int:
    return signal - UNSURE


class Window:
    def __init__(self, capacity: int, end: int) -> None:
        """Holds up to `capacity` stories, and begins empty at a position."""
        self.end = end
        self._blocks: deque[Stories] = deque()
        self._capacity = self._top = capacity // BLOCK
        self._room = np.zeros((4, 2 * self._capacity, column(NO_SECTOR) + 1), np.float32)
        self._name_planes()
        self.words = np.zeros(WORD_KEYS, np.int64)
        """The stories that have each word."""

    @property
    def start(self) -> int:
        return self.end - BLOCK * len(self._blocks)

    def push(self, block: Stories) -> None:
        self.make_room(int(block.sectors.max()))
        if self._top == 0:  # the table creeps up through its room, and so is seldom moved
            self._room[:, self._capacity :], self._top = self._table, self._capacity
        self._top -= 1
        self._name_planes()
        columns, scores = block.sectors.ravel() - UNSURE, block.scores.ravel()
        for plane, weights in enumerate((block.chosen.ravel(), scores, scores**2)):
            self._table[plane, 0] = np.bincount(columns, weights, self.counts.shape[1])
        for signal in (UNSURE, NO_SECTOR):
            self._table[:, 0, column(signal)] = np.count_nonzero(block.has(signal))
        self.usual[0] = 1
        self._blocks.appendleft(block)
        self.end += BLOCK
        np.add.at(self.words, block.words.ravel(), 1)
        if len(self._blocks) > len(self.counts):
            self._drop_oldest()

    def make_room(self, signal: int) -> None:
        """A sector that is seen for the first time had a share of zero until now."""
        if (known := self.counts.shape[1]) <= column(signal):
            self._room = np.pad(self._room, [(0, 0), (0, 0), (0, column(signal) + 1 - known)])
            self._name_planes()
            self.usual[: len(self._blocks), known:] = 1

    def forget(self, until: int) -> None:
        while self._blocks and self.start < until:
            self._drop_oldest()
        self._table[:, len(self._blocks) :] = 0

    def exclude(self, signal: int, start: int, end: int) -> None:
        """Keep a spell out of a signal's reference."""
        self.make_room(signal)
        self.usual[self._rows(start, end), column(signal)] = 0

    def tally(self, signal: int, start: int, end: int, usual_only: bool = False) -> tuple[int, int]:
        """The stories between two positions that show a signal, and all of them, as far as the window reaches."""
        rows = self._rows(start, end)
        counts = self.counts[rows, column(signal)]
        if usual_only:
            counts = counts[self.usual[rows, column(signal)] > 0]
        return int(counts.sum()), len(counts) * BLOCK

    def stories(self, start: int) -> Stories:
        """Those since a position, which must be before the end."""
        return join(self._between(start, self.end)[::-1])

    def word_counts(self, start: int, end: int) -> Array:
        return np.bincount(self.words_between(start, end), minlength=WORD_KEYS)

    def words_between(self, start: int, end: int) -> Array:
        return np.concatenate([np.zeros(0, np.intp), *(block.words.ravel() for block in self._between(start, end))])

    def usual_sums(self, blocks: int | None = None) -> Array:
        """(4, signals) over the newest blocks that may serve as a reference: counts, scores, squares and stories."""
        sums = np.einsum("pbs,bs->ps", self._table[:, :blocks], self.usual[:blocks]).astype(np.float64)
        sums[-1] *= BLOCK
        return sums

    def _name_planes(self) -> None:
        """Each plane is (blocks, signals), newest block first. The two between these sum scores and their squares."""
        self._table = self._room[:, self._top : self._top + self._capacity]
        self.counts = self._table[0]
        """The stories that show each signal."""
        self.usual = self._table[3]
        """1 where the block may serve as a reference for the signal."""

    def _between(self, start: int, end: int) -> list[Stories]:
        rows = self._rows(start, end)
        return list(islice(self._blocks, rows.start, rows.stop))

    def _rows(self, start: int, end: int) -> slice:
        return slice(max(self.end - end, 0) // BLOCK, max(self.end - max(start, self.start), 0) // BLOCK)

    def _drop_oldest(self) -> None:
        np.subtract.at(self.words, self._blocks.pop().words.ravel(), 1)
