"""The latest stories in blocks, with the counts that the tests of drift need.

Blocks begin at fixed positions of the stream, so nothing depends on how the stories were batched.
"""

from collections import deque
from itertools import islice

import numpy as np

from monitoring.stories import NO_SECTOR, UNSURE, WORD_KEYS, Array, Stories, join, widen

BLOCK = 50


def column(signal: int) -> int:
    return signal - UNSURE


class Window:
    def __init__(self, capacity: int, end: int) -> None:
        """Holds up to `capacity` stories, and begins empty at a position."""
        self.end = end
        self._blocks: deque[Stories] = deque()
        self.counts = np.zeros((capacity // BLOCK, column(NO_SECTOR) + 1), np.int32)
        """(blocks, signals) the stories that show each signal, newest block first."""
        self.usual = np.zeros(self.counts.shape, np.int32)
        """(blocks, signals) 1 where the block may serve as a reference for the signal."""
        self.words = np.zeros(WORD_KEYS, np.int64)
        """The stories that have each word."""

    @property
    def start(self) -> int:
        return self.end - BLOCK * len(self._blocks)

    def push(self, block: Stories) -> None:
        given = np.bincount(block.sectors[block.chosen] - UNSURE, minlength=self.counts.shape[1])
        for signal in (UNSURE, NO_SECTOR):
            given[column(signal)] = np.count_nonzero(block.has(signal))
        self.make_room(len(given) - 1 + UNSURE)
        self.counts[1:], self.usual[1:] = self.counts[:-1], self.usual[:-1]
        self.counts[0], self.usual[0] = given, 1
        self._blocks.appendleft(block)
        self.end += BLOCK
        np.add.at(self.words, block.words.ravel(), 1)
        if len(self._blocks) > len(self.counts):
            self._drop_oldest()

    def make_room(self, signal: int) -> None:
        """A sector that is seen for the first time had a share of zero until now."""
        if (known := self.counts.shape[1]) <= column(signal):
            self.counts, self.usual = widen(self.counts, column(signal) + 1), widen(self.usual, column(signal) + 1)
            self.usual[: len(self._blocks), known:] = 1

    def forget(self, until: int) -> None:
        while self._blocks and self.start < until:
            self._drop_oldest()
        self.counts[len(self._blocks) :] = self.usual[len(self._blocks) :] = 0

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
        parts = [block.words.ravel() for block in self._between(start, end)]
        return np.bincount(np.concatenate([np.zeros(0, np.uint16), *parts]), minlength=WORD_KEYS)

    def _between(self, start: int, end: int) -> list[Stories]:
        rows = self._rows(start, end)
        return list(islice(self._blocks, rows.start, rows.stop))

    def _rows(self, start: int, end: int) -> slice:
        return slice(max(self.end - end, 0) // BLOCK, max(self.end - max(start, self.start), 0) // BLOCK)

    def _drop_oldest(self) -> None:
        np.subtract.at(self.words, self._blocks.pop().words.ravel(), 1)
