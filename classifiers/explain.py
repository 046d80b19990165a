"""Why an article got its sectors, read from the real scoring."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.compiled import Array
from classifiers.features import BLOCK_NAMES, locate_features
from classifiers.labelling import Assessment, assess
from classifiers.text import Tokens, surfaces, tokenise

if TYPE_CHECKING:
    from classifiers.model import Model

MOST_FOR, MOST_AGAINST, RUNNERS_UP = 10, 3, 2


@dataclass(frozen=True)
class Term:
    text: str
    kind: str
    """word, phrase or name"""
    weight: float
    """What it adds to the margin."""


@dataclass(frozen=True)
class RoteCount:
    name: str
    is_company: bool
    articles: int
    """In the archive."""
    with_sector: int
    listed: bool
    """The operator's list gives it this sector."""


@dataclass(frozen=True)
class Reason:
    sector: str
    score: float
    threshold: float
    chosen: bool
    margin: float
    """The SVM's: the bias, the terms' weights and `other_terms` add up to it."""
    bias: float
    terms: list[Term]
    other_terms: float
    rote: list[RoteCount]
    dro_score: float | None


@dataclass(frozen=True)
class Explanation:
    sectors: list[Reason]
    """The chosen ones, and the closest that were not."""
    companies: list[str]


def explain(model: "Model", title: str, body: str, recall_bias: float) -> Explanation:
    tokens = tokenise([title], [body])
    seen = assess(model.tables, tokens)
    candidates, scores, decider = seen.candidates[0], seen.scores[0], model.decider
    sectors, ranked, chosen = (part[0] for part in decider(seen.candidates, seen.scores, recall_bias))
    wanted = (ranked > 0) & (chosen | (np.cumsum(~chosen) <= RUNNERS_UP))
    texts, reasons = _feature_texts(model, tokens, seen), []
    for sector, score, is_chosen in zip(sectors[wanted], ranked[wanted], chosen[wanted], strict=True):
        place = np.argmax(scores * (decider.shown_as[candidates] == sector))  # the best of those merged
        trained = candidates[place]
        margin, bias = float(seen.margins[0, trained]), float(model.scorer.biases[trained])
        terms = _terms(texts, seen.rows.values * model.scorer.weights_of(trained, seen.rows.columns))
        dro = float(seen.dro[0, place])
        reasons.append(
            Reason(
                sector=model.sectors[sector],
                score=round(float(score), 4),
                threshold=float(decider.thresholds_at(recall_bias)[trained]),
                chosen=bool(is_chosen),
                margin=margin,
                bias=bias,
                terms=terms,
                other_terms=margin - bias - sum(term.weight for term in terms),
                rote=_rote_counts(model, seen, trained),
                dro_score=None if np.isnan(dro) else dro,
            )
        )
    return Explanation(reasons, model.predict([title], [body]).companies[0])


def _feature_texts(model: "Model", tokens: Tokens, seen: Assessment) -> list[tuple[str, str]]:
    """The text and kind of each of the article's features. A word, its root and its place in the lead are one term."""
    keys, first, end = locate_features(tokens, seen.mentions)
    distinct, earliest = np.unique(keys, return_index=True)
    wanted = model.vocabulary.keys[seen.rows.columns]
    places = earliest[np.searchsorted(distinct, wanted)]
    kinds = [BLOCK_NAMES[key & 3] for key in wanted.tolist()]
    texts = surfaces(tokens, first[places], end[places])
    return [(text if kind == "name" else text.lower(), kind) for text, kind in zip(texts, kinds, strict=True)]


def _terms(texts: list[tuple[str, str]], weights: Array) -> list[Term]:
    sums: dict[tuple[str, str], float] = {}
    for text, weight in zip(texts, weights.tolist(), strict=True):
        sums[text] = sums.get(text, 0) + weight
    terms = sorted((Term(*text, weight) for text, weight in sums.items()), key=lambda term: -term.weight)
    return [term for term in terms[:MOST_FOR] if term.weight > 0] + [t for t in terms[-MOST_AGAINST:] if t.weight < 0]


def _rote_counts(model: "Model", seen: Assessment, sector: int) -> list[RoteCount]:
    counts = []
    for entity, is_company in zip(seen.named.entity.tolist(), seen.named.is_company.tolist(), strict=True):
        together, listed = model.rote.of_entity(entity).get(sector, 0), sector in model.listed.of_entity(entity)
        if together or listed:
            name, articles = model.gazetteer.entities[entity], int(model.rote.articles[entity])
            counts.append(RoteCount(name, is_company, articles, together, listed))
    return sorted(counts, key=lambda count: (not count.listed, -count.with_sector / (count.articles + 1)))[:MOST_FOR]
