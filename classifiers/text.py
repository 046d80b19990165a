"""The tokeniser: articles in, arrays of hashed words out.

Case, accents, the kind of white space and the Unicode normal form do not change a word's hash. In scripts written
without spaces each character is a word, so that bigrams stand in for longer ones.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from classifiers.alphabet import APOSTROPHE, DIGIT, INVISIBLE, LOWER, PERIOD, SOLO, TABLE_SIZE, UPPER, alphabet
from classifiers.compiled import Array, inline, kernel
from classifiers.keytable import mix

POSSESSIVE = INVISIBLE
"""In a token's flags: the word before it ended in 's, which is not itself a token."""
GAP = LOWER - 1 | POSSESSIVE
"""The flags that describe what precedes a token. The rest are the kinds of its own characters."""
ROOT_LETTERS = 5
CHUNK_CHARACTERS = 100_000
"""Articles are tokenised about this much at a time, so that the arrays stay in the processor's cache."""

_SEED = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x100000001B3)
_INVERSE = np.uint64(pow(int(_PRIME), -1, 2**64))


class Tokens(NamedTuple):
    """Article i has its title in tokens sections[2i]:sections[2i+1], and its body from there to sections[2i+2]."""

    text: Array
    """The UTF-8 bytes of all titles and bodies, with a space after each."""
    origins: Array
    """The byte at which each title and body begins, and last the length of `text`."""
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
    text = np.frombuffer(b" ".join([*parts, b""]), np.uint8)
    origins = np.fromiter(accumulate(map(len, parts), initial=0), np.int64) + np.arange(len(parts) + 1)
    return Tokens(text, origins, *_scan(text, origins, *alphabet()))


def chunks(titles: Sequence[str], bodies: Sequence[str]) -> Iterator[tuple[int, Tokens]]:
    """The articles' tokens a chunk at a time, each with the index of its first article."""
    first = size = 0
    for last, (title, body) in enumerate(zip(titles, bodies, strict=True), 1):
        size += len(title) + len(body) + 50
        if size >= CHUNK_CHARACTERS or last == len(titles):
            yield first, tokenise(titles[first:last], bodies[first:last])
            first, size = last, 0


def surface(tokens: Tokens, first: int, end: int) -> str:
    """Tokens first:end as they were written, with single spaces."""
    return " ".join(tokens.text[tokens.start[first] : tokens.end[end - 1]].tobytes().decode().split())


def word_hashes(words: Sequence[str]) -> Array:
    """The hash of each word. Every one must be a single token."""
    return tokenise([" ".join(words)], [""]).word


def fingerprints(titles: Sequence[str], bodies: Sequence[str]) -> Array:
    """A signed 64-bit value an article, equal for copies whatever their headline, case, spacing and punctuation."""
    parts = [_fingerprints(tokens) for _, tokens in chunks(titles, bodies)]
    return np.concatenate([np.empty(0, np.uint64), *parts]).view(np.int64)


@kernel
def _fingerprints(tokens: Tokens) -> Array:
    """Publishers rewrite headlines, so a title counts only where the body is too short to tell stories apart."""
    prints = np.empty(len(tokens.sections) // 2, np.uint64)
    for article in range(len(prints)):
        title, body, end = tokens.sections[2 * article : 2 * article + 3]
        key = _SEED
        for word in tokens.word[body if end - body >= 30 else title : end]:
            key = mix(key, word)
        prints[article] = key
    return prints


@inline
def _decode(text: Array, at: int) -> tuple[int, int]:
    """The code point at a byte of valid UTF-8, and where the next begins."""
    code = int(np.int64(text[at]))
    if code < 0x80:
        return code, at + 1
    width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> width
    for offset in range(1, width):
        code = code << 6 | text[at + offset] & 0x3F
    return code, at + width


@inline
def _singular(text: Array, end: int, state: np.uint64, letters: int) -> tuple[np.uint64, int]:
    """The hash and length of the word that ends at a byte, less its "s" or with "y" for its "ies"."""
    if letters <= 3 or text[end - 1] | 32 != ord("s"):
        return state, letters
    before = text[end - 2] | 32
    if before == ord("s") or before == ord("u") or before == ord("i"):
        return state, letters
    state = state * _INVERSE ^ np.uint64(ord("s"))  # each step of the hash can be undone
    if letters > 4 and before == ord("e") and text[end - 3] | 32 == ord("i"):
        state = (state * _INVERSE ^ np.uint64(ord("e"))) * _INVERSE ^ np.uint64(ord("i"))
        return (state ^ np.uint64(ord("y"))) * _PRIME, letters - 2
    return state, letters - 1


@kernel
def _scan(text: Array, origins: Array, kinds: Array, folded: Array) -> tuple[Array, ...]:
    """One space follows each section of `text`, so no word runs past its section."""
    most = len(text) * 2 // 3 + 1
    word, stem, root = np.empty(most, np.uint64), np.empty(most, np.uint64), np.empty(most, np.uint64)
    flags, start, end = np.empty(most, np.uint16), np.empty(most, np.int32), np.empty(most, np.int32)
    sections = np.zeros(len(origins), np.int64)
    count = 0
    for section in range(len(origins) - 1):
        at, stop, gap = origins[section], origins[section + 1], 0
        initials, in_initials = _SEED, False
        while at < stop:
            code, after = _decode(text, at)
            kind = kinds[np.uint64(min(code, TABLE_SIZE - 1))]
            if kind < LOWER or kind == INVISIBLE:
                at, gap = after, gap | (kind & ~INVISIBLE)
                continue
            begin, state, head, letters, shape = at, _SEED, _SEED, 0, 0
            while True:
                if kind != INVISIBLE:
                    shape |= kind
                    rest = folded[np.uint64(code)] if code < TABLE_SIZE else np.uint64(code)
                    while rest:
                        state = (state ^ (rest & np.uint64(0x1FFFFF))) * _PRIME
                        letters += 1
                        head = state if letters <= ROOT_LETTERS else head
                        rest >>= np.uint64(21)
                at = after
                if kind == SOLO:
                    break
                while 97 <= text[np.uint64(at)] <= 122:  # most of English
                    state = (state ^ np.uint64(text[np.uint64(at)])) * _PRIME
                    letters += 1
                    head = state if letters <= ROOT_LETTERS else head
                    shape |= LOWER
                    at += 1
                code, after = _decode(text, at)
                kind = kinds[np.uint64(min(code, TABLE_SIZE - 1))]
                if not kind & (LOWER | UPPER | DIGIT | INVISIBLE):
                    break
            if letters == 1 and text[begin] | 32 == 115 and gap & ~PERIOD == APOSTROPHE:
                gap = POSSESSIVE
                continue
            single = at - begin == 1 and shape != DIGIT
            if single and in_initials and gap == PERIOD:  # "U.S." is "US"
                count -= 1
                head = state = (initials ^ folded[text[begin]]) * _PRIME
                gap, begin = flags[count], start[count]
            initials, in_initials = state, single
            singular, letters = _singular(text, at, state, letters) if shape != DIGIT else (_SEED, 0)
            word[count], stem[count] = mix(_SEED, state), mix(_SEED, singular)
            root[count] = mix(_SEED, head if letters > ROOT_LETTERS else singular)
            flags[count], start[count], end[count] = gap | shape, begin, at
            count, gap = count + 1, 0
        sections[section + 1] = count
    return sections, word[:count], stem[:count], root[:count], flags[:count], start[:count], end[:count]
