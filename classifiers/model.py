"""A trained model: text in, scored sectors and companies out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from classifiers.candidates import no_candidates, offer
from classifiers.combiner import Combiner
from classifiers.compiled import Array
from classifiers.decision import Decider
from classifiers.evidence import Cooccurrence, Opinions, gather
from classifiers.explain import Explanation, explain
from classifiers.features import Vocabulary, count_features
from classifiers.listed import ListedSectors
from classifiers.names.matcher import Gazetteer, Mentions
from classifiers.packing import pack, unpack
from classifiers.profiles import CompanyProfile, profile
from classifiers.rare import RareScorer
from classifiers.records import Predictions
from classifiers.rote import Named, Rote, find_named
from classifiers.rows import Rows
from classifiers.scorer import Scorer
from classifiers.text import Tokens, chunks


class Assessment(NamedTuple):
    """Every stage of scoring some articles."""

    mentions: Mentions
    named: Named
    rows: Rows
    margins: Array
    candidates: Array
    dro: Array
    scores: Array


@dataclass(frozen=True)
class Model:
    sectors: tuple[str, ...]
    manifest: dict[str, Any]
    gazetteer: Gazetteer
    vocabulary: Vocabulary
    scorer: Scorer
    """Its scores are each trained sector's margin, and last the no-sector margin."""
    rare: RareScorer
    rote: Rote
    listed: ListedSectors
    cooccurrence: Cooccurrence
    combiner: Combiner
    decider: Decider

    def predict(
        self,
        titles: Sequence[str],
        bodies: Sequence[str],
        recall_bias: float = 0.0,
        on_tokens: Callable[[Tokens], object] = lambda _: None,
    ) -> Predictions:
        """An article's answer does not depend on its batch. `recall_bias` lowers the thresholds, in log-odds.

        `on_tokens` is shown each chunk of articles in turn, which spares the caller tokenising them again.
        """
        candidates, scores = no_candidates(len(titles), len(self.decider.thresholds))
        companies: list[list[str]] = []
        for first, tokens in chunks(titles, bodies):
            on_tokens(tokens)
            seen = self.assess(tokens)
            companies += self.gazetteer.companies(tokens, seen.mentions)
            candidates[first : len(companies)], scores[first : len(companies)] = seen.candidates, seen.scores
        return Predictions(self.sectors, *self.decider(candidates, scores, recall_bias), companies)

    def assess(self, tokens: Tokens) -> Assessment:
        trained, lengths = len(self.decider.thresholds), np.diff(tokens.sections[::2])
        articles, mentions = np.arange(len(lengths)), self.gazetteer.mentions(tokens)
        named, rows = find_named(tokens, mentions), self.vocabulary.weigh(count_features(tokens, mentions))
        margins = self.scorer(rows)
        best = no_candidates(len(articles), trained)
        offer(best, margins, 0, trained)
        rote = self.rote.consult(named, articles, best.sectors, trained)
        dro = self.rare(rows, lengths, best)
        opinions = Opinions(*best, dro, rote, margins[:, trained].copy(), lengths)
        scores = self.combiner.probabilities(gather(opinions, self.cooccurrence.together), best.sectors)
        scores[rows.starts[1:] == rows.starts[:-1]] = 0  # with no known word, only the biases would speak
        self.listed.apply(named, best.sectors, scores)
        return Assessment(mentions, named, rows, margins, best.sectors, dro, scores)

    def explain(self, title: str, body: str, recall_bias: float = 0.0) -> Explanation:
        return explain(self, title, body, recall_bias)

    def company(self, name: str) -> CompanyProfile | None:
        """By any of its spellings."""
        return profile(self, name)

    @property
    def training_counts(self) -> dict[str, int]:
        shown = self.decider.shown_as
        counts = np.bincount(shown[shown >= 0], self.cooccurrence.together.diagonal()[shown >= 0], len(self.sectors))
        return dict(zip(self.sectors, counts.astype(int).tolist(), strict=True))

    def with_sectors(self, mapping: Mapping[str, str | None]) -> "Model":
        """The same model with sectors renamed, merged (two to one name) or retired (to None)."""
        names = [mapping.get(sector, sector) for sector in self.sectors]
        index = {name: at for at, name in enumerate(sorted({name for name in names if name is not None}))}
        moved = np.array([*(-1 if name is None else index[name] for name in names), -1], np.int32)
        return replace(self, sectors=tuple(index), decider=replace(self.decider, shown_as=moved[self.decider.shown_as]))

    def to_bytes(self) -> bytes:
        return pack(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        return unpack(cls, data)
