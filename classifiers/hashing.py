"""From a word's letters to the hashes of the word, its stem and its root."""

import numpy as np

from classifiers.alphabet import DIGIT, LOWER, SOLO, UPPER
from classifiers.compiled import Array, Int, inline, loop
from classifiers.keytable import mix
from classifiers.memory import eight_bytes

ROOT_LETTERS = 5
SEED = np.uint64(0xCBF29CE484222325)
_LOWER_CASE, _ONES = np.uint64(0x2020202020202020), np.uint64(2**64 - 1)
_E, _I, _S, _U, _Y = b"eisuy"


@inline
def pack_word(letters: Array, begin: Int, length: Int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """A word's first and second eight bytes, and its last three above its length."""
    ending = eight_bytes(letters, begin + max(length - 3, 0)) << np.uint64(8) | np.uint64(length)
    return eight_bytes(letters, begin), eight_bytes(letters, begin + 8), ending


@loop
def hash_words(word: Array, stem: Array, root: Array, flags: Array) -> None:
    """The first three hold packed words, and get the hashes. With no branches, it runs on several tokens at once."""
    for at in range(len(word)):
        as_written = flags[at] & (LOWER | UPPER | DIGIT | SOLO) == 0  # a plain word, whose case is not yet folded
        flags[at] |= _shape(word[at], stem[at], np.int64(root[at]) & 255) * as_written
        case = _LOWER_CASE * np.uint64(as_written)
        front, back, ending = word[at] | case, stem[at] | case, int(np.int64(root[at] | case << np.uint64(8)))
        length, third, second, last = ending & 255, ending >> 8 & 255, ending >> 16 & 255, ending >> 24 & 255
        plural = (length > 3) & (last == _S) & (second != _S) & (second != _U) & (second != _I)
        ies = plural & (length > 4) & (second == _E) & (third == _I)
        y = (length > 2) & ((last == _Y) | plural & (second == _Y))
        kept = length - plural - 2 * ies - y  # "city" and "cities" are both "cit" with a mark
        whole, head = _key(front, back, kept, ies | y), _key(front, back, ROOT_LETTERS, 0)
        number = flags[at] & (LOWER | UPPER | SOLO) == 0
        word[at], stem[at] = _key(front, back, length, 0), SEED if number else whole
        root[at] = SEED if number else head if kept + (ies | y) > ROOT_LETTERS else whole


@inline
def _masks(length: Int) -> tuple[np.uint64, np.uint64]:
    """For the first bytes of a packed word."""
    front = _ONES >> np.uint64(64 - 8 * min(max(length, 1), 8))
    return front, (_ONES >> np.uint64(128 - 8 * max(length, 9))) * np.uint64(length > 8)


@inline
def _shape(front: np.uint64, back: np.uint64, length: Int) -> int:
    """The kinds in a packed word of ASCII, in which one bit marks a letter, and the next lower case."""
    shape, masks = 0, _masks(length)
    for part, own in ((front, masks[0] & _LOWER_CASE), (back, masks[1] & _LOWER_CASE)):
        letters = part >> np.uint64(1) & own
        shape |= LOWER * (letters & part != 0) | UPPER * (letters & ~part != 0) | DIGIT * (letters != own)
    return shape


@inline
def _key(front: np.uint64, back: np.uint64, length: int, mark: int) -> np.uint64:
    """The hash of a word's first bytes."""
    masks = _masks(length)
    return mix(mix(SEED + np.uint64(mark), front & masks[0]), back & masks[1])
