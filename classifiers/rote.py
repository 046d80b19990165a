"""The Rote classifier: the sectors that an article's names have been seen with (Du et al.)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classifiers.compiled import Array, loop, step
from classifiers.features import prominence
from classifiers.keytable import claim, scratch
from classifiers.memory import choose, prefetch
from classifiers.names.matcher import UNKNOWN, Mentions
from classifiers.text import Tokens

if TYPE_CHECKING:
    from scipy import sparse

ROTE_INPUTS = ("company share", "name share", "mean share", "article's best company share")
"""A name's share for a sector is count / (articles + 1)."""
_HALF_WEIGHT_WORDS = 60
_LEAST_ODDS_RATIO = 2.0


class Named(NamedTuple):
    """Article i names the distinct entities entity[starts[i]:starts[i+1]]."""

    starts: Array
    entity: Array
    salience: Array
    """From 0 to 1: how early and how often it is named."""
    is_company: Array

    def of_articles(self, articles: Array) -> "Named":
        sizes = np.diff(self.starts)[articles]
        starts = np.append(0, np.cumsum(sizes))
        places = np.arange(starts[-1]) + np.repeat(self.starts[articles] - starts[:-1], sizes)
        return Named(starts, *(part[places] for part in self[1:]))


class Rote(NamedTuple):
    """Entity e is in articles[e] articles, of which counts[i] have sectors[i], for i in starts[e]:starts[e+1]."""

    articles: Array
    starts: Array
    sectors: Array
    counts: Array

    def of_entity(self, entity: int) -> dict[int, int]:
        """Counts by sector."""
        pairs = slice(self.starts[entity], self.starts[entity + 1])
        return dict(zip(self.sectors[pairs].tolist(), self.counts[pairs].tolist(), strict=True))


def learn_rote(naming: "sparse.csr_array", labels: "sparse.csr_array") -> Rote:
    """From which articles name which entities, and have which sectors.

    A publisher, a city or a weekday is seen with every sector at about its usual rate, so a pair is kept only if the
    name raises the sector's odds.
    """
    articles, pairs = naming.sum(axis=0), (naming.T @ labels).tocoo()
    share = pairs.data / (articles[pairs.row] + 1)
    others = (labels.sum(axis=0)[pairs.col] - pairs.data + 1) / (labels.shape[0] - articles[pairs.row] + 2)
    kept = (share * (1 - others) >= _LEAST_ODDS_RATIO * others * (1 - share)) & (share >= 0.02)
    kept &= articles[pairs.row] <= 0.9 * labels.shape[0]
    pairs.data[~kept] = 0
    pairs.eliminate_zeros()
    table = pairs.tocsr()
    return Rote(*(part.astype(np.int32) for part in (articles, table.indptr, table.indices, table.data)))


@step
def find_named(tokens: Tokens, mentions: Mentions) -> Named:
    most, starts = len(mentions.key), np.empty(len(mentions.starts), np.int64)
    entity, salience, is_company = np.empty(most, np.int32), np.empty(most, np.float32), np.empty(most, np.bool_)
    room = Named(starts, entity, salience, is_company)
    end = _find_named(tokens.sections, mentions, scratch(most), np.empty(most, np.uint64), room)
    return Named(starts, entity[:end], salience[:end], is_company[:end])


@loop
def _find_named(sections: Array, mentions: Mentions, slots: Array, keys: Array, named: Named) -> int:
    starts, entity, weight, is_company = named
    starts[0] = end = 0
    for article in range(len(starts) - 1):
        for mention in range(mentions.starts[article], mentions.starts[article + 1]):
            if mentions.entity[mention] != UNKNOWN:
                weight[end], is_company[end] = 0, False
                at, end = claim(slots, keys, starts[article], end, mentions.key[mention])
                entity[at] = mentions.entity[mention]
                weight[at] += prominence(mentions.first[mention] - sections[2 * article + 1], _HALF_WEIGHT_WORDS)
                is_company[at] |= mentions.is_company[mention]
        starts[article + 1] = end
    for at in range(end):
        weight[at] /= weight[at] + np.float32(1)
    return end


@step
def consult(rote: Rote, named: Named, candidates: Array, sector_count: int) -> Array:
    """(articles, k, inputs). Rote's best sector for an article replaces its last candidate, if it is not one."""
    inputs = np.empty((len(candidates), candidates.shape[1], len(ROTE_INPUTS)), np.float32)
    _consult(rote, named, candidates, np.empty((3, sector_count), np.float32), inputs)
    return inputs


@loop
def _consult(rote: Rote, named: Named, candidates: Array, seen: Array, inputs: Array) -> None:
    last = len(named.entity) - 1
    for article in range(len(candidates)):
        for row in range(3):
            for column in range(seen.shape[1]):
                seen[row, column] = 0
        mass, best_company, best_name, best_sector = np.float32(0.2), np.float32(0), np.float32(0.1), -1
        for at in range(named.starts[article], named.starts[article + 1]):
            soon, later = named.entity[min(at + 4, last)], named.entity[min(at + 8, last)]
            prefetch(rote.sectors, rote.starts[soon]), prefetch(rote.counts, rote.starts[soon])
            prefetch(rote.starts, later), prefetch(rote.articles, later)
            entity, salience, is_company = named.entity[at], named.salience[at], np.float32(named.is_company[at])
            total = np.float32(rote.articles[entity])
            voice = salience * salience * max(is_company, np.float32(0.3)) * np.float32(total > 0)
            each, trust, best = np.float32(1) / (total + np.float32(1)), total / (total + np.float32(2)), 0
            for pair in range(np.uint64(rote.starts[entity]), np.uint64(rote.starts[entity + 1])):
                sector, share = np.uint64(rote.sectors[pair]), np.float32(rote.counts[pair]) * each
                seen[0, sector] = max(seen[0, sector], share * salience * is_company)
                seen[1, sector] = max(seen[1, sector], share * salience * trust)
                seen[2, sector] += share * voice
                best = max(best, np.int64(rote.counts[pair]) << 16 | 0xFFFF - rote.sectors[pair])
            strength, mass = np.float32(best >> 16) * each * salience, mass + voice
            best_sector = choose(strength > best_name, 0xFFFF - (best & 0xFFFF), best_sector)
            best_company, best_name = max(best_company, strength * is_company), max(best_name, strength)
        is_missing = best_sector >= 0
        for place in range(candidates.shape[1]):
            is_missing &= candidates[article, place] != best_sector
        if is_missing:
            candidates[article, -1] = best_sector
        for place in range(candidates.shape[1]):
            sector, own = np.uint64(candidates[article, place]), inputs[article, place]
            own[0], own[1], own[2], own[3] = seen[0, sector], seen[1, sector], seen[2, sector] / mass, best_company
