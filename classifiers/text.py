"""The tokeniser: articles in, arrays of hashed words out.

Case, accents, the kind of white space and the Unicode normal form do not change a word's hash. In scripts written
without spaces each character is a word, so that bigrams stand in for longer ones.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from classifiers.alphabet import APOSTROPHE, DIGIT, INVISIBLE, LOWER, PERIOD, SOLO, SPACE, TABLE_SIZE, UPPER, alphabet
from classifiers.compiled import Array, inline, kernel, loop
from classifiers.keytable import mix
from classifiers.memory import REACH, between, eight_bytes, leading_run

POSSESSIVE = INVISIBLE
"""In a token's flags: the word before it ended in 's, which is not itself a token."""
GAP = LOWER - 1 | POSSESSIVE
"""The flags that describe what precedes a token. The rest are the kinds of its own characters."""
ROOT_LETTERS = 5
CHUNK_CHARACTERS = 1_000_000
"""Articles are tokenised about this much at a time, which bounds memory and makes each call worth its cost."""

_SEED = np.uint64(0xCBF29CE484222325)
_LOWER_CASE, _ONES = np.uint64(0x2020202020202020), np.uint64(2**64 - 1)
_E, _I, _S, _U, _Y = b"eisuy"
_PACKED, _LONGEST_WORD = 16, 200
"""Bytes of a word that are kept as they are, and that count at all."""
_LARGE_SCRIPTS = 0x2E80
"""From this code point on, seven bits do not tell a script's characters apart."""


class Tokens(NamedTuple):
    """Article i has its title in tokens sections[2i]:sections[2i+1], and its body from there to sections[2i+2]."""

    text: Array
    """The UTF-8 bytes of all titles and bodies, with a space after each."""
    origins: Array
    """The byte at which each title and body begins, and last where the padding does."""
    sections: Array
    word: Array
    stem: Array
    """The hash of the word without a plural ending. All numbers have one stem."""
    root: Array
    """The hash of the stem's first letters."""
    flags: Array
    start: Array
    end: Array


def tokenise(titles: Sequence[str], bodies: Sequence[str]) -> Tokens:
    parts = [part.encode(errors="replace") for part in chain.from_iterable(zip(titles, bodies, strict=True))]
    text = np.frombuffer(b" ".join([*parts, b" " * 2 * REACH]), np.uint8)
    origins = np.fromiter(accumulate(map(len, parts), initial=0), np.int64) + np.arange(len(parts) + 1)
    kinds = np.uint64, np.uint64, np.uint64, np.uint16, np.int32, np.int32
    room = Tokens(text, origins, np.zeros_like(origins), *(np.empty(len(text) * 2 // 3, kind) for kind in kinds))
    count = _scan(room, *alphabet(), np.zeros(REACH, np.uint8))
    _hash(room.word[:count], room.stem, room.root, room.flags)
    return Tokens(*room[:3], *(part[:count] for part in room[3:]))


def chunks(titles: Sequence[str], bodies: Sequence[str]) -> Iterator[tuple[int, Tokens]]:
    """The articles' tokens a chunk at a time, each with the index of its first article."""
    first = size = 0
    for last, (title, body) in enumerate(zip(titles, bodies, strict=True), 1):
        size += len(title) + len(body) + 50
        if size >= CHUNK_CHARACTERS or last == len(titles):
            yield first, tokenise(titles[first:last], bodies[first:last])
            first, size = last, 0


def surfaces(tokens: Tokens, first: Array, end: Array) -> list[str]:
    """Each span of tokens first:end as it was written, with single spaces."""
    text, spans = tokens.text.data, zip(tokens.start[first].tolist(), tokens.end[end - 1].tolist(), strict=True)
    return [" ".join(str(text[start:stop], "utf-8").split()) for start, stop in spans]


def word_hashes(words: Sequence[str]) -> Array:
    """The hash of each word. Every one must be a single token."""
    return tokenise([" ".join(words)], [""]).word


def fingerprints(titles: Sequence[str], bodies: Sequence[str]) -> Array:
    """A signed 64-bit value an article, equal for copies whatever their headline, case, spacing and punctuation."""
    parts = [fingerprint(tokens) for _, tokens in chunks(titles, bodies)]
    return np.concatenate([np.empty(0, np.int64), *parts])


@kernel
def fingerprint(tokens: Tokens) -> Array:
    """Publishers rewrite headlines, so a title counts only where the body is too short to tell stories apart."""
    prints = np.empty(len(tokens.sections) // 2, np.uint64)
    for article in range(len(prints)):
        title, body, end = tokens.sections[2 * article : 2 * article + 3]
        key = _SEED
        for word in tokens.word[body if end - body >= 30 else title : end]:
            key = (key << np.uint64(7) | key >> np.uint64(57)) * np.uint64(5) + word
        prints[article] = mix(_SEED, key)
    return prints.view(np.int64)


@inline
def _decode(text: Array, at: int) -> tuple[int, int]:
    """The code point at a byte of valid UTF-8, and where the next begins."""
    code = int(np.int64(text[np.uint64(at)]))
    if code < 0x80:
        return code, at + 1
    width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> width
    for offset in range(1, width):
        code = code << 6 | text[at + offset] & 0x3F
    return code, at + width


@inline
def _word_end(text: Array, at: int, kinds: Array) -> tuple[int, int]:
    """Of a word in any script, and the kinds of its characters."""
    shape = 0
    while True:
        code, after = _decode(text, at)
        kind = kinds[min(code, TABLE_SIZE - 1)]
        if kind == SOLO and not shape:
            return after, SOLO
        if not kind & (LOWER | UPPER | DIGIT | INVISIBLE):
            return at, shape
        at, shape = after, shape | kind & ~INVISIBLE


@inline
def _fold(text: Array, at: int, end: int, folded: Array, letters: Array) -> int:
    """Writes a word's plain form to `letters`, a byte a letter, and gives its length. A long word's end is hashed."""
    length, end = 0, min(end, at + _LONGEST_WORD)
    while at < end:
        code, at = _decode(text, at)
        rest = np.int64(folded[code]) if code < TABLE_SIZE else np.int64(code)
        while rest and code != ord("."):
            part, rest = rest & 0x1FFFFF, rest >> 21
            for shift in range(0, 21 if part >= _LARGE_SCRIPTS else 7, 7):
                byte = part if part < 128 else 128 | (part >> shift) + (part >> shift + 7)
                if length < _PACKED:
                    letters[length] = byte
                else:
                    letters[8 + length % 8] = letters[8 + length % 8] * 31 + byte
                length += 1
    return min(length, _PACKED)


@loop
def _scan(tokens: Tokens, kinds: Array, folded: Array, letters: Array) -> int:
    """Finds the tokens, and counts them. In place of the hashes it leaves what `_hash` makes them from.

    One space follows each section of the text, so no word runs past it.
    """
    text, origins, sections, front, back, ending, flags, start, end = tokens
    count = np.uint64(0)
    for section in range(len(origins) - 1):
        at, stop, gap, in_initials = origins[section], origins[section + 1], 0, False
        while at < stop:
            lower, upper, digits = between(text, at, 97, 122), between(text, at, 65, 90), between(text, at, 48, 57)
            begin, length = at, leading_run(lower | upper | digits)
            if length == 0:
                code, after = _decode(text, at)
                kind = kinds[np.uint64(min(code, TABLE_SIZE - 1))]
                if kind < LOWER or kind == INVISIBLE:
                    at, gap = after, gap | (kind & ~INVISIBLE)
                    blanks = leading_run(between(text, at, 0, 32))
                    at, gap = min(at + blanks, stop), gap | SPACE * (blanks > 0)
                    continue
            own, at = (1 << length) - 1, at + length
            shape = LOWER * (lower & own != 0) | UPPER * (upper & own != 0) | DIGIT * (digits & own != 0)
            plain = length <= _PACKED and text[np.uint64(at)] < 128
            if not plain:
                at, shape = _word_end(text, begin, kinds)
            single = at - begin == 1 and shape != DIGIT
            if single and gap & ~PERIOD == APOSTROPHE and text[begin] | 32 == ord("s"):
                gap = POSSESSIVE
                continue
            if single and in_initials and gap == PERIOD:  # "U.S." is "US"
                count -= np.uint64(1)
                gap, begin, plain = int(np.int64(flags[count])), int(np.int64(start[count])), False
            if plain:
                packed = _pack(text, begin, length, _LOWER_CASE)
            else:
                packed = _pack(letters, 0, _fold(text, begin, at, folded, letters), np.uint64(0))
            front[count], back[count], ending[count] = packed
            flags[count], start[count], end[count] = gap | shape, begin, at
            spaced = text[np.uint64(at)] <= 32
            count, in_initials, at, gap = count + np.uint64(1), single, at + spaced, SPACE * spaced
        sections[section + 1] = count
    return int(count)


@inline
def _pack(letters: Array, begin: int, length: int, case: np.uint64) -> tuple[np.uint64, np.uint64, np.uint64]:
    """A word's first and second eight bytes, and its last three above its length."""
    ending = (eight_bytes(letters, begin + max(length - 3, 0)) | case) << np.uint64(8) | np.uint64(length)
    return eight_bytes(letters, begin) | case, eight_bytes(letters, begin + 8) | case, ending


@inline
def _key(front: np.uint64, back: np.uint64, length: int, mark: int) -> np.uint64:
    """The hash of a word's first bytes."""
    front &= _ONES >> np.uint64(64 - 8 * min(max(length, 1), 8))
    back &= (_ONES >> np.uint64(128 - 8 * max(length, 9))) * np.uint64(length > 8)
    return mix(mix(_SEED + np.uint64(mark), front), back)


@loop
def _hash(word: Array, stem: Array, root: Array, flags: Array) -> None:
    """It has no branches, so that it runs on several tokens at once."""
    for at in range(len(word)):
        front, back, ending = word[at], stem[at], int(np.int64(root[at]))
        length, third, second, last = ending & 255, ending >> 8 & 255, ending >> 16 & 255, ending >> 24 & 255
        plural = (length > 3) & (last == _S) & (second != _S) & (second != _U) & (second != _I)
        ies = plural & (length > 4) & (second == _E) & (third == _I)
        y = (length > 2) & ((last == _Y) | plural & (second == _Y))
        kept = length - plural - 2 * ies - y  # "city" and "cities" are both "cit" with a mark
        whole, head = _key(front, back, kept, ies | y), _key(front, back, ROOT_LETTERS, 0)
        number = flags[at] & (LOWER | UPPER | SOLO) == 0
        word[at], stem[at] = _key(front, back, length, 0), _SEED if number else whole
        root[at] = _SEED if number else head if kept + (ies | y) > ROOT_LETTERS else whole
