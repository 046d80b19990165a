"""Lays out a candidate and the serving model for the gate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.records import Example
from classifiers.text import fingerprints
from daemon.learning.stories import current_scores, stack
from daemon.serving import Labeller
from daemon.store import candidates
from daemon.store.models import OutOfFold
from monitoring.gate import Trial, Verdict, judge
from monitoring.stories import Array


@dataclass(frozen=True, slots=True)
class Incumbent:
    labeller: Labeller
    out_of_fold: OutOfFold
    rows: Mapping[str, int]
    """The row of `out_of_fold` for each article that it was trained on, under any label."""


def verdict(examples: Sequence[Example], scores: OutOfFold, abstains: bool, incumbent: Incumbent) -> Verdict:
    """`scores` are the candidate's for the examples. The incumbent's taxonomy must know all of their sectors."""
    taxonomy = incumbent.labeller.taxonomy
    shape = len(examples), len(taxonomy.sectors) + 1

    def matrix(sectors: Array, values: Array) -> sparse.csr_array:
        return sparse.csr_array(
            (values[values > 0].astype(np.float32), (values.nonzero()[0], sectors[values > 0])), shape
        )

    ids = {name: taxonomy.get(name).id for name in {name for example in examples for name in example.labels}}
    true = np.array([(row, ids[name]) for row, each in enumerate(examples) for name in each.labels]).reshape(-1, 2)
    serving_sectors, _, serving_chosen = current_scores(_unbiased_scores(examples, incumbent), taxonomy)
    sectors, probabilities, chosen = current_scores(scores.candidates, taxonomy)
    if not (abstains := abstains and not incumbent.labeller.model.decider.every_article_has_sector):
        # Where only one of them must give every article a sector, that is the operator's choice and no fault.
        for each in (serving_chosen, chosen):
            each[:, 0] |= ~each.any(axis=1)
    trial = Trial(
        sectors=["", *(sector.name for sector in taxonomy.sectors.values())],
        truth=sparse.csr_array((np.ones(len(true), np.float32), tuple(true.T)), shape),
        serving=matrix(serving_sectors, serving_chosen),
        candidate=matrix(sectors, chosen),
        candidate_scores=matrix(sectors, probabilities),
        is_new=~np.isin(scores.label_ids, incumbent.out_of_fold.label_ids),
        batches=np.array([example.batch for example in examples]),
        known=np.isin(np.arange(shape[1]), incumbent.labeller.sector_ids),
        abstains=abstains,
    )
    return judge(trial)


def _unbiased_scores(examples: Sequence[Example], incumbent: Incumbent) -> Array:
    """Out of fold for the stories that it was trained on, copies included, and as it would serve them for the rest."""
    prints = fingerprints([each.title for each in examples], [each.body for each in examples]).tolist()
    seen = {
        key: incumbent.rows[each.id] for key, each in zip(prints, examples, strict=True) if each.id in incumbent.rows
    }
    rows = np.array(
        [incumbent.rows.get(each.id, seen.get(key, -1)) for key, each in zip(prints, examples, strict=True)]
    )
    unseen, known = np.flatnonzero(rows < 0).tolist(), incumbent.out_of_fold.candidates
    if not unseen:
        return known[rows]
    labeller = incumbent.labeller
    fresh = labeller.model.predict([examples[at].title for at in unseen], [examples[at].body for at in unseen])
    rows[unseen] = len(known) + np.arange(len(unseen))
    return stack([known, candidates.pack(fresh, labeller.sector_ids)])[rows]
