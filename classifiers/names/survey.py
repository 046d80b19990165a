"""One pass over the archive that lists every place where a name may stand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.alphabet import CLOSE, LOWER, OPEN, SPACE, UPPER, alphabet
from classifiers.compiled import Array, inline, loop
from classifiers.encoding import chunks
from classifiers.keytable import mix
from classifiers.names.lexicon import ACTS, AND, DETERMINER, INDEFINITE, LOCATIVE, OF, Lexicon, lexicon, role
from classifiers.names.runs import LONGEST_NAME, MARKED, NO_NAME, SHOUTED, Runs, context_key, find_runs, name_key
from classifiers.ner import Context
from classifiers.text import GAP, POSSESSIVE, Tokens, tokens_of

SIGHTING = np.dtype(
    [
        ("key", np.uint64),
        ("context", np.uint64),
        ("ticker", np.uint64),
        ("last_word", np.uint64),
        ("article", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("suffix_end", np.int32),
        ("traits", np.uint8),
        ("joined", np.bool_),
    ]
)
"""Bytes start:end of "title body" are the name. A joined one spans "and" or 's, and comes right after its two parts."""

AFTER_DETERMINER, AFTER_IN, AS_ACTOR, FRAGMENT = 8, 16, 32, 64
"""Traits of a sighting beyond its run's: "the X", "in X", "X said" or "X's", and "Gas of X Inc" or "an X Corp"."""

_COUNTERS = 1 << 22
_CONTEXT_WORDS = 5


@dataclass(frozen=True)
class Survey:
    titles: Sequence[str]
    bodies: Sequence[str]
    sightings: Array
    _words: Array

    def lower_case_count(self, keys: Array) -> Array:
        """About how often each one-word name occurs as an ordinary word."""
        return self._words[keys >> np.uint64(42), 0]

    def capitalised_count(self, keys: Array) -> Array:
        """About how often each one-word name occurs in a body with a capital, be it as part of another name."""
        return self._words[keys >> np.uint64(42), 1]

    def spellings(self, rows: Array, until: str) -> list[str]:
        """The text of some sightings, to their "end" or their "suffix_end"."""
        places = self.sightings[rows][["article", "start", until]].tolist()
        return [" ".join(self._text(article)[start:end].decode().split()) for article, start, end in places]

    def contexts(self, rows: Array) -> list[Context]:
        contexts = []
        for article, start, end in self.sightings[rows][["article", "start", "end"]].tolist():
            text, title_end = self._text(article), len(self.titles[article].encode(errors="replace"))
            low, high = (0, title_end) if start < title_end else (title_end, len(text))
            before, name, after = (
                text[first:last].decode(errors="ignore")
                for first, last in ((max(low, start - 80), start), (start, end), (end, min(high, end + 80)))
            )
            # The marks keep a word that touches the name, such as a bracket or 's, touching it.
            before = " ".join(f"{before}|".split()[-_CONTEXT_WORDS - 1 :])[:-1]
            after = " ".join(f"|{after}".split()[: _CONTEXT_WORDS + 1])[1:]
            name = " ".join(name.split())
            contexts.append(Context(before + name + after, len(before), len(before) + len(name)))
        return contexts

    def _text(self, article: int) -> bytes:
        return f"{self.titles[article]} {self.bodies[article]}".encode(errors="replace")


def survey(titles: Sequence[str], bodies: Sequence[str]) -> Survey:
    parts, words = [], np.zeros((_COUNTERS, 2), np.int32)
    for place, text in chunks(titles, bodies):
        tokens = tokens_of(text, alphabet())
        runs = find_runs(tokens, lexicon())
        found = np.zeros(2 * len(runs.first), SIGHTING)
        parts.append(found[: _describe(tokens, runs, lexicon(), place.start, found)].copy())
        _count_words(tokens, words)
    return Survey(titles, bodies, np.concatenate(parts), words)


@loop
def _count_words(tokens: Tokens, counts: Array) -> None:
    for section in range(len(tokens.sections) - 1):
        for at in range(tokens.sections[section], tokens.sections[section + 1]):
            capital = np.int64(tokens.flags[at] & UPPER != 0)
            counts[mix(NO_NAME, tokens.word[at]) >> np.uint64(42), capital] += section % 2 or not capital


@loop
def _describe(tokens: Tokens, runs: Runs, words: Lexicon, first_article: int, found: Array) -> int:
    count, previous = 0, -2
    for run in range(len(runs.first)):
        article, first, end = runs.article[run], runs.first[run], runs.end[run]
        if end - first > LONGEST_NAME or runs.traits[run] & SHOUTED:
            continue
        continues = previous == run - 1 and runs.article[previous] == article and _continues(tokens, runs, words, run)
        previous = run
        origin = tokens.origins[2 * article]
        for joined in range(1 + continues):
            begin, sighting = runs.first[run - joined], found[count]
            sighting.key = name_key(tokens.word, words, begin, end)
            sighting.context = context_key(tokens, article, begin, end)
            ticker = runs.ticker[run] if runs.ticker[run] >= 0 else _bracketed(tokens, article, runs.suffix_end[run])
            if ticker >= 0:
                sighting.ticker = mix(NO_NAME, tokens.word[ticker])
            sighting.article, sighting.traits, sighting.joined = first_article + article, runs.traits[run], joined
            sighting.traits |= _grammar(tokens, words, article, begin, runs.suffix_end[run])
            sighting.last_word = mix(NO_NAME, tokens.word[end - 1])
            sighting.start, sighting.end = tokens.start[begin] - origin, tokens.end[end - 1] - origin
            sighting.suffix_end = tokens.end[runs.suffix_end[run] - 1] - origin
            count += 1
    return count


@inline
def _bracketed(tokens: Tokens, article: int, at: int) -> int:
    """The token if it is one word of capitals in brackets, which is a ticker or an abbreviation, or else -1."""
    if at + 1 < tokens.sections[2 * article + 2] and tokens.flags[at] & (OPEN | UPPER | LOWER) == OPEN | UPPER:
        return at if tokens.flags[at + 1] & CLOSE else -1
    return -1


@inline
def _continues(tokens: Tokens, runs: Runs, words: Lexicon, run: int) -> bool:
    """Whether a run and the one before may be one name: "Tate and Lyle", "Moody's Investors Service Inc"."""
    first = runs.first[run]
    if runs.end[run - 1] == first:
        return tokens.flags[first] & GAP == POSSESSIVE | SPACE and runs.traits[run] & MARKED != 0
    between_spaces = (tokens.flags[first - 1] | tokens.flags[first]) & GAP == SPACE
    return runs.end[run - 1] == first - 1 and between_spaces and role(words, tokens.word[first - 1]) & AND != 0


@inline
def _grammar(tokens: Tokens, words: Lexicon, article: int, first: int, end: int) -> int:
    before = role(words, tokens.word[first - 1]) if tokens.flags[first] & GAP == SPACE and first > 1 else 0
    acts = end < tokens.sections[2 * article + 2] and (
        tokens.flags[end] & POSSESSIVE != 0 or role(words, tokens.word[end]) & ACTS != 0
    )
    fragment = tokens.flags[first] & CLOSE != 0 or (before & (OF | AND) != 0 and tokens.flags[first - 2] & UPPER != 0)
    fragment |= before & INDEFINITE != 0
    traits = AFTER_DETERMINER * (before & DETERMINER != 0) | AFTER_IN * (before & LOCATIVE != 0)
    return traits | AS_ACTOR * acts | FRAGMENT * fragment
