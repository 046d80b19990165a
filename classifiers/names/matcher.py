"""Finds known names, and unknown ones with a legal suffix or ticker, in tokenised articles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from classifiers.alphabet import BREAK, CLOSE, COLON, DIGIT, OPEN, SOLO, UPPER
from classifiers.compiled import Array, inline, kernel, loop
from classifiers.keytable import build_table, claim, expect, find, find_all, mix, scratch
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
from classifiers.text import Tokens, surfaces, tokenise

COMPANY_ALONE, COMPANY_IF_MARKED, COMMON_WORD, BLOCKED = 1, 2, 4, 8
"""A variant means a company as it stands; does with a suffix; is also an ordinary word; is to be ignored."""
UNKNOWN = -1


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


class _Index(NamedTuple):
    table: Array
    """The variants, then the beginnings of variants."""
    entity: Array
    traits: Array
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
    def _index(self) -> _Index:
        keys, beginnings, _ = spell(self.variants)
        table = build_table(np.concatenate([keys, np.unique(beginnings)]))
        return _Index(table, self.variant_entity, self.variant_traits, self.entity_keys, build_table(self.boilerplate))

    @cached_property
    def _shown(self) -> Array:
        return np.array([*self.entities, None], object)

    def mentions(self, tokens: Tokens) -> Mentions:
        runs = find_runs(tokens, lexicon())
        most, kinds = (
            int((runs.end - runs.first).sum()) + len(runs.first),
            (np.int32, np.uint64, np.int32, np.int32, np.bool_),
        )
        found = Mentions(np.zeros(len(tokens.sections) // 2 + 1, np.int64), *(np.empty(most, kind) for kind in kinds))
        count = _match(tokens, runs, lexicon(), self._index, found)
        return Mentions(np.cumsum(found.starts), *(part[:count] for part in found[1:]))

    def companies(self, tokens: Tokens, mentions: Mentions) -> list[list[str]]:
        """Each article's distinct companies, in order of first mention."""
        starts, chosen = _distinct_companies(mentions, scratch(len(mentions.key)))
        names = self._shown[mentions.entity[chosen]]
        unknown = mentions.entity[chosen] == UNKNOWN
        names[unknown] = surfaces(tokens, mentions.first[chosen[unknown]], mentions.end[chosen[unknown]])
        listed = names.tolist()
        return [listed[start:end] for start, end in pairwise(starts.tolist())]

    def entities_named(self, names: Sequence[str]) -> Array:
        """The entity that has each variant, in any case and with or without a legal suffix, or UNKNOWN."""
        variants = find_all(self._index.table, spell(names)[0])
        entities = np.append(np.where(self.variant_traits & BLOCKED, UNKNOWN, self.variant_entity), UNKNOWN)
        return entities[np.minimum(variants, len(self.variants))]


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
def _longest(tokens: Tokens, words: Lexicon, table: Array, variants: int, first: int, stop: int) -> tuple[int, int]:
    """The longest variant that begins at a token, or -1, and its end."""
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
        if variant < variants and tokens.flags[at] & (UPPER | DIGIT | SOLO):
            best, end = variant, at + 1
    return best, end


@loop
def _match(tokens: Tokens, runs: Runs, words: Lexicon, index: _Index, found: Mentions) -> int:
    """Fills the mentions, with each article's count in place of its end, and gives their total."""
    starts, entity, key, first, end, is_company = found
    count = taken = 0
    for run in range(len(runs.first)):
        article, begin, name_end, traits = runs.article[run], runs.first[run], runs.end[run], runs.traits[run]
        later = runs.first[min(run + 8, len(runs.first) - 1)]
        expect(index.table, mix(NO_NAME, tokens.word[later]))
        expect(index.table, mix(mix(NO_NAME, tokens.word[later]), tokens.word[min(later + 1, len(tokens.word) - 1)]))
        body = tokens.sections[2 * article + 1]
        stop = body if begin < body else tokens.sections[2 * article + 2]
        shouted, before = traits & SHOUTED != 0, count
        opening = begin + (traits & OPENS_SENTENCE != 0)  # up to here, a capital letter shows nothing
        explained = taken >= name_end
        at = max(begin, taken)
        while at < name_end:
            variant, after = _longest(tokens, words, index.table, len(index.entity), at, stop)
            if variant >= 0:
                kind, taken = index.traits[variant], after
                marked = traits & MARKED != 0 and after >= name_end
                if shouted and (at > begin or role(words, tokens.word[max(at - 1, 0)]) & OF):
                    marked &= kind & (COMPANY_ALONE | COMMON_WORD) == COMPANY_ALONE
                elif at > begin:  # "Chipmaker Acme Inc" is Acme, but "North Acme Inc" in mid-sentence is not
                    marked &= at == opening and kind & (COMPANY_IF_MARKED | COMMON_WORD) == COMPANY_IF_MARKED
                explained |= marked
                if not kind & BLOCKED and (marked or not (kind & COMMON_WORD and (shouted or at < opening))):
                    alone = kind & COMPANY_ALONE != 0 and (shouted or (at <= opening and not traits & MARKED))
                    entity[count], key[count] = index.entity[variant], index.entity_keys[index.entity[variant]]
                    first[count], end[count], is_company[count] = (
                        at,
                        after,
                        alone or (marked and kind & COMPANY_IF_MARKED != 0),
                    )
                    count += 1
            at = after
        if traits & MARKED and not explained and _is_delimited(tokens, runs, run):
            is_company[before:count] = False
            entity[count], key[count] = UNKNOWN, name_key(tokens.word, words, begin, name_end)
            first[count], end[count], is_company[count] = begin, runs.suffix_end[run], True
            count += 1
        if count > before and find(index.boilerplate, context_key(tokens, article, begin, name_end)) >= 0:
            count = before
        starts[article + 1] += count - before
    return count


@inline
def _is_delimited(tokens: Tokens, runs: Runs, run: int) -> bool:
    """Whether a marked run is a name from its first word on. Among capitals, only a ticker after an opening tells."""
    length, traits = runs.end[run] - runs.first[run], runs.traits[run]
    if traits & SHOUTED:
        return length <= 4 and traits & OPENS_SENTENCE != 0 and runs.ticker[run] >= 0
    return length <= LONGEST_NAME


@kernel
def _distinct_companies(mentions: Mentions, slots: Array) -> tuple[Array, Array]:
    """One mention of each of an article's companies, and where each article's begin."""
    ends, entity, key, _, _, is_company = mentions
    starts, keys, chosen = np.zeros(len(ends), np.int64), np.empty(len(key), np.uint64), np.empty(len(key), np.int64)
    count = 0
    for article in range(len(ends) - 1):
        for mention in range(ends[article], ends[article + 1]):
            if is_company[mention]:
                position = claim(slots, keys, starts[article], count, key[mention])
                if position == count or entity[mention] == UNKNOWN:  # later spellings are seldom in capitals
                    chosen[position] = mention
                count += position == count
        starts[article + 1] = count
    return starts, chosen[:count]
