"""From stored batches to the monitor's view of them."""

from collections.abc import Sequence

import numpy as np

from daemon.store.story_batches import StoryBatch
from daemon.taxonomy import Taxonomy
from monitoring.stories import Array, Stories, widen


def from_batches(batches: Sequence[StoryBatch], taxonomy: Taxonomy) -> Stories:
    """The stories of one or more batches, under today's sectors."""
    ids = np.array([each for batch in batches for each in batch.article_ids], object)
    times, words = (np.concatenate([getattr(batch, name) for batch in batches]) for name in ("times", "words"))
    return Stories(ids, times, words, *current_scores(stack([batch.candidates for batch in batches]), taxonomy))


def stack(candidates: Sequence[Array]) -> Array:
    """Arrays of packed candidates, perhaps of different widths, as one."""
    width = max(each.shape[1] for each in candidates)
    return np.concatenate([widen(each, width) for each in candidates])


def current_scores(packed: Array, taxonomy: Taxonomy) -> tuple[Array, Array, Array]:
    """Packed candidates as sector ids, scores and choices. Merged sectors count once, and retired ones not at all."""
    current = np.zeros(len(taxonomy.sectors) + 1, np.int32)
    for sector_id in taxonomy.sectors:
        current[sector_id] = sector.id if (sector := taxonomy.current(sector_id)) else 0
    sectors = current[packed["sector_id"]]
    scores, chosen = packed["score"].astype(np.float32), packed["chosen"].copy()
    if (current != np.arange(len(current))).any():
        for later in range(1, sectors.shape[1]):
            same = sectors[:, :later] == sectors[:, later, None]
            chosen[:, :later] |= same & chosen[:, later, None]
            sectors[same.any(axis=1), later] = 0
        scores[sectors == 0], chosen[sectors == 0] = 0, False
    return sectors, scores, chosen
