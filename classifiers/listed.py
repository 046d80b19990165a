"""The sectors that the operator's own list gives to companies. They need no training article to take effect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.compiled import Array, kernel
from classifiers.names.matcher import Gazetteer
from classifiers.records import ListedCompany
from classifiers.rote import Named

LISTED_SCORE = 0.75
"""The least score of a listed sector. It is above every threshold, unless the operator asks for surer labels."""
LEAST_SALIENCE = 0.4
"""Reached by a name in the title, in the first 30 words, or again and again."""


@dataclass(frozen=True)
class ListedSectors:
    """Entity e has the sectors[starts[e]:starts[e+1]]."""

    starts: Array
    sectors: Array

    @classmethod
    def of(cls, companies: Sequence[ListedCompany], gazetteer: Gazetteer, sectors: Sequence[str]) -> "ListedSectors":
        index = {sector: at for at, sector in enumerate(sectors)}
        entities = gazetteer.entities_named([company.name for company in companies]).tolist()
        pairs = {
            (entity, index[sector])
            for entity, company in zip(entities, companies, strict=True)
            for sector in company.sectors
            if entity >= 0
        }
        owners, listed = np.array(sorted(pairs), np.int32).reshape(-1, 2).T
        return cls(np.searchsorted(owners, np.arange(len(gazetteer.entities) + 1)).astype(np.int32), listed.copy())

    def of_entity(self, entity: int) -> list[int]:
        return self.sectors[self.starts[entity] : self.starts[entity + 1]].tolist()

    def apply(self, named: Named, candidates: Array, scores: Array) -> None:
        """Raises the scores of the sectors of each article's main companies, in place of its weakest candidates."""
        if len(self.sectors):
            _apply(self.starts, self.sectors, named, candidates, scores)


@kernel
def _apply(starts: Array, sectors: Array, named: Named, candidates: Array, scores: Array) -> None:
    for article in range(len(candidates)):
        for at in range(named.starts[article], named.starts[article + 1]):
            if not named.is_company[at] or named.salience[at] < LEAST_SALIENCE:
                continue
            for sector in sectors[starts[named.entity[at]] : starts[named.entity[at] + 1]]:
                known = candidates[article] == sector
                place = np.argmax(known) if known.any() else np.argmin(scores[article])
                if scores[article, place] < LISTED_SCORE:
                    candidates[article, place], scores[article, place] = sector, LISTED_SCORE
