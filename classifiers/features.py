"""The featuriser, shared by training and serving: tokens and names in, counts of features out.

A feature is a 64-bit key whose lowest two bits give its block.
"""

from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, Real, inline, kernel, loop, step
from classifiers.keytable import claim, mix, scratch
from classifiers.names.matcher import UNKNOWN, Mentions
from classifiers.text import Tokens

BLOCKS = 4
WORD, BIGRAM, LEAD, NAME = range(BLOCKS)
BLOCK_NAMES = "word", "phrase", "word", "name"
LEAD_WORDS = 35
HALF_WEIGHT_WORDS = 200
"""News puts what matters first: a word this far into the body counts half, and one in the title double."""


class Counts(NamedTuple):
    """Each block of each article in turn has the distinct keys[starts[i]:starts[i+1]], with their weighted counts."""

    starts: Array
    keys: Array
    counts: Array


@step
def count_features(tokens: Tokens, mentions: Mentions) -> Counts:
    most, starts = 4 * len(tokens.stem) + len(mentions.key) + 1, np.empty(len(tokens.sections) * 2 - 1, np.int64)
    keys, counts = np.empty(most, np.uint64), np.empty(most, np.float32)
    longest = _longest_article(tokens.sections)
    weights, longer = np.empty(longest, np.float32), np.empty(longest + 1, np.uint32)
    end = _count(tokens, mentions, scratch(2 * longest), weights, longer, Counts(starts, keys, counts))
    return Counts(starts, keys[:end], counts[:end])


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
    return np.float32(2) if place < 0 else np.float32(half_weight) / np.float32(np.int32(half_weight + place))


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
def _count(tokens: Tokens, mentions: Mentions, slots: Array, weights: Array, longer: Array, found: Counts) -> int:
    """`weights` and `longer` have room for an article's words, the second to list those that go on after their root."""
    starts, keys, counts = found
    starts[0] = end = 0
    for article in range(len(tokens.sections) // 2):
        title, body, stop = tokens.sections[2 * article : 2 * article + 3]
        stem, root, listed = tokens.stem[title:stop], tokens.root[title:stop], np.uint64(0)
        for at in range(len(stem)):
            weights[at] = prominence(title + at - body, HALF_WEIGHT_WORDS)
        begin = end
        for at in range(len(stem)):
            end = _note(slots, keys, counts, begin, end, feature_key(stem[at], WORD), weights[at])
            longer[listed], listed = at, listed + np.uint64(root[at] != stem[at])
        for at in longer[:listed]:
            end = _note(slots, keys, counts, begin, end, feature_key(root[at], WORD), weights[at])
        starts[BLOCKS * article + BIGRAM] = begin = end
        for at in range(len(stem) - 1):
            if title + at + 1 != body:
                end = _note(slots, keys, counts, begin, end, bigram_key(stem[at], stem[at + 1]), weights[at + 1])
        starts[BLOCKS * article + LEAD] = begin = end
        for at in range(min(body - title + LEAD_WORDS, len(stem))):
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
