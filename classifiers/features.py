"""The featuriser, shared by training and serving: tokens and names in, tf-idf rows out.

A feature is a 64-bit key whose lowest two bits give its block. Each block is scaled to a fixed length.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, Real, inline, kernel, loop, step
from classifiers.keytable import build_table, claim, find_all, mix, scratch
from classifiers.memory import choose
from classifiers.names.matcher import UNKNOWN, Mentions
from classifiers.rows import COLUMN_BITS, MOST_COLUMNS, Rows
from classifiers.text import Tokens

BLOCKS = 4
WORD, BIGRAM, LEAD, NAME = range(BLOCKS)
BLOCK_NAMES = "word", "phrase", "word", "name"
BLOCK_LENGTHS = np.array([0.78, 0.45, 0.45, 0.5])
BLOCK_DAMPING = np.array([0.0, 0.0, 0.0, 100.0])
"""Added to a block's squared length before scaling, so that one stray name does not fill its block."""
LEAST_ARTICLES = np.array([1, 2, 1, 1])
LEAD_WORDS = 35
HALF_WEIGHT_WORDS = 200
"""News puts what matters first: a word this far into the body counts half, and one in the title double."""
_MOST_COUNTED = 12_000_000
_IDF_STEPS = 256


class Counts(NamedTuple):
    """Each block of each article in turn has the distinct keys[starts[i]:starts[i+1]], with their weighted counts."""

    starts: Array
    keys: Array
    counts: Array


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


@step
def count_features(tokens: Tokens, mentions: Mentions) -> Counts:
    most, starts = 4 * len(tokens.stem) + len(mentions.key) + 1, np.empty(len(tokens.sections) * 2 - 1, np.int64)
    keys, counts = np.empty(most, np.uint64), np.empty(most, np.float32)
    end = _count(tokens, mentions, scratch(2 * _longest_article(tokens.sections)), Counts(starts, keys, counts))
    return Counts(starts, keys[:end], counts[:end])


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
def prominence(place: int, half_weight: int) -> np.float32:
    """The weight of a word that stands `place` words into the body, or before it."""
    return np.float32(half_weight) / np.float32(choose(place < 0, half_weight // 2, half_weight + place))


@inline
def _note(slots: Array, keys: Array, counts: Array, begin: int, end: int, key: np.uint64, weight: Real) -> int:
    counts[np.uint64(end)] = 0
    position, end = claim(slots, keys, begin, end, key)
    counts[np.uint64(position)] += np.float32(weight)
    return end


@loop
def _longest_article(sections: Array) -> int:
    longest = 0
    for title in range(0, len(sections) - 1, 2):
        longest = max(longest, sections[title + 2] - sections[title])
    return longest


@loop
def _count(tokens: Tokens, mentions: Mentions, slots: Array, found: Counts) -> int:
    stem, root, sections = tokens.stem, tokens.root, tokens.sections
    starts, keys, counts = found
    starts[0] = end = 0
    for article in range(len(sections) // 2):
        title, body, stop = sections[2 * article], sections[2 * article + 1], sections[2 * article + 2]
        begin = end
        for at in range(np.uint64(title), np.uint64(stop)):
            weight = prominence(np.int64(at) - body, HALF_WEIGHT_WORDS)
            end = _note(slots, keys, counts, begin, end, feature_key(stem[at], WORD), weight)
            end = _note(
                slots, keys, counts, begin, end, feature_key(root[at], WORD), weight * np.float32(root[at] != stem[at])
            )
        starts[BLOCKS * article + BIGRAM] = begin = end
        for at in range(np.uint64(title + 1), np.uint64(stop)):
            if np.int64(at) != body:
                weight = prominence(np.int64(at) - body, HALF_WEIGHT_WORDS)
                end = _note(slots, keys, counts, begin, end, bigram_key(stem[at - np.uint64(1)], stem[at]), weight)
        starts[BLOCKS * article + LEAD] = begin = end
        for at in range(np.uint64(title), np.uint64(min(body + LEAD_WORDS, stop))):
            end = _note(slots, keys, counts, begin, end, lead_key(stem[at]), 1.0)
        starts[BLOCKS * article + NAME] = begin = end
        for mention in range(mentions.starts[article], mentions.starts[article + 1]):
            if mentions.entity[mention] != UNKNOWN:
                weight = prominence(mentions.first[mention] - body, HALF_WEIGHT_WORDS)
                end = _note(slots, keys, counts, begin, end, feature_key(mentions.key[mention], NAME), weight)
        starts[BLOCKS * article + BLOCKS] = end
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
