"""A trained model: text in, scored sectors and companies out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from classifiers.alphabet import alphabet
from classifiers.candidates import no_candidates
from classifiers.combiner import Combiner
from classifiers.decision import Decider
from classifiers.encoding import Texts, chunks
from classifiers.evidence import Cooccurrence
from classifiers.explain import Explanation, explain
from classifiers.labelling import Tables, Traces, label
from classifiers.listed import ListedSectors
from classifiers.names.matcher import Gazetteer, no_companies
from classifiers.packing import pack, unpack
from classifiers.profiles import CompanyProfile, profile
from classifiers.rare_scorer import RareScorer
from classifiers.records import Predictions
from classifiers.rote import Rote
from classifiers.scorer import Scorer
from classifiers.vocabulary import Vocabulary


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

    @cached_property
    def tables(self) -> Tables:
        return Tables(
            characters=alphabet(),
            names=self.gazetteer.index,
            weigher=self.vocabulary.weigher,
            scorer=self.scorer.layout,
            rare=self.rare,
            rote=self.rote,
            listed=self.listed,
            together=self.cooccurrence.together,
            combiner=self.combiner,
        )

    def predict(
        self, titles: Texts, bodies: Texts, recall_bias: float = 0.0, traces: Traces | None = None
    ) -> Predictions:
        """An article's answer does not depend on its batch. `recall_bias` lowers the thresholds, in log-odds.

        Any `traces` are filled on the way, which spares the caller tokenising the articles again.
        """
        candidates, scores = no_candidates(len(titles), len(self.decider.thresholds))
        prints, words = traces or Traces.room(0)
        companies: list[list[str]] = []
        for own, text in chunks(titles, bodies):
            found = no_companies(own.stop - own.start, len(text.bytes))
            label(self.tables, text, candidates[own], scores[own], found, Traces(prints[own], words[own]))
            companies += self.gazetteer.shown(text.bytes, found)
        return Predictions(self.sectors, *self.decider(candidates, scores, recall_bias), companies)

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
