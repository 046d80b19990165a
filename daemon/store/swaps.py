"""The changes of serving model, and where each falls in the news."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from daemon.store.tables.access import audit_log
from daemon.store.tables.stream import articles

_ACTIONS = ("promote model", "roll back model")


@dataclass(frozen=True, slots=True)
class Swap:
    """`news_time` is when the first article after the swap was published, and null until one comes."""

    model_version: int
    before: int
    actor: str
    swapped_at: datetime
    news_time: datetime | None


def latest(connection: Connection, limit: int) -> list[Swap]:
    """The newest first. The first model replaced none, and is left out."""
    entries = select(audit_log).where(audit_log.c.action.in_(_ACTIONS)).order_by(audit_log.c.id.desc()).limit(limit)
    return [
        Swap(row.detail["version"], before, row.actor, row.created_at, _news_time(connection, row.created_at))
        for row in connection.execute(entries).all()
        if (before := row.detail.get("before")) not in (None, row.detail["version"])
    ]


def _news_time(connection: Connection, time: datetime) -> datetime | None:
    received = articles.c.received_at
    next_batch = select(func.min(received)).where(received >= time).correlate(None).scalar_subquery()
    earliest = func.min(func.coalesce(articles.c.published_at, received))
    return connection.scalar(select(earliest).where(received == next_batch))
