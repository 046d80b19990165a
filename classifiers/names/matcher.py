"""Finds known names, and unknown ones with a legal suffix or ticker, in tokenised articles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from classifiers.alphabet import BREAK, CLOSE, COLON, DIGIT, OPEN, SOLO, UPPER
from classifiers.compiled import Array, inline, kernel, loop, step
from classifiers.encoding import passages
from classifiers.keytable import build_table, claim, expect, find, find_all, mix, scratch
from classifiers.memory import prefetch
from classifiers.names.lexicon import AND, OF, SUFFIX, Lexicon, lexicon, role
from classifiers.names.runs import (
    LONGEST_NAME,
    MARKED,
    NO_NAME,
    OPENS_SENTENCE,
    SHOUTED,
    Runs,
    context_key,
    find_runs,
    name_key,
)
from classifiers.text import Tokens, tokenise

COMPANY_ALONE, COMPANY_IF_MARKED, COMMON_WORD, BLOCKED = 1, 2, 4, 8
"""A variant means a company as it stands; does with a suffix; is also an ordinary word; is to be ignored."""
UNKNOWN = -1
_BEGINNING, _TRAIT_BITS = 16, 5


class Mentions(NamedTuple):
    """Article i has mentions starts[i]:starts[i+1], in order, each over tokens first:end."""

    starts: Array
    entity: Array
    """An index into the gazetteer's entities, or UNKNOWN."""
    key: Array
    """The entity's key, or the unknown name's."""
    first: Array
    end: Array
    is_company: Array


class Companies(NamedTuple):
    """Article i has the distinct companies starts[i]:starts[i+1], in order of first mention."""

    starts: Array
    entity: Array
    """As in `Mentions`."""
    first_byte: Array
    end_byte: Array


def no_companies(articles: int, most: int) -> Companies:
    """Room for `add_companies`."""
    return Companies(np.zeros(articles + 1, np.int64), *(np.empty(most, np.int32) for _ in range(3)))


class NameIndex(NamedTuple):
    words: Lexicon
    table: Array
    """From a variant to its entity above its traits, and from what only begins a variant to `_BEGINNING`."""
    entity_keys: Array
    boilerplate: Array


@dataclass(frozen=True)
class Gazetteer:
    """The names that a model knows. An entity (a company, person or place) has one or more variants."""

    variants: list[str]
    variant_entity: Array
    variant_traits: Array
    entities: list[str]
    """The name that each is shown by."""
    entity_keys: Array
    boilerplate: Array
    """Keys of contexts so often repeated that a name in them says nothing about the article."""

    @cached_property
    def index(self) -> NameIndex:
        keys, beginnings, _ = spell(self.variants)
        beginnings, meanings = np.unique(beginnings), self.variant_entity << _TRAIT_BITS | self.variant_traits
        table = build_table(np.append(keys, beginnings), np.append(meanings, np.full(len(beginnings), _BEGINNING)))
        return NameIndex(lexicon(), table, self.entity_keys, build_table(self.boilerplate))

    @cached_property
    def _shown(self) -> Array:
        return np.array([*self.entities, None], object)

    def shown(self, text: Array, companies: Companies) -> list[list[str]]:
        """Each article's companies by name. An unknown one is shown as the text has it."""
        entities = companies.entity[: companies.starts[-1]]
        names, unknown = self._shown[entities], np.flatnonzero(entities == UNKNOWN)
        names[unknown] = passages(text, companies.first_byte[unknown], companies.end_byte[unknown])
        listed = names.tolist()
        return [listed[start:end] for start, end in pairwise(companies.starts.tolist())]

    def entities_named(self, names: Sequence[str]) -> Array:
        """The entity that has each variant, in any case and with or without a legal suffix, or UNKNOWN."""
        meanings = find_all(self.index.table, spell(names)[0])
        return np.where(meanings & (BLOCKED | _BEGINNING), UNKNOWN, meanings >> _TRAIT_BITS)


@step
def find_mentions(tokens: Tokens, index: NameIndex) -> Mentions:
    most, starts = 2 * len(tokens.word), np.empty(len(tokens.sections) // 2 + 1, np.int64)
    entity, first, end = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int32)
    key, is_company = np.empty(most, np.uint64), np.empty(most, np.bool_)
    size = _match(tokens, find_runs(tokens, index.words), index, Mentions(starts, entity, key, first, end, is_company))
    return Mentions(starts, entity[:size], key[:size], first[:size], end[:size], is_company[:size])


def spell(names: Sequence[str]) -> tuple[Array, Array, Array]:
    """Each name's key, without any leading "The" or legal suffix; the keys of its beginnings; and whose those are."""
    return _spell(tokenise(names, [""] * len(names)), lexicon(), tokenise(["the"], [""]).word[0])


@kernel
def _spell(tokens: Tokens, words: Lexicon, the: np.uint64) -> tuple[Array, Array, Array]:
    keys = np.empty(len(tokens.sections) // 2, np.uint64)
    beginnings, owners = np.empty(len(tokens.word), np.uint64), np.empty(len(tokens.word), np.int64)
    count = 0
    for name in range(len(keys)):
        first, end = tokens.sections[2 * name], tokens.sections[2 * name + 1]
        first += end - first > 1 and tokens.word[first] == the
        while end - first > 1 and role(words, tokens.word[end - 1]) & (SUFFIX | AND):
            end -= 1
        keys[name] = name_key(tokens.word, words, first, end)
        for stop in range(first + 1, min(end, first + 2 * LONGEST_NAME)):
            beginnings[count], owners[count] = name_key(tokens.word, words, first, stop), name
            count += 1
    return keys, beginnings[:count], owners[:count]


@inline
def _longest(tokens: Tokens, words: Lexicon, table: Array, first: int, stop: int) -> tuple[int, int]:
    """What the table has for the longest variant that begins at a token, or -1, and its end."""
    key, best, end = NO_NAME, -1, first + 1
    for at in range(first, min(stop, first + 2 * LONGEST_NAME)):
        if at > first:
            if tokens.flags[at] & (BREAK | OPEN | CLOSE | COLON):
                break
            if role(words, tokens.word[at]) & AND:
                continue
        key = mix(key, tokens.word[at])
        variant = find(table, key)
        if variant < 0:
            break
        if not variant & _BEGINNING and tokens.flags[at] & (UPPER | DIGIT | SOLO):
            best, end = variant, at + 1
    return best, end


@loop
def _match(tokens: Tokens, runs: Runs, index: NameIndex, found: Mentions) -> int:
    """Fills the mentions, and gives their total."""
    starts, entity, key, first, end, is_company = found
    words, starts[:] = index.words, 0
    count = taken = 0
    for run in range(len(runs.first)):
        article, begin, name_end, traits = runs.article[run], runs.first[run], runs.end[run], runs.traits[run]
        _expect_names(tokens.word, index.table, runs.first[min(run + 6, len(runs.first) - 1)])
        title, body = tokens.sections[2 * article], tokens.sections[2 * article + 1]
        stop = body if begin < body else tokens.sections[2 * article + 2]
        shouted, before = traits & SHOUTED != 0, count
        opening = begin + (traits & OPENS_SENTENCE != 0)  # up to here, a capital letter shows nothing
        explained = taken >= name_end
        at = max(begin, taken)
        while at < name_end:
            variant, after = _longest(tokens, words, index.table, at, stop)
            if variant >= 0:
                kind, taken = variant, after
                marked = traits & MARKED != 0 and after >= name_end
                if shouted and (at > begin or (at > title and role(words, tokens.word[at - 1]) & OF)):
                    marked &= kind & (COMPANY_ALONE | COMMON_WORD) == COMPANY_ALONE
                elif at > begin:  # "Chipmaker Acme Inc" is Acme, but "North Acme Inc" in mid-sentence is not
                    marked &= at == opening and kind & (COMPANY_IF_MARKED | COMMON_WORD) == COMPANY_IF_MARKED
                explained |= marked
                if not kind & BLOCKED and (marked or not (kind & COMMON_WORD and (shouted or at < opening))):
                    alone = kind & COMPANY_ALONE != 0 and (shouted or (at <= opening and not traits & MARKED))
                    entity[count], first[count], end[count] = variant >> _TRAIT_BITS, at, after
                    is_company[count] = alone or (marked and kind & COMPANY_IF_MARKED != 0)
                    prefetch(index.entity_keys, entity[count])
                    count += 1
            at = after
        if traits & MARKED and not explained and _is_delimited(tokens, runs, run):
            is_company[before:count] = False
            entity[count], key[count] = UNKNOWN, name_key(tokens.word, words, begin, name_end)
            first[count], end[count], is_company[count] = begin, runs.suffix_end[run], True
            count += 1
        if count > before and find(index.boilerplate, context_key(tokens, article, begin, name_end)) >= 0:
            count = before
        starts[article + 1] = count
    for article in range(len(starts) - 1):
        starts[article + 1] = max(starts[article], starts[article + 1])
    for mention in range(count):
        if entity[mention] != UNKNOWN:
            key[mention] = index.entity_keys[entity[mention]]
    return count


@inline
def _expect_names(word: Array, table: Array, first: int) -> None:
    """Makes the likeliest searches for a run quick."""
    second, third = word[np.uint64(min(first + 1, len(word) - 1))], word[np.uint64(min(first + 2, len(word) - 1))]
    one, other = mix(NO_NAME, word[np.uint64(first)]), mix(NO_NAME, second)
    for key in (one, mix(one, second), mix(mix(one, second), third), other, mix(other, third), mix(NO_NAME, third)):
        expect(table, key)


@inline
def _is_delimited(tokens: Tokens, runs: Runs, run: int) -> bool:
    """Whether a marked run is a name from its first word on. Among capitals, only a ticker after an opening tells."""
    length, traits = runs.end[run] - runs.first[run], runs.traits[run]
    if traits & SHOUTED:
        return length <= 4 and traits & OPENS_SENTENCE != 0 and runs.ticker[run] >= 0
    return length <= LONGEST_NAME


@step
def add_companies(tokens: Tokens, mentions: Mentions, found: Companies, first_article: int) -> None:
    """Those of the articles before `first_article` are already in `found`."""
    most = len(mentions.key)
    _add_companies(tokens, mentions, scratch(most), np.empty(most, np.uint64), found, first_article)


@loop
def _add_companies(tokens: Tokens, mentions: Mentions, slots: Array, keys: Array, found: Companies, first: int) -> None:
    before, count = found.starts[first], 0
    for article in range(len(mentions.starts) - 1):
        begin = count
        for mention in range(mentions.starts[article], mentions.starts[article + 1]):
            if mentions.is_company[mention]:
                known, (position, count) = count, claim(slots, keys, begin, count, mentions.key[mention])
                if count > known or mentions.entity[mention] == UNKNOWN:  # later spellings are seldom in capitals
                    found.entity[before + position] = mentions.entity[mention]
                    found.first_byte[before + position] = tokens.start[mentions.first[mention]]
                    found.end_byte[before + position] = tokens.end[mentions.end[mention] - 1]
        found.starts[first + article + 1] = before + count
