"""What the combiner is told about each candidate: the three classifiers' scores, and how the sectors relate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from classifiers.compiled import Array, loop, step
from classifiers.rote import ROTE_INPUTS

if TYPE_CHECKING:
    from scipy import sparse

INPUTS = (
    "margin",
    "lead over the best other candidate",
    "inverse rank",
    "log of the sector's size",
    "implied by other candidates",
    "usual companions present",
    "usual companions missing",
    "other candidates that exclude it",
    "no-sector margin",
    "log of the article's length",
    "DRO score",
    *ROTE_INPUTS,
)
_ALL, _OWN = len(INPUTS), len(INPUTS) - len(ROTE_INPUTS)


class Opinions(NamedTuple):
    """What the SVMs, DRO and Rote make of some articles. The first four are by article and candidate."""

    sectors: Array
    margins: Array
    dro: Array
    """NaN for a sector that is not rare."""
    rote: Array
    no_sector: Array
    """The margin of the SVM for articles in no sector."""
    lengths: Array


@dataclass(frozen=True)
class Cooccurrence:
    together: Array
    """(sectors, sectors): how many articles have both. The diagonal is each sector's size."""

    @classmethod
    def of(cls, labels: "sparse.csr_array") -> "Cooccurrence":
        return cls((labels.T @ labels).toarray().astype(np.float32, "C"))


@step
def gather(opinions: Opinions, together: Array) -> Array:
    """(articles, k, inputs)"""
    articles, places = opinions.sectors.shape
    inputs = np.empty((articles, places, _ALL), np.float32)
    _gather(opinions, together, np.empty((3, places), np.float32), inputs)
    return inputs


@loop
def _gather(opinions: Opinions, together: Array, spare: Array, inputs: Array) -> None:
    sectors, margins, dro, rote, no_sector, lengths = opinions
    places, zero, one = sectors.shape[1], np.float32(0), np.float32(1)
    belief, share, both = spare[0], spare[1], spare[2]
    for article in range(len(sectors)):
        believed = 0
        for place in range(places):
            belief[place] = min(1.0, max(0.0, margins[article, place] + 0.75))
            share[place] = belief[place] / (together[sectors[article, place], sectors[article, place]] + one)
            believed = place + 1 if belief[place] > 0 else believed
        length = np.log(np.float32(lengths[article] + 10))
        for place, sector in enumerate(sectors[article]):
            margin, size = margins[article, place], together[sector, sector]
            rival, rank, implied, present, missing, excluded = np.float32(-1.2), 1, zero, zero, zero, zero
            for other in range(places):
                both[other] = together[sector, np.uint64(sectors[article, other])]
                rival = max(rival, margins[article, other] - np.float32(9) * (other == place))
                rank += margins[article, other] > margin
                missing = max(missing, (one - belief[other]) * both[other] * (other != place))
            for other in range(believed):
                if other != place:
                    implied, present = (
                        max(implied, share[other] * both[other]),
                        max(present, belief[other] * both[other]),
                    )
                    excluded = max(excluded, belief[other] * (both[other] == 0))
            present, missing, excluded = (
                present / (size + one),
                missing / (size + one),
                excluded * size / (size + 10),
            )
            row = inputs[article, place]
            row[0], row[1], row[2] = min(margin, 2.0), min(max(margin - rival, -2.0), 2.0), 1 / rank
            row[3], row[4], row[5], row[6], row[7] = np.log(size + one) / 2 - 2, implied, present, missing, excluded
            row[8], row[9] = min(max(no_sector[article], -1.5), 1.5), length / 2 - 2.5
            row[10] = 0.0 if np.isnan(dro[article, place]) else min(max(dro[article, place] - margin, -1.5), 1.5)
            for at in range(len(ROTE_INPUTS)):
                row[_OWN + at] = rote[article, place, at]
