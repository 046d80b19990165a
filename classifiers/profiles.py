"""What a model knows of one company."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from classifiers.names.matcher import COMPANY_ALONE

if TYPE_CHECKING:
    from classifiers.model import Model


@dataclass(frozen=True)
class CompanyProfile:
    name: str
    is_company: bool
    variants: list[str]
    articles: int
    sectors: dict[str, int]
    """Its articles in each sector that it points to, the largest first."""
    listed_sectors: list[str]


def profile(model: "Model", name: str) -> CompanyProfile | None:
    gazetteer, shown_as = model.gazetteer, model.decider.shown_as
    entity = int(gazetteer.entities_named([name])[0])
    if entity < 0:
        return None
    variants = np.flatnonzero(gazetteer.variant_entity == entity)
    sectors: dict[str, int] = {}
    for sector, count in sorted(model.rote.of_entity(entity).items(), key=lambda pair: -pair[1]):
        if shown_as[sector] >= 0:  # merged sectors may share articles, so the larger count stands for both
            sectors.setdefault(model.sectors[shown_as[sector]], count)
    shown, traits = gazetteer.entities[entity], gazetteer.variant_traits[variants]
    spellings = [gazetteer.variants[variant] for variant in variants]
    return CompanyProfile(
        name=shown,
        is_company=bool((traits & COMPANY_ALONE).any() or shown not in spellings),
        variants=list(dict.fromkeys([shown, *spellings])),
        articles=int(model.rote.articles[entity]),
        sectors=sectors,
        listed_sectors=sorted({model.sectors[at] for at in shown_as[model.listed.of_entity(entity)] if at >= 0}),
    )
