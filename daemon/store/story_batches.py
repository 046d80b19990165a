"""What the drift monitor reads: each batch's first-seen stories, in order, with their candidate scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, false, insert, select, update

from daemon.store.candidates import unpack
from daemon.store.tables.learning import story_batches


@dataclass(frozen=True, slots=True)
class StoryBatch:
    id: int
    created_at: datetime
    model_version: int
    article_ids: list[str]
    candidates: NDArray[np.void]
    """(n, k) of `candidates.CANDIDATE`."""


def append(connection: Connection, model_version: int, article_ids: Sequence[str], packed: NDArray[np.void]) -> None:
    if article_ids:
        row = {"model_version": model_version, "stories": len(article_ids), "article_ids": article_ids}
        connection.execute(insert(story_batches), row | {"candidates": packed.tobytes(), "claimed": False})


def claim(connection: Connection, limit: int) -> list[StoryBatch]:
    """Take the oldest unread batches. They carry a mark rather than trail a cursor, since ids commit out of order."""
    unread = story_batches.c.claimed == false()
    oldest = select(story_batches.c.id).where(unread).order_by(story_batches.c.id).limit(limit)
    marking = update(story_batches).where(unread, story_batches.c.id.in_(oldest)).values(claimed=True)
    return [
        StoryBatch(row.id, row.created_at, row.model_version, row.article_ids, unpack(row.candidates, row.stories))
        for row in sorted(connection.execute(marking.returning(story_batches)), key=lambda row: row.id)
    ]
