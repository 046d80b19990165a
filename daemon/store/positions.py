"""How far into each Kafka partition the stored articles reach."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, case, select, update

from daemon.errors import ConflictError
from daemon.store.database import insert_missing, overwrite
from daemon.store.tables.stream import kafka_positions


class Position(NamedTuple):
    group_id: str
    topic: str
    partition_id: int
    next_offset: int
    topic_id: str = ""
    """Tells a recreated topic from the one that had its name. Brokers before 2.8 give none."""


class Advance(NamedTuple):
    """A batch's stretch of one partition."""

    start: Position
    next_offset: int


_stored = kafka_positions.c
_ADVANCE = (
    update(kafka_positions)
    .where(*(_stored[name] == bindparam(f"at_{name}") for name in ("group_id", "topic", "partition_id", "topic_id")))
    .where(_stored.next_offset >= bindparam("at_next_offset"))
    .values(next_offset=case((_stored.next_offset < bindparam("to"), bindparam("to")), else_=_stored.next_offset))
)


def advance(connection: Connection, advances: Sequence[Advance]) -> None:
    """Refuses to leave a hole, as there would be if the database had lost commits under a running daemon."""
    rows = [
        {f"at_{name}": value for name, value in start._asdict().items()} | {"to": next_offset}
        for start, next_offset in sorted(advances)
    ]
    if rows and connection.execute(_ADVANCE, rows).rowcount != len(rows):
        raise ConflictError("The database does not reach the start of this batch.")


def begin(connection: Connection, positions: Iterable[Position]) -> None:
    """Give a position to the partitions that have none."""
    insert_missing(connection, kafka_positions, [position._asdict() for position in sorted(positions)])


def move(connection: Connection, positions: Iterable[Position]) -> None:
    """Set positions, whatever they were."""
    overwrite(connection, kafka_positions, [position._asdict() for position in sorted(positions)])


def load(connection: Connection, group_id: str, topic: str) -> dict[int, Position]:
    query = select(kafka_positions).filter_by(group_id=group_id, topic=topic)
    return {row.partition_id: Position(*row) for row in connection.execute(query)}
