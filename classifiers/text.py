"""The tokeniser: articles in, arrays of hashed words out.

Case, accents, the kind of white space and the Unicode normal form do not change a word's hash. In scripts written
without spaces each character is a word, so that bigrams stand in for longer ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifiers.alphabet import (
    APOSTROPHE,
    DIGIT,
    INVISIBLE,
    LOWER,
    PERIOD,
    SOLO,
    TABLE_SIZE,
    UPPER,
    Alphabet,
    alphabet,
)
from classifiers.compiled import Array, Int, inline, loop, step
from classifiers.encoding import Text, chunks, encode, passages
from classifiers.hashing import SEED, hash_words, pack_word
from classifiers.keytable import mix
from classifiers.memory import REACH, between, bit_count, choose, leading_run

POSSESSIVE = INVISIBLE
"""In a token's flags: the word before it ended in 's, which is not itself a token."""
GAP = LOWER - 1 | POSSESSIVE
"""The flags that describe what precedes a token. The rest are the kinds of its own characters."""

_PACKED, _LONGEST_WORD = 16, 200
"""Bytes of a word that are kept as they are, and that count at all."""
_LARGE_SCRIPTS = 0x2E80
"""From this code point on, seven bits do not tell a script's characters apart."""


class Tokens(NamedTuple):
    """Article i has its title in tokens sections[2i]:sections[2i+1], and its body from there to sections[2i+2]."""

    text: Array
    origins: Array
    """These two are the `Text`."""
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
    return tokens_of(encode(titles, bodies), alphabet())


@step
def tokens_of(text: Text, characters: Alphabet) -> Tokens:
    most = (text.origins[-1] - text.origins[0]) * 2 // 3 + 2 * REACH
    word, stem, root = np.empty(most, np.uint64), np.empty(most, np.uint64), np.empty(most, np.uint64)
    flags, start, end = np.empty(most, np.uint16), np.empty(most, np.int32), np.empty(most, np.int32)
    sections = np.empty(len(text.origins), np.int64)
    room = Tokens(text.bytes, text.origins, sections, word, stem, root, flags, start, end)
    size = _scan(room, characters, np.empty(2 * most, np.uint32), np.empty(REACH, np.uint8))
    word, stem, root, flags, start, end = word[:size], stem[:size], root[:size], flags[:size], start[:size], end[:size]
    hash_words(word, stem, root, flags)
    return Tokens(text.bytes, text.origins, sections, word, stem, root, flags, start, end)


def surfaces(tokens: Tokens, first: Array, end: Array) -> list[str]:
    """Each span of tokens first:end as it was written, with single spaces."""
    return passages(tokens.text, tokens.start[first], tokens.end[end - 1])


def word_hashes(words: Sequence[str]) -> Array:
    """The hash of each word. Every one must be a single token."""
    return tokenise([" ".join(words)], [""]).word


def fingerprints(titles: Sequence[str], bodies: Sequence[str]) -> Array:
    """A signed 64-bit value an article, equal for copies whatever their headline, case, spacing and punctuation."""
    prints = np.empty(len(titles), np.int64)
    for place, text in chunks(titles, bodies):
        fingerprint(tokens_of(text, alphabet()), prints[place])
    return prints


@loop
def fingerprint(tokens: Tokens, prints: Array) -> None:
    """Publishers rewrite headlines, so a title counts only where the body is too short to tell stories apart."""
    for article in range(len(prints)):
        title, body, end = tokens.sections[2 * article : 2 * article + 3]
        key = SEED
        for at in range(np.uint64(body if end - body >= 30 else title), np.uint64(end)):
            key = (key << np.uint64(7) | key >> np.uint64(57)) * np.uint64(5) + tokens.word[at]
        prints[article] = mix(SEED, key)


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


@inline
def _find_stretches(text: Array, first: int, stop: int, edges: Array) -> None:
    """Where each stretch of bytes begins and ends that is not ASCII's space or punctuation. Nearly all are one word.

    With these known, the work on a word need not wait for the end of the one before.
    """
    count, before = 0, 0
    for at in range(first, stop, REACH):
        inside = between(text, at, 97, 122) | between(text, at, 65, 90) | between(text, at, 48, 57)
        inside |= between(text, at, 128, 255)
        changes, before = (inside ^ (inside << 1 | before)) & (1 << REACH) - 1, inside >> REACH - 1
        to, count = np.uint64(count), count + bit_count(changes)
        while changes:
            for _ in range(14):  # a fixed number, which is nearly always enough, is never mispredicted
                edges[to], to, changes = at + leading_run(~changes), to + np.uint64(1), changes & changes - 1
    edges[count] = stop


@inline
def _gap(text: Array, at: np.uint64, end: np.uint64, kinds: Array) -> int:
    """The kinds of some ASCII characters, which are seldom more than two."""
    if end - at - np.uint64(1) < np.uint64(2):
        return int(np.int64(kinds[text[at]] | kinds[text[end - np.uint64(1)]]))
    gap = 0
    while at < end:
        gap, at = gap | kinds[text[at]], at + np.uint64(max(leading_run(between(text, at, 32, 32)), 1))
    return gap


@loop
def _scan(tokens: Tokens, characters: Alphabet, edges: Array, letters: Array) -> int:
    """Finds the tokens, and counts them. In place of the hashes it leaves what `hash_words` makes them from.

    One space follows each section of the text, so no word runs past it.
    """
    text, origins, sections = tokens.text, tokens.origins, tokens.sections
    _find_stretches(text, origins[0], origins[-1], edges)
    count = edge = np.uint64(0)
    sections[0] = 0
    for section in range(len(origins) - 1):
        end, stop, gap, initial = np.uint64(origins[section]), np.uint64(origins[section + 1]), 0, -1
        while edges[edge] < stop:
            begin = np.uint64(edges[edge])
            gap |= _gap(text, end, begin, characters.kinds)
            end, edge = np.uint64(edges[edge + np.uint64(1)]), edge + np.uint64(2)
            length = np.int64(end - begin)
            plain = min(leading_run(between(text, begin, 0, 127)), _PACKED)
            # A lone letter after these may be a possessive or an initial.
            if choose(length == 1, gap & (APOSTROPHE | PERIOD), 0) | (length > plain):
                stretch = np.int64(begin), np.int64(end)
                count, gap, initial = _scan_stretch(tokens, characters, letters, stretch, count, gap, initial)
            else:
                _record(tokens, count, pack_word(text, np.int64(begin), length), gap, np.int64(begin), np.int64(end))
                initial = choose((length == 1) & (text[begin] > ord("9")), count, -1)
                count, gap = count + np.uint64(1), 0
        sections[section + 1] = count
    return int(np.int64(count))


@inline
def _scan_stretch(
    tokens: Tokens, characters: Alphabet, letters: Array, stretch: tuple, count: np.uint64, gap: int, initial: int
) -> tuple[np.uint64, int, int]:
    """Any stretch but a plain word. `initial` is the last token where that is an initial, or several, and else -1."""
    text, (kinds, folded), (at, end) = tokens.text, characters, stretch
    while at < end:
        begin, (code, at) = at, _decode(text, at)
        kind = kinds[np.uint64(min(code, TABLE_SIZE - 1))]
        if kind < LOWER or kind == INVISIBLE:
            gap |= kind & ~INVISIBLE
            continue
        at, shape = _word_end(text, begin, kinds)
        single = at - begin == 1 and shape != DIGIT
        if single and gap & ~PERIOD == APOSTROPHE and text[begin] | 32 == ord("s"):
            gap = POSSESSIVE
            continue
        if single and initial >= 0 and gap == PERIOD:  # "U.S." is "US"
            count = np.uint64(initial)
            gap, begin = int(np.int64(tokens.flags[count])), int(np.int64(tokens.start[count]))
            shape |= LOWER if text[begin] >= ord("a") else UPPER
        _record(tokens, count, pack_word(letters, 0, _fold(text, begin, at, folded, letters)), gap | shape, begin, at)
        count, gap, initial = count + np.uint64(1), 0, int(np.int64(count)) if single else -1
    return count, gap, initial


@inline
def _record(tokens: Tokens, at: np.uint64, packed: tuple, flags: int, start: Int, end: Int) -> None:
    tokens.word[at], tokens.stem[at], tokens.root[at] = packed
    tokens.flags[at], tokens.start[at], tokens.end[at] = flags, start, end
