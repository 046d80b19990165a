"""What the drift monitor reads: each batch's first-seen stories, in order, with their scores, times and word keys.

A batch gets its `position` in the stream when the monitor has read it, since ids commit out of order. The latest read
batches are the monitor's windows, and older ones are deleted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from daemon.feeds.article import Article
from daemon.store.candidates import unpack
from daemon.store.tables.learning import story_batches

_UNREAD = story_batches.c.position.is_(None)


@dataclass(frozen=True, slots=True)
class StoryBatch:
    id: int
    created_at: datetime
    model_version: int
    article_ids: list[str]
    candidates: NDArray[np.void]
    """(n, k) of `candidates.CANDIDATE`."""
    times: NDArray[np.float64]
    sources: list[str | None]
    words: NDArray[np.uint16]
    """(n, w) from `classifiers.leads.lead_words`."""


def append(
    connection: Connection,
    model_version: int,
    stories: Sequence[Article],
    packed: NDArray[np.void],
    words: NDArray[np.uint16],
) -> None:
    if not stories:
        return
    now = datetime.now(UTC)
    times = np.array([(story.published_at or now).timestamp() for story in stories])
    row = {
        "created_at": now,
        "model_version": model_version,
        "stories": len(stories),
        "article_ids": [story.id for story in stories],
        "candidates": packed.tobytes(),
        "times": np.minimum(times, now.timestamp()).astype("<f8").tobytes(),
        "sources": [story.source for story in stories],
        "words": words.astype("<u2").tobytes(),
    }
    connection.execute(insert(story_batches), row)


def unread(connection: Connection, stories: int = 20_000) -> list[StoryBatch]:
    """The oldest unread batches: at most 1,000, and no more than it takes to have so many stories."""
    return _batches(connection, _UNREAD, story_batches.c.id, stories, 1000)


def latest(connection: Connection, stories: int) -> list[StoryBatch]:
    """The newest batches, read or not, that hold so many stories, oldest first."""
    return _batches(connection, story_batches.c.id.is_not(None), story_batches.c.id.desc(), stories, stories)[::-1]


def read_since(connection: Connection, position: int) -> list[StoryBatch]:
    """The read batches that reach past a position, in the order in which they were read."""
    query = select(story_batches).where(story_batches.c.position > position).order_by(story_batches.c.position)
    return list(map(_batch, connection.execute(query)))


def mark_read(connection: Connection, batches: Sequence[StoryBatch], position: int, forget_until: int) -> None:
    """Give each batch the position of its last story, counting on from `position`."""
    ends = position + np.cumsum([len(batch.article_ids) for batch in batches])
    rows = [{"batch": batch.id, "end": int(end)} for batch, end in zip(batches, ends, strict=True)]
    marking = update(story_batches).where(story_batches.c.id == bindparam("batch")).values(position=bindparam("end"))
    connection.execute(marking, rows)
    connection.execute(delete(story_batches).where(story_batches.c.position <= forget_until))


def _batches(
    connection: Connection, where: ColumnElement[bool], order: ColumnElement, stories: int, most: int
) -> list[StoryBatch]:
    sizes = connection.scalars(select(story_batches.c.stories).where(where).order_by(order).limit(most)).all()
    if not sizes:
        return []
    enough = int(np.searchsorted(np.cumsum(sizes), stories)) + 1
    return list(map(_batch, connection.execute(select(story_batches).where(where).order_by(order).limit(enough))))


def _batch(row: Row) -> StoryBatch:
    return StoryBatch(
        id=row.id,
        created_at=row.created_at,
        model_version=row.model_version,
        article_ids=row.article_ids,
        candidates=unpack(row.candidates, row.stories),
        times=np.frombuffer(row.times, "<f8"),
        sources=row.sources,
        words=np.frombuffer(row.words, "<u2").reshape(row.stories, -1),
    )
