"""The features that a model knows, and the tf-idf rows that it makes of an article's counts.

Each block of a row is scaled to a fixed length.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, kernel, loop, step
from classifiers.features import BLOCKS, Counts
from classifiers.keytable import build_table, claim, find_all, scratch
from classifiers.rows import COLUMN_BITS, MOST_COLUMNS, Rows

BLOCK_LENGTHS = np.array([0.78, 0.45, 0.45, 0.5])
BLOCK_DAMPING = np.array([0.0, 0.0, 0.0, 100.0])
"""Added to a block's squared length before scaling, so that one stray name does not fill its block."""
LEAST_ARTICLES = np.array([1, 2, 1, 1])
_MOST_COUNTED = 12_000_000
_IDF_STEPS = 256


class Weigher(NamedTuple):
    table: Array
    """From a feature to its idf, in steps, above its column."""
    unknown_idf: int
    """An unknown feature counts toward its block's length."""


@dataclass(frozen=True)
class Vocabulary:
    """The known features, the most frequent first."""

    keys: Array
    articles: Array
    """How many articles of the archive have each."""
    archive_size: int

    @cached_property
    def weigher(self) -> Weigher:
        idf = np.rint(self._idf(np.append(self.articles, 1)) * _IDF_STEPS).astype(np.uint32)
        columns = np.arange(len(self.keys), dtype=np.uint32)
        return Weigher(build_table(self.keys, idf[:-1] * MOST_COLUMNS + columns), int(idf[-1]))

    def as_if_unknown(self) -> Array:
        """Which features are so rare that they weigh about as much as one that the vocabulary lacks."""
        return self._idf(self.articles) > 0.85 * self._idf(np.array(1))

    def keep(self, features: Array) -> "Vocabulary":
        return Vocabulary(self.keys[features], self.articles[features], self.archive_size)

    def _idf(self, articles: Array) -> Array:
        return np.minimum(1 + np.log((1 + self.archive_size) / (1 + articles).astype(np.float32)), 15.99)


def learn_vocabulary(batches: Iterable[Counts]) -> Vocabulary:
    keys, articles, slots = np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.int32)
    size = archive_size = 0
    for counts in batches:
        archive_size += len(counts.starts) // BLOCKS
        if size + len(counts.keys) > len(keys):
            kept = _most_frequent(articles[:size], _MOST_COUNTED // 3) if size > _MOST_COUNTED // 2 else slice(size)
            known = keys[kept], articles[kept]
            room = min(4 * len(known[0]), _MOST_COUNTED) + 4 * len(counts.keys)
            keys, articles, slots = np.empty(room, np.uint64), np.zeros(room, np.int32), scratch(room)
            size = _tally(slots, keys, articles, 0, *known)
        size = _tally(slots, keys, articles, size, counts.keys, np.ones(len(counts.keys), np.int32))
    enough = articles[:size] >= LEAST_ARTICLES[keys[:size] & np.uint64(3)]
    keys, articles = keys[:size][enough], articles[:size][enough]
    kept = _most_frequent(articles, MOST_COLUMNS)
    return Vocabulary(keys[kept], articles[kept], archive_size)


def _most_frequent(articles: Array, most: int) -> Array:
    return np.argsort(-articles, kind="stable")[:most]


@kernel
def _tally(slots: Array, keys: Array, totals: Array, size: int, new_keys: Array, amounts: Array) -> int:
    for at in range(len(new_keys)):
        position, size = claim(slots, keys, 0, size, new_keys[at])
        totals[position] += amounts[at]
    return size


@step
def weigh(counts: Counts, weigher: Weigher) -> Rows:
    """Scaled tf-idf of the known features."""
    starts = np.empty(len(counts.starts) // BLOCKS + 1, np.int64)
    columns, values = np.empty(len(counts.keys), np.int32), np.empty(len(counts.keys), np.float32)
    weights = np.empty(len(counts.keys), np.float32)
    end = _weigh(
        counts, find_all(weigher.table, counts.keys), weigher.unknown_idf, weights, Rows(starts, columns, values)
    )
    return Rows(starts, columns[:end], values[:end])


@loop
def _weigh(counts: Counts, found: Array, unknown_idf: int, weights: Array, rows: Rows) -> int:
    for at in range(len(found)):
        count = counts.counts[at]
        # About 1 + log(count) above 1, by square roots, which run on many counts at once.
        frequency = min(count, np.float32(8) * np.sqrt(np.sqrt(np.sqrt(max(count, np.float32(1))))) - np.float32(7))
        weights[at] = frequency * np.float32(np.int32(unknown_idf if found[at] < 0 else found[at] >> COLUMN_BITS))
    starts, columns, values = rows
    starts[0] = end = np.uint64(0)
    for block in range(len(counts.starts) - 1):
        begin, squares = end, np.float32(BLOCK_DAMPING[block % BLOCKS] * _IDF_STEPS**2 + 1e-6)
        for at in range(np.uint64(counts.starts[block]), np.uint64(counts.starts[block + 1])):
            feature, weight = found[at], weights[at]
            columns[end], values[end] = feature & MOST_COLUMNS - 1, weight
            end, squares = end + np.uint64(feature >= 0), squares + weight * weight
        scale = np.float32(BLOCK_LENGTHS[block % BLOCKS]) / np.sqrt(squares)
        for at in range(begin, end):
            values[at] *= scale
        starts[block // BLOCKS + 1] = end
    return int(np.int64(end))
