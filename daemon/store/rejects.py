"""Messages that could not be read, kept whole."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import Connection

from daemon.store.database import upsert
from daemon.store.tables.stream import rejects


class Reject(NamedTuple):
    """For a file, `topic` is "file:" and its path, and `message_offset` is the line."""

    topic: str
    partition_id: int
    message_offset: int
    message_key: bytes | None
    payload: bytes
    cause: str
    detail: str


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


def _storable(text: str) -> str:
    """Escape the NULs and lone surrogates that a detail may quote from the message."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
