"""How far into each Kafka partition the stored articles reach."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, select

from daemon.store.database import overwrite
from daemon.store.tables.stream import kafka_positions


class Position(NamedTuple):
    group_id: str
    topic: str
    partition_id: int
    next_offset: int


def save(connection: Connection, positions: Iterable[Position]) -> None:
    """Overwrite, even with a lower offset: a recreated topic starts again, and a low offset only repeats messages."""
    overwrite(connection, kafka_positions, [position._asdict() for position in sorted(positions)])


def load(connection: Connection, group_id: str, topic: str) -> dict[int, int]:
    """The next offset of each partition."""
    query = select(kafka_positions).filter_by(group_id=group_id, topic=topic)
    return {row.partition_id: row.next_offset for row in connection.execute(query)}
