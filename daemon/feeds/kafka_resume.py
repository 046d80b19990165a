"""Where to go on reading each partition. Reading a message again is always safe, so doubt means going back."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import structlog
from kafka import KafkaConsumer, TopicPartition

from daemon.store import positions
from daemon.store.database import Database
from daemon.store.positions import Position
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


@dataclass(frozen=True)
class Resumer:
    consumer: KafkaConsumer
    database: Database
    metrics: Metrics
    group_id: str
    topic: str
    timeout_ms: int

    def settle_start(self, start: Literal["earliest", "latest"] | datetime, numbers: set[int], topic_id: str) -> None:
        """On a database's first start, record where each partition begins. One added later is read whole."""
        if start == "earliest" or self._stored():
            return
        partitions = [TopicPartition(self.topic, number) for number in numbers]
        offsets = self.consumer.end_offsets(partitions, self.timeout_ms)
        if isinstance(start, datetime):
            times = dict.fromkeys(partitions, max(int(start.timestamp() * 1000), 0))
            found = self.consumer.offsets_for_times(times, self.timeout_ms)
            offsets |= {partition: first.offset for partition, first in found.items() if first}
        self._begin(offsets, topic_id)

    def resume(self, partitions: Collection[TopicPartition], topic_id: str) -> dict[int, Position]:
        """Seek to the earlier of Kafka's offset and the database's.

        Kafka's is the later for a database that is new or restored. It is the earlier after a crash between the two
        commits, or when an operator has moved the group back.
        """
        beginnings = self.consumer.beginning_offsets(list(partitions), self.timeout_ms)
        self._begin(beginnings, topic_id)
        stored = self._stored()
        ends = self.consumer.end_offsets(list(partitions), self.timeout_ms)  # after `stored`, which may still rise
        resumed = {}
        for partition, beginning in beginnings.items():
            position = self._within_log(stored[partition.partition], beginning, ends[partition], topic_id)
            offset, committed = position.next_offset, self.consumer.committed(partition, timeout_ms=self.timeout_ms)
            if committed is not None and committed > offset:
                place = {"topic": self.topic, "partition": partition.partition}
                log.warning("Kafka's offset is ahead of the database: rewinding", **place, start=committed, to=offset)
            elif committed is not None:
                offset = max(committed, beginning)
            self.consumer.seek(partition, offset)
            resumed[partition.partition] = position._replace(next_offset=offset)
        return resumed

    def truncated(self, offsets: Mapping[TopicPartition, int], topic_id: str) -> None:
        """The broker lost the end of these logs, and uses the offsets from here on again."""
        log.error("Kafka lost the end of its log: going back to where it differs", topic=self.topic)
        self.database.transact(lambda connection: positions.move(connection, self._positions(offsets, topic_id)))

    def _within_log(self, stored: Position, beginning: int, end: int, topic_id: str) -> Position:
        place = {"topic": self.topic, "partition": stored.partition_id}
        if stored.topic_id != topic_id or stored.next_offset > end:
            log.warning("The topic was recreated or cut short: reading it from its beginning", **place)
        elif stored.next_offset < beginning:
            self.metrics.expired.inc(beginning - stored.next_offset)
            log.error("Kafka deleted messages before they were read", **place, start=stored.next_offset, end=beginning)
        else:
            return stored
        moved = stored._replace(next_offset=beginning, topic_id=topic_id)
        self.database.transact(lambda connection: positions.move(connection, [moved]))
        return moved

    def _begin(self, offsets: Mapping[TopicPartition, int], topic_id: str) -> None:
        self.database.transact(lambda connection: positions.begin(connection, self._positions(offsets, topic_id)))

    def _positions(self, offsets: Mapping[TopicPartition, int], topic_id: str) -> list[Position]:
        return [Position(self.group_id, self.topic, each.partition, at, topic_id) for each, at in offsets.items()]

    def _stored(self) -> dict[int, Position]:
        with self.database.read() as connection:
            return positions.load(connection, self.group_id, self.topic)
