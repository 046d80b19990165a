"""The sectors that the operator's own list gives to companies. They need no training article to take effect."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifiers.compiled import Array, loop
from classifiers.names.matcher import Gazetteer
from classifiers.records import ListedCompany
from classifiers.rote import Named

LISTED_SCORE = 0.75
"""The least score of a listed sector. It is above every threshold, unless the operator asks for surer labels."""
LEAST_SALIENCE = 0.4
"""Reached by a name in the title, in the first 30 words, or again and again."""


class ListedSectors(NamedTuple):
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


@loop
def apply_list(listed: ListedSectors, named: Named, candidates: Array, scores: Array) -> None:
    """Raises the scores of the sectors of each article's main companies, in place of its weakest candidates."""
    for article in range(len(candidates) if len(listed.sectors) else 0):
        own, score = candidates[article], scores[article]
        for at in range(named.starts[article], named.starts[article + 1]):
            if not named.is_company[at] or named.salience[at] < LEAST_SALIENCE:
                continue
            for sector in listed.sectors[listed.starts[named.entity[at]] : listed.starts[named.entity[at] + 1]]:
                place = 0
                for other in range(len(own)):
                    if own[place] != sector and (own[other] == sector or score[other] < score[place]):
                        place = other
                if score[place] < LISTED_SCORE:
                    own[place], score[place] = sector, LISTED_SCORE
