"""Finds runs of capitalised words, the places where a name may stand, with any legal suffix or ticker after them."""

from typing import NamedTuple

import numpy as np

from classifiers.alphabet import (
    AMPERSAND,
    APOSTROPHE,
    BREAK,
    CLOSE,
    COLON,
    COMMA,
    DIGIT,
    HYPHEN,
    LOWER,
    OPEN,
    PERIOD,
    SPACE,
    UPPER,
)
from classifiers.compiled import Array, inline, loop, step
from classifiers.keytable import mix
from classifiers.names.lexicon import (
    AND,
    DOMAIN,
    EXCHANGE,
    OF,
    OUTSIDE,
    PARTICLE,
    SUFFIX,
    SURE_SUFFIX,
    TAKES_OF,
    WORD_SUFFIX,
    Lexicon,
    role,
)
from classifiers.text import GAP, POSSESSIVE, Tokens

MARKED, SHOUTED, OPENS_SENTENCE = 1, 2, 4
"""A run has a legal suffix or ticker; is where every word has a capital; begins where any word would have one."""
LONGEST_NAME = 8
"""In words."""
NO_NAME = np.uint64(0x5EC7)
"""The key that a name's words are mixed into."""


class Runs(NamedTuple):
    """Tokens first:end of each run are its name, and end:suffix_end its legal suffix."""

    article: Array
    first: Array
    end: Array
    suffix_end: Array
    ticker: Array
    """The ticker's token, or -1."""
    traits: Array


@step
def find_runs(tokens: Tokens, words: Lexicon) -> Runs:
    found = np.empty((6, len(tokens.word)), np.int32)
    size = _find_runs(tokens, words, found)
    return Runs(found[0, :size], found[1, :size], found[2, :size], found[3, :size], found[4, :size], found[5, :size])


@loop
def _find_runs(tokens: Tokens, words: Lexicon, found: Array) -> int:
    flags, count = tokens.flags, 0
    for section in range(len(tokens.sections) - 1):
        begin, stop = tokens.sections[section], tokens.sections[section + 1]
        shouted = _is_shouted(tokens, begin, stop, section % 2 == 0)
        at = begin
        while at < stop:
            if not flags[np.uint64(at)] & UPPER or _is_outside(tokens, words, at, stop, shouted):
                at += 1
                continue
            first = at
            end = _name_end(tokens, words, first, stop, shouted)
            suffix_end = _suffix_end(tokens, words, end, stop, shouted)
            ticker, at = _ticker(tokens, words, suffix_end, stop)
            if flags[first] & OPEN and at < stop and flags[at] & CLOSE and flags[at] & (HYPHEN | BREAK):
                continue  # a dateline: "LONDON (Agency) -"
            traits = MARKED * (suffix_end > end or ticker >= 0) | SHOUTED * shouted
            traits |= OPENS_SENTENCE * (first == begin or flags[first] & (PERIOD | BREAK | COLON) != 0)
            found[0, count], found[1, count], found[2, count] = section // 2, first, end
            found[3, count], found[4, count], found[5, count] = suffix_end, ticker, traits
            count += 1
    return count


@inline
def name_key(word: Array, words: Lexicon, first: int, end: int) -> np.uint64:
    """The key of a name. It leaves out "and", which is also written as an ampersand."""
    key = NO_NAME
    for at in range(first, end):
        if not role(words, word[at]) & AND:
            key = mix(key, word[at])
    return key


@inline
def context_key(tokens: Tokens, article: int, first: int, end: int) -> np.uint64:
    """The key of a name with three words on each side, or alone if it signs off the article."""
    begin, stop = tokens.sections[2 * article], tokens.sections[2 * article + 2]
    key = NO_NAME
    for at in range(first if end == stop else max(begin, first - 3), min(stop, end + 3)):
        key = mix(key, NO_NAME if tokens.flags[at] & DIGIT else tokens.word[at])
    return key


@inline
def _is_shouted(tokens: Tokens, begin: int, stop: int, is_title: bool) -> bool:
    """Whether a section is in capitals or, for a title, in Title Case."""
    long_words = capitalised = 0
    for at in range(np.uint64(begin), np.uint64(min(stop, begin + 64))):
        is_long = (tokens.end[at] - tokens.start[at] > 3) & (tokens.flags[at] & DIGIT == 0)
        long_words += is_long
        capitalised += is_long & (tokens.flags[at] & (UPPER if is_title else UPPER | LOWER) == UPPER)
    return long_words > 1 and capitalised > 0.85 * long_words


@inline
def _is_outside(tokens: Tokens, words: Lexicon, at: int, stop: int, shouted: bool) -> bool:
    roles = role(words, tokens.word[at])
    if not roles & (OUTSIDE | SUFFIX):
        return False
    beside_ampersand = tokens.flags[at] & AMPERSAND or (at + 1 < stop and tokens.flags[at + 1] & GAP == AMPERSAND)
    return not beside_ampersand and (shouted or not roles & WORD_SUFFIX)


@inline
def _joins(tokens: Tokens, at: int) -> bool:
    """Whether the punctuation before a token can stand inside a name."""
    gap = tokens.flags[at] & GAP
    if gap == SPACE or gap in (HYPHEN, APOSTROPHE, PERIOD) or gap & ~SPACE == AMPERSAND:
        return True
    length = tokens.end[at - 1] - tokens.start[at - 1]
    initials = length <= 2 or tokens.text[tokens.start[at - 1] + 1] == ord(".")
    return gap == PERIOD | SPACE and initials and tokens.text[tokens.end[at - 1] + 1] != ord(".")


@inline
def _name_end(tokens: Tokens, words: Lexicon, first: int, stop: int, shouted: bool) -> int:
    end = first + 1
    while end < stop and _joins(tokens, end) and not _is_suffix(tokens, words, end, stop, shouted):
        if tokens.flags[end] & UPPER and not _is_outside(tokens, words, end, stop, shouted):
            end += 1
            continue
        roles = role(words, tokens.word[end])
        links = roles & PARTICLE or (roles & OF and role(words, tokens.word[end - 1]) & TAKES_OF)
        if links and end + 1 < stop and tokens.flags[end + 1] & (GAP | UPPER) == SPACE | UPPER:
            end += 2
        else:
            break
    return end


@inline
def _is_suffix(tokens: Tokens, words: Lexicon, at: int, stop: int, shouted: bool) -> bool:
    roles = role(words, tokens.word[at])
    if not roles & SUFFIX or (roles & WORD_SUFFIX and shouted):
        return False
    gap, after = tokens.flags[at] & GAP, tokens.flags[at + 1] if at + 1 < stop else 0
    if roles & DOMAIN:
        return gap == PERIOD
    if roles & SURE_SUFFIX:
        return gap & ~(PERIOD | COMMA | POSSESSIVE) == SPACE
    if after & GAP == HYPHEN or (roles & WORD_SUFFIX and (after & (GAP | UPPER) == SPACE | UPPER or gap != SPACE)):
        return False  # "Co-founder", "Limited Edition"
    return tokens.flags[at] & UPPER != 0 and gap & ~(PERIOD | AMPERSAND | POSSESSIVE) == SPACE


@inline
def _suffix_end(tokens: Tokens, words: Lexicon, end: int, stop: int, shouted: bool) -> int:
    at = end
    while at < stop and at < end + 4:
        step = 1 if role(words, tokens.word[at]) & AND else 0  # "and Co"
        if at + step >= stop or not _is_suffix(tokens, words, at + step, stop, shouted):
            break
        at += step + 1
    return at


@inline
def _ticker(tokens: Tokens, words: Lexicon, at: int, stop: int) -> tuple[int, int]:
    """The symbol of <ABC>, (ABC.L) or (NYSE: ABC) at a token, or -1, and the token after it.

    A bare (ABC) is no ticker, because abbreviations are written so too.
    """
    flags = tokens.flags
    if at >= stop or not flags[at] & OPEN or not flags[at] & (UPPER | DIGIT):
        return -1, at
    following = flags[at + 1] if at + 1 < stop else 0
    if following & COLON and role(words, tokens.word[at]) & EXCHANGE:
        return at + 1, at + 2
    if flags[at] & LOWER or tokens.end[at] - tokens.start[at] > 6:
        return -1, at
    if following & (GAP | LOWER | UPPER) == PERIOD | UPPER:
        return at, at + 2
    if flags[at] & UPPER and tokens.text[tokens.start[at] - 1] == ord("<"):
        return at, at + 1
    return -1, at
