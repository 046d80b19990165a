"""Messages that could not be read, kept whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, delete, false, func, select, true, update

from daemon.errors import InputError
from daemon.feeds.errors import PURGED
from daemon.store.database import upsert
from daemon.store.tables.stream import rejects

PAGE_ROWS = 1000
PAGE_BYTES = 16 << 20


class Reject(NamedTuple):
    """For a file, `topic` is "file:" and its path, and `message_offset` is the line."""

    topic: str
    partition_id: int
    message_offset: int
    message_key: bytes | None
    payload: bytes
    cause: str
    detail: str
    sent_at_ms: int = 0


@dataclass(frozen=True, slots=True)
class Entry:
    """A stored reject without its content."""

    id: int
    created_at: datetime
    topic: str
    partition: int
    offset: int
    cause: str
    detail: str
    bytes: int


_ENTRIES: Select = select(
    *rejects.c["id", "created_at", "topic", "partition_id", "message_offset", "cause", "detail"],
    func.length(rejects.c.payload),
)
NOT_FORWARDED = rejects.c.forwarded == false()


def save(connection: Connection, found: Iterable[Reject]) -> list[str]:
    """Store those not yet stored, and return their causes."""
    rows = [
        reject._asdict()
        | {
            "payload_hash": sha256(reject.payload).hexdigest(),
            "topic": _storable(reject.topic),
            "detail": _storable(reject.detail),
        }
        for reject in sorted(found, key=lambda reject: reject[:3])
    ]
    if not rows:
        return []
    return list(
        connection.scalars(upsert(connection, rejects).on_conflict_do_nothing().returning(rejects.c.cause), rows)
    )


def matching(ids: Sequence[int] = (), cause: str | None = None, not_from: str | None = None) -> ColumnElement[bool]:
    """Only the arguments that are given narrow the choice."""
    conditions = (
        (ids, rejects.c.id.in_(ids)),
        (cause, rejects.c.cause == cause),
        (not_from, rejects.c.topic != not_from),
    )
    return and_(true(), *(condition for given, condition in conditions if given))


def newest(connection: Connection, limit: int, cause: str | None = None) -> list[Entry]:
    query = _ENTRIES.where(matching(cause=cause)).order_by(rejects.c.id.desc()).limit(limit)
    return [Entry(*row) for row in connection.execute(query)]


def counts(connection: Connection) -> dict[str, int]:
    """By cause, the commonest first."""
    query = select(rejects.c.cause, func.count()).group_by(rejects.c.cause).order_by(func.count().desc())
    return dict(connection.execute(query).all())


def load(connection: Connection, reject_id: int) -> tuple[Entry, Reject]:
    row = connection.execute(_ENTRIES.where(rejects.c.id == reject_id)).one_or_none()
    if row is None:
        raise InputError(f"There is no reject {reject_id}: see `sectorwire rejects list`.")
    return Entry(*row), page(connection, rejects.c.id == reject_id)[reject_id]


def page(connection: Connection, *conditions: ColumnElement[bool], after: int = 0) -> dict[int, Reject]:
    """The next rejects by id, as many as fit in a bounded amount of memory."""
    sizes = select(rejects.c.id, func.length(rejects.c.payload)).where(*conditions, rejects.c.id > after)
    ids, total = [], 0
    for reject_id, size in connection.execute(sizes.order_by(rejects.c.id).limit(PAGE_ROWS)).all():
        ids.append(reject_id)
        if (total := total + size) > PAGE_BYTES:
            break
    if not ids:
        return {}
    query = select(*rejects.c["id", *Reject._fields]).where(rejects.c.id.in_(ids)).order_by(rejects.c.id)
    return {row.id: Reject(*row[1:]) for row in connection.execute(query)}


def scan(connection: Connection) -> Iterator[tuple[int, Reject]]:
    after = 0
    while found := page(connection, after=after):
        yield from found.items()
        after = max(found)


def mark_forwarded(connection: Connection, ids: Iterable[int]) -> None:
    connection.execute(update(rejects).where(rejects.c.id.in_(list(ids))).values(forwarded=True))


def erase(connection: Connection, reject_id: int) -> None:
    blank = {"payload": b"", "message_key": None, "cause": PURGED, "detail": "its content was purged"}
    connection.execute(update(rejects).filter_by(id=reject_id).values(**blank, forwarded=True))


def remove(connection: Connection, ids: Iterable[int]) -> None:
    connection.execute(delete(rejects).where(rejects.c.id.in_(list(ids))))


def _storable(text: str) -> str:
    """Escape the NULs and lone surrogates that a detail may quote from the message."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
