"""What each Unicode character means to the tokeniser, as two tables indexed by code point."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array

# Punctuation. A token's flags hold the kinds that stand between it and the token before.
SPACE, PERIOD, COMMA, HYPHEN, AMPERSAND, APOSTROPHE, OPEN, CLOSE, COLON, BREAK = (1 << bit for bit in range(10))
# Parts of words.
LOWER, UPPER, DIGIT, SOLO, INVISIBLE = (1 << bit for bit in range(10, 15))

TABLE_SIZE = 0x20001
"""The last entry stands for all later code points, which are nearly all ideographs."""

_PUNCTUATION = {
    PERIOD: ".",
    COMMA: ",",
    HYPHEN: "-‐‑",
    AMPERSAND: "&＆",
    APOSTROPHE: "'’ʼ`´",
    OPEN: "(<[",
    CLOSE: ")>]",
    COLON: ":",
    INVISIBLE: "®™℠\u3099\u309a",
}
_IDEOGRAPHS = range(0x3400, 0xA000)
_UNSPACED = (range(0x0E00, 0x0F00), range(0x3040, 0xA000))
_DESCRIBED = (range(0x3400), range(0xA000, 0xD800), range(0xF900, 0x10000), range(0x1D400, 0x1D800))
_WITHOUT_ACCENTS = dict.fromkeys([*range(0x300, 0x370), 0x3099, 0x309A]) | str.maketrans("øłđı", "oldi")


class Alphabet(NamedTuple):
    kinds: Array
    folded: Array
    """Each character's plain form: up to three code points of 21 bits, the first lowest."""


@cache
def alphabet() -> Alphabet:
    kinds = np.full(TABLE_SIZE, BREAK, np.uint16)
    folded = np.arange(TABLE_SIZE, dtype=np.uint64)
    kinds[_IDEOGRAPHS.start : _IDEOGRAPHS.stop] = kinds[-1] = SOLO
    for codes in _DESCRIBED:
        described = [_describe(chr(code)) for code in codes]
        kinds[codes.start : codes.stop], folded[codes.start : codes.stop] = zip(*described, strict=True)
    for kind, characters in _PUNCTUATION.items():
        kinds[[ord(character) for character in characters]] = kind
    return Alphabet(kinds, folded)


def _describe(character: str) -> tuple[int, int]:
    category = unicodedata.category(character)
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return (SPACE if character == "\u200b" else INVISIBLE), 0
    if category[0] not in "LM" and category != "Nd":
        return (SPACE if character.isspace() or category == "Cc" else BREAK), 0
    plain = unicodedata.normalize("NFKD", character).casefold().translate(_WITHOUT_ACCENTS)
    if not plain:
        return INVISIBLE, 0
    first, packed = ord(plain[0]), 0
    for part in plain[2::-1]:
        packed = packed << 21 | ord(part)
    if first in _UNSPACED[0] or first in _UNSPACED[1]:
        return SOLO, packed
    return (DIGIT if category == "Nd" else UPPER if category in ("Lu", "Lt") else LOWER), packed
