"""The whole way from text to scores as one kernel, which holds no GIL and keeps its work in the processor's cache."""

from typing import NamedTuple

import numpy as np

from classifiers.alphabet import Alphabet
from classifiers.candidates import no_candidates, offer
from classifiers.combiner import Combiner, probabilities
from classifiers.compiled import Array, kernel, step
from classifiers.encoding import Text
from classifiers.evidence import Opinions, gather
from classifiers.features import count_features
from classifiers.leads import WORDS, ignored_words, note_lead_words
from classifiers.listed import ListedSectors, apply_list
from classifiers.names.matcher import Companies, Mentions, NameIndex, add_companies, find_mentions
from classifiers.rare_scorer import RareScorer, dro_scores
from classifiers.rote import Named, Rote, consult, find_named
from classifiers.rows import Rows
from classifiers.scorer import Layout, linear_scores
from classifiers.text import Tokens, fingerprint, tokens_of
from classifiers.vocabulary import Weigher, weigh

GROUP_BYTES = 24_000
"""Articles go through each stage about this much at a time."""


class Tables(NamedTuple):
    """A model, as kernels take it."""

    characters: Alphabet
    names: NameIndex
    weigher: Weigher
    scorer: Layout
    rare: RareScorer
    rote: Rote
    listed: ListedSectors
    together: Array
    combiner: Combiner


class Assessment(NamedTuple):
    """Every stage of scoring some articles."""

    mentions: Mentions
    named: Named
    rows: Rows
    margins: Array
    candidates: Array
    dro: Array
    scores: Array


class Traces(NamedTuple):
    """What the drift monitor keeps of each article: see `text.fingerprints` and `leads.lead_words`."""

    fingerprints: Array
    lead_words: Array

    @classmethod
    def room(cls, articles: int) -> "Traces":
        return cls(np.empty(articles, np.int64), np.zeros((articles, WORDS), np.uint16))


@step
def assess(tables: Tables, tokens: Tokens) -> Assessment:
    articles, trained = len(tokens.sections) // 2, len(tables.together)
    mentions = find_mentions(tokens, tables.names)
    named, rows = find_named(tokens, mentions), weigh(count_features(tokens, mentions), tables.weigher)
    margins, best = linear_scores(rows, tables.scorer), no_candidates(articles, trained)
    offer(best, margins, 0, trained)
    lengths, no_sector = np.empty(articles, np.int64), np.empty(articles, np.float32)
    for at in range(articles):
        lengths[at], no_sector[at] = tokens.sections[2 * at + 2] - tokens.sections[2 * at], margins[at, trained]
    rote = consult(tables.rote, named, best.sectors, trained)
    dro = dro_scores(tables.rare, rows, lengths, best)
    inputs = gather(Opinions(best.sectors, best.margins, dro, rote, no_sector, lengths), tables.together)
    scores = probabilities(tables.combiner, inputs, best.sectors)
    for at in range(articles):
        if rows.starts[at] == rows.starts[at + 1]:  # with no known word, only the biases would speak
            scores[at] = 0
    apply_list(tables.listed, named, best.sectors, scores)
    return Assessment(mentions, named, rows, margins, best.sectors, dro, scores)


def label(tables: Tables, text: Text, candidates: Array, scores: Array, companies: Companies, traces: Traces) -> None:
    """Fills the last four. Traces with no room are not made."""
    _label(tables, text, candidates, scores, companies, traces, ignored_words().copy())


@kernel
def _label(
    tables: Tables, text: Text, candidates: Array, scores: Array, companies: Companies, traces: Traces, taken: Array
) -> None:
    first = 0
    while first < len(scores):
        end = first + 1
        while end < len(scores) and text.origins[2 * end + 2] - text.origins[2 * first] <= GROUP_BYTES:
            end += 1
        tokens = tokens_of(Text(text.bytes, text.origins[2 * first : 2 * end + 1]), tables.characters)
        fingerprint(tokens, traces.fingerprints[first:end])
        note_lead_words(tokens, taken, traces.lead_words[first:end])
        seen = assess(tables, tokens)
        add_companies(tokens, seen.mentions, companies, first)
        for at in range(end - first):
            for place in range(scores.shape[1]):
                candidates[first + at, place] = seen.candidates[at, place]
                scores[first + at, place] = seen.scores[at, place]
        first = end
