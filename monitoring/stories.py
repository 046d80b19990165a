"""What the monitor knows of stories: scores, times and words, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

UNSURE, NO_SECTOR = -1, 0
"""Two signals that are watched like sectors. Any other signal is a sector's id."""
WORD_KEYS = 1 << 16


@dataclass(frozen=True, slots=True)
class Stories:
    """Distinct stories in the order of the stream."""

    ids: Array
    """(n,) of str objects."""
    times: Array
    """(n,) seconds since 1970: when each was published, or else received."""
    words: Array
    """(n, w) keys below `WORD_KEYS`, padded with 0."""
    sectors: Array
    """(n, k) ids of candidate sectors."""
    scores: Array
    """(n, k) their probabilities."""
    chosen: Array
    """(n, k) whether each was given as a label."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: slice | Array) -> "Stories":
        return Stories(*(getattr(self, name)[rows] for name in self.__slots__))

    def has(self, signal: int) -> Array:
        """(n,) whether each story shows a signal."""
        if signal == UNSURE:
            return np.asarray(((self.scores > 0.25) & (self.scores < 0.75)).any(axis=1))
        if signal == NO_SECTOR:
            return np.asarray(~self.chosen.any(axis=1))
        return (self.chosen & (self.sectors == signal)).any(axis=1)


def join(parts: Sequence[Stories]) -> Stories:
    """One or more parts end to end. Models differ in their number of candidates, so narrow parts are padded."""
    width = max(part.sectors.shape[1] for part in parts)
    plain = (np.concatenate([getattr(part, name) for part in parts]) for name in ("ids", "times", "words"))
    padded = (
        np.concatenate([widen(getattr(part, name), width) for part in parts])
        for name in ("sectors", "scores", "chosen")
    )
    return Stories(*plain, *padded)


def widen(array: Array, width: int) -> Array:
    """With columns of zeros added, up to a width."""
    if array.shape[1] >= width:
        return array
    wider = np.zeros((len(array), width), array.dtype)
    wider[:, : array.shape[1]] = array
    return wider
