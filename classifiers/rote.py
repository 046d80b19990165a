"""The Rote classifier: the sectors that an article's names have been seen with (Du et al.)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifiers.compiled import Array, kernel, loop
from classifiers.features import prominence
from classifiers.keytable import claim, scratch
from classifiers.names.matcher import UNKNOWN, Mentions
from classifiers.text import Tokens

ROTE_INPUTS = ("company share", "name share", "mean share", "article's best company share")
"""A name's share for a sector is count / (articles + 1)."""
_HALF_WEIGHT_WORDS = 60.0
_LEAST_ODDS_RATIO = 2.0


class Named(NamedTuple):
    """Article i names the distinct entities entity[starts[i]:starts[i+1]]."""

    starts: Array
    entity: Array
    salience: Array
    """From 0 to 1: how early and how often it is named."""
    is_company: Array


@dataclass(frozen=True)
class Rote:
    """Entity e is in articles[e] articles, of which counts[i] have sectors[i], for i in starts[e]:starts[e+1]."""

    articles: Array
    starts: Array
    sectors: Array
    counts: Array

    def of_entity(self, entity: int) -> dict[int, int]:
        """Counts by sector."""
        pairs = slice(self.starts[entity], self.starts[entity + 1])
        return dict(zip(self.sectors[pairs].tolist(), self.counts[pairs].tolist(), strict=True))

    def consult(self, named: Named, articles: Array, candidates: Array, sector_count: int) -> Array:
        """(articles, k, inputs). Rote's best sector for an article replaces its last candidate, if it is not one."""
        return _consult(
            self.articles, self.starts, self.sectors, self.counts, named, articles, candidates, sector_count
        )


def learn_rote(naming: sparse.csr_array, labels: sparse.csr_array) -> Rote:
    """From which articles name which entities, and have which sectors.

    A publisher, a city or a weekday is seen with every sector at about its usual rate, so a pair is kept only if the
    name raises the sector's odds.
    """
    articles, pairs = naming.sum(axis=0), (naming.T @ labels).tocoo()
    share = pairs.data / (articles[pairs.row] + 1)
    others = (labels.sum(axis=0)[pairs.col] - pairs.data + 1) / (labels.shape[0] - articles[pairs.row] + 2)
    kept = (share * (1 - others) >= _LEAST_ODDS_RATIO * others * (1 - share)) & (share >= 0.02)
    kept &= articles[pairs.row] <= 0.9 * labels.shape[0]
    table = sparse.csr_array((pairs.data[kept], (pairs.row[kept], pairs.col[kept])), pairs.shape)
    return Rote(*(part.astype(np.int32) for part in (articles, table.indptr, table.indices, table.data)))


def find_named(tokens: Tokens, mentions: Mentions) -> Named:
    most = len(mentions.key)
    named = Named(np.zeros_like(mentions.starts), *(np.zeros(most, kind) for kind in (np.int32, np.float32, np.bool_)))
    end = _find_named(tokens.sections, mentions, scratch(most), np.empty(most, np.uint64), named)
    return Named(
        named.starts, named.entity[:end], named.salience[:end] / (named.salience[:end] + 1), named.is_company[:end]
    )


@loop
def _find_named(sections: Array, mentions: Mentions, slots: Array, keys: Array, named: Named) -> int:
    starts, entity, weight, is_company = named
    end = 0
    for article in range(len(starts) - 1):
        for mention in range(mentions.starts[article], mentions.starts[article + 1]):
            if mentions.entity[mention] != UNKNOWN:
                at = claim(slots, keys, starts[article], end, mentions.key[mention])
                entity[at] = mentions.entity[mention]
                weight[at] += prominence(mentions.first[mention] - sections[2 * article + 1], _HALF_WEIGHT_WORDS)
                is_company[at] |= mentions.is_company[mention]
                end += at == end
        starts[article + 1] = end
    return end


@kernel
def _consult(
    totals: Array,
    starts: Array,
    sectors: Array,
    counts: Array,
    named: Named,
    articles: Array,
    candidates: Array,
    sector_count: int,
) -> Array:
    inputs = np.empty((len(articles), candidates.shape[1], len(ROTE_INPUTS)), np.float32)
    seen = np.empty((sector_count, 3), np.float32)
    for row, article in enumerate(articles):
        seen[:] = 0
        mass, best_company, best_name, best_sector = 0.2, 0.0, 0.1, -1
        for at in range(named.starts[article], named.starts[article + 1]):
            entity, salience, is_company = named.entity[at], named.salience[at], named.is_company[at]
            voice = salience * salience * (1.0 if is_company else 0.3) * (totals[entity] > 0)
            mass += voice
            for pair in range(starts[entity], starts[entity + 1]):
                sector, share = sectors[pair], counts[pair] / (totals[entity] + 1)
                strength = share * salience
                seen[sector, 0] = max(seen[sector, 0], strength * is_company)
                seen[sector, 1] = max(seen[sector, 1], strength * totals[entity] / (totals[entity] + 2))
                seen[sector, 2] += share * voice
                best_company = max(best_company, strength * is_company)
                if strength > best_name:
                    best_name, best_sector = strength, sector
        if best_sector >= 0 and best_sector not in candidates[row]:
            candidates[row, -1] = best_sector
        for place, sector in enumerate(candidates[row]):
            inputs[row, place, 0], inputs[row, place, 1] = seen[sector, 0], seen[sector, 1]
            inputs[row, place, 2], inputs[row, place, 3] = seen[sector, 2] / mass, best_company
    return inputs
