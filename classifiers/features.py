"""The featuriser, shared by training and serving: tokens and names in, tf-idf rows out.

A feature is a 64-bit key whose lowest two bits give its block. Each block is scaled to a fixed length.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, inline, kernel, loop
from classifiers.keytable import build_table, claim, find_all, mix, scratch
from classifiers.lanes import WIDTH, load, spread, store
from classifiers.memory import AHEAD, prefetch
from classifiers.names.matcher import UNKNOWN, Mentions
from classifiers.rows import MOST_COLUMNS, Rows
from classifiers.text import Tokens

WORD, BIGRAM, LEAD, NAME = range(4)
BLOCK_NAMES = "word", "phrase", "word", "name"
BLOCK_LENGTHS = np.array([0.78, 0.45, 0.45, 0.5])
BLOCK_DAMPING = np.array([0.0, 0.0, 0.0, 100.0])
"""Added to a block's squared length before scaling, so that one stray name does not fill its block."""
LEAST_ARTICLES = np.array([1, 2, 1, 1])
LEAD_WORDS = 35
HALF_WEIGHT_WORDS = 200.0
"""News puts what matters first: a word this far into the body counts half, and one in the title double."""
_MOST_COUNTED = 12_000_000
_BLOCKS = np.eye(4, WIDTH, dtype=np.float32)


class Counts(NamedTuple):
    """Article i has the distinct features keys[starts[i]:starts[i+1]], each with its weighted count."""

    starts: Array
    keys: Array
    counts: Array


@dataclass(frozen=True)
class Vocabulary:
    """The known features, the most frequent first."""

    keys: Array
    articles: Array
    """How many articles of the archive have each."""
    archive_size: int

    @cached_property
    def table(self) -> Array:
        return build_table(self.keys)

    @cached_property
    def _idf(self) -> Array:
        """Last is that of an unknown feature, which counts toward its block's length."""
        return (1 + np.log((1 + self.archive_size) / (1 + np.append(self.articles, 1)))).astype(np.float32)

    def weigh(self, counts: Counts) -> Rows:
        rows = Rows(np.zeros_like(counts.starts), find_all(self.table, counts.keys), sublinear(counts.counts))
        _weigh(counts, rows, self._idf, _BLOCKS, BLOCK_LENGTHS, BLOCK_DAMPING, np.empty((1, WIDTH), np.float32))
        return Rows(rows.starts, rows.columns[: rows.starts[-1]], rows.values[: rows.starts[-1]])


def count_features(tokens: Tokens, mentions: Mentions) -> Counts:
    most, lengths = 4 * len(tokens.stem) + len(mentions.key) + 1, np.diff(tokens.sections[::2])
    counts = Counts(np.zeros(len(lengths) + 1, np.int64), np.empty(most, np.uint64), np.empty(most, np.float32))
    end = _count(tokens, mentions, HALF_WEIGHT_WORDS, LEAD_WORDS, scratch(3 * lengths.max()), counts)
    return Counts(counts.starts, counts.keys[:end], counts.counts[:end])


@kernel
def sublinear(counts: Array) -> Array:
    """About 1 + log(count) above 1, by square roots, which run on many counts at once."""
    values = np.empty_like(counts)
    for at in range(len(counts)):
        values[at] = min(
            counts[at], np.float32(8) * np.sqrt(np.sqrt(np.sqrt(max(counts[at], np.float32(1))))) - np.float32(7)
        )
    return values


def learn_vocabulary(batches: Iterable[Counts]) -> Vocabulary:
    keys, articles, slots = np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.int32)
    size = archive_size = 0
    for counts in batches:
        archive_size += len(counts.starts) - 1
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
        position = claim(slots, keys, 0, size, new_keys[at])
        totals[position] += amounts[at]
        size += position == size
    return size


@inline
def feature_key(key: np.uint64, block: int) -> np.uint64:
    return key << np.uint64(2) | np.uint64(block)


@inline
def bigram_key(left: np.uint64, right: np.uint64) -> np.uint64:
    return feature_key(mix(left, right), BIGRAM)


@inline
def lead_key(stem: np.uint64) -> np.uint64:
    return feature_key(~stem, LEAD)


@inline
def prominence(place: int, half_weight: float) -> float:
    """The weight of a word that stands `place` words into the body, or before it."""
    return 2.0 if place < 0 else half_weight / (half_weight + place)


@inline
def _note(slots: Array, keys: Array, counts: Array, begin: int, end: int, key: np.uint64, weight: float) -> int:
    counts[np.uint64(end)] = 0
    position = claim(slots, keys, begin, end, key)
    counts[np.uint64(position)] += weight
    return end + (position == end)


@loop
def _count(tokens: Tokens, mentions: Mentions, half_weight: float, lead_words: int, slots: Array, found: Counts) -> int:
    stem, root, sections = tokens.stem, tokens.root, tokens.sections
    starts, keys, counts = found
    end = 0
    for article in range(len(starts) - 1):
        begin, title, body, stop = end, sections[2 * article], sections[2 * article + 1], sections[2 * article + 2]
        for signed in range(title, stop):
            at, weight = np.uint64(signed), prominence(signed - body, half_weight)
            end = _note(slots, keys, counts, begin, end, feature_key(stem[at], WORD), weight)
            end = _note(slots, keys, counts, begin, end, feature_key(root[at], WORD), weight * (root[at] != stem[at]))
            if signed != title and signed != body:
                end = _note(slots, keys, counts, begin, end, bigram_key(stem[at - np.uint64(1)], stem[at]), weight)
            if signed < body + lead_words:
                end = _note(slots, keys, counts, begin, end, lead_key(stem[at]), 1.0)
        for mention in range(mentions.starts[article], mentions.starts[article + 1]):
            if mentions.entity[mention] != UNKNOWN:
                weight = prominence(mentions.first[mention] - body, half_weight)
                end = _note(slots, keys, counts, begin, end, feature_key(mentions.key[mention], NAME), weight)
        starts[article + 1] = end
    return end


@kernel
def locate_features(tokens: Tokens, mentions: Mentions) -> tuple[Array, Array, Array]:
    """Every key that one article can have, in order, with the tokens first:end that would give it."""
    places: list[tuple[np.uint64, int, int]] = []
    for at, stem in enumerate(tokens.stem):
        for key in (feature_key(stem, WORD), feature_key(tokens.root[at], WORD), lead_key(stem)):
            places.append((key, at, at + 1))
        if at > 0:
            places.append((bigram_key(tokens.stem[at - 1], stem), at - 1, at + 1))
    for at, key in enumerate(mentions.key):
        places.append((feature_key(key, NAME), int(np.int64(mentions.first[at])), int(np.int64(mentions.end[at]))))
    return (
        np.array([each[0] for each in places]),
        np.array([each[1] for each in places]),
        np.array([each[2] for each in places]),
    )


@loop
def _weigh(counts: Counts, rows: Rows, idf: Array, blocks: Array, lengths: Array, damping: Array, scale: Array) -> None:
    """Turns columns and term frequencies into scaled tf-idf, in place, and drops the unknown features."""
    starts, columns, values = rows
    end = np.uint64(0)
    for article in range(len(starts) - 1):
        first, stop = np.uint64(counts.starts[article]), np.uint64(counts.starts[article + 1])
        squares = spread(1e-12)
        for at in range(first, stop):
            prefetch(idf, columns[min(at + np.uint64(AHEAD), np.uint64(len(columns) - 1))])
            values[at] *= idf[columns[at]]
            squares = squares + spread(values[at] * values[at]) * load(blocks, counts.keys[at] & np.uint64(3))
        store(scale, 0, squares)
        for block in range(4):
            scale[0, block] = lengths[block] / np.sqrt(scale[0, block] + damping[block])
        for at in range(first, stop):
            column = columns[at]
            columns[end], values[end] = column, values[at] * scale[0, counts.keys[at] & np.uint64(3)]
            end += np.uint64(column >= 0)
        starts[article + 1] = end
