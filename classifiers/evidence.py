"""What the combiner is told about each candidate: the three classifiers' scores, and how the sectors relate."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifiers.compiled import Array, kernel
from classifiers.rote import ROTE_INPUTS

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
_OWN = len(INPUTS) - len(ROTE_INPUTS)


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
    def of(cls, labels: sparse.csr_array) -> "Cooccurrence":
        return cls((labels.T @ labels).toarray().astype(np.float32, "C"))


def gather(opinions: Opinions, together: Array) -> Array:
    """(articles, k, inputs)"""
    sizes = together.diagonal() + 1
    return _gather(opinions, together, np.log(sizes) / 2 - 2, 1 / sizes)


@kernel
def _gather(opinions: Opinions, together: Array, size_input: Array, per_size: Array) -> Array:
    sectors, margins, dro, rote, no_sector, lengths = opinions
    inputs = np.empty((len(sectors), sectors.shape[1], len(INPUTS)), np.float32)
    places, zero = sectors.shape[1], np.float32(0)
    belief, share, both = np.empty(places, np.float32), np.empty(places, np.float32), np.empty(places, np.float32)
    for article in range(len(sectors)):
        believed = 0
        for place in range(places):
            belief[place] = min(1.0, max(0.0, margins[article, place] + 0.75))
            share[place] = belief[place] * per_size[sectors[article, place]]
            believed = place + 1 if belief[place] > 0 else believed
        length = np.log(np.float32(lengths[article] + 10))
        for place, sector in enumerate(sectors[article]):
            margin, size = margins[article, place], together[sector, sector]
            rival, rank, implied, present, missing, excluded = np.float32(-1.2), 1, zero, zero, zero, zero
            for other in range(places):
                both[other] = together[sector, np.uint64(sectors[article, other])]
                rival = max(rival, margins[article, other] - np.float32(9) * (other == place))
                rank += margins[article, other] > margin
                missing = max(missing, (np.float32(1) - belief[other]) * both[other] * (other != place))
            for other in range(believed):
                if other != place:
                    implied, present = (
                        max(implied, share[other] * both[other]),
                        max(present, belief[other] * both[other]),
                    )
                    excluded = max(excluded, belief[other] * (both[other] == 0))
            present, missing, excluded = (
                present * per_size[sector],
                missing * per_size[sector],
                excluded * size / (size + 10),
            )
            row = inputs[article, place]
            row[0], row[1], row[2] = min(margin, 2.0), min(max(margin - rival, -2.0), 2.0), 1 / rank
            row[3], row[4], row[5], row[6], row[7] = size_input[sector], implied, present, missing, excluded
            row[8], row[9] = min(max(no_sector[article], -1.5), 1.5), length / 2 - 2.5
            row[10] = 0.0 if np.isnan(dro[article, place]) else min(max(dro[article, place] - margin, -1.5), 1.5)
            for at in range(len(ROTE_INPUTS)):
                row[_OWN + at] = rote[article, place, at]
    return inputs
