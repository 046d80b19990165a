"""Articles from a Kafka topic. The database says where to resume, and offsets are committed only after it."""

from queue import SimpleQueue
from typing import Any

import structlog
from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from daemon.batch import Batch, arrival
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError
from daemon.feeds.kafka_errors import translating_faults
from daemon.settings import Settings
from daemon.store import installation, positions
from daemon.store.database import Database
from daemon.store.positions import Position
from daemon.store.rejects import Reject
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

POLL_MILLISECONDS = 200
COMMIT_MILLISECONDS = 5000


class _Assignments(ConsumerRebalanceListener):
    """Runs on the client's I/O thread, which must not block, so it only leaves a note for the loop."""

    def __init__(self) -> None:
        self.notes: SimpleQueue[set[TopicPartition]] = SimpleQueue()

    def on_partitions_assigned(self, assigned: Any) -> None:
        self.notes.put(set(assigned))

    def on_partitions_revoked(self, revoked: Any) -> None:
        """Nothing is pending: a batch is stored and acknowledged before the next poll."""


class KafkaSource:
    def __init__(self, settings: Settings, database: Database, metrics: Metrics) -> None:
        self._settings, self._database, self._metrics = settings, database, metrics
        self._topic = settings.kafka_topic
        self._decode = Decoder(settings).decode
        self._assignments = _Assignments()
        with database.read() as connection:
            self.group_id = settings.kafka_group_id or f"sectorwire-{installation.load(connection).identity}"
        session_milliseconds = int(settings.kafka_session_timeout * 1000)
        with translating_faults(settings):
            self._consumer = KafkaConsumer(
                **settings.kafka_client_options(),
                group_id=self.group_id,
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                isolation_level="read_committed",
                allow_auto_create_topics=False,
                session_timeout_ms=session_milliseconds,
                heartbeat_interval_ms=min(session_milliseconds // 5, 3000),
                fetch_max_wait_ms=POLL_MILLISECONDS,
                fetch_max_bytes=16 << 20,
                max_partition_fetch_bytes=4 << 20,
                metadata_max_age_ms=10_000,  # how soon a new topic or partition is noticed
            )
            if not self._consumer.partitions_for_topic(self._topic):
                log.warning("The topic does not exist: waiting for it", topic=self._topic)

    def poll(self) -> Batch:
        with translating_faults(self._settings):
            # A member that does not poll holds up its group, so join only when the loop is ready to read.
            if not self._consumer.subscription():
                self._consumer.subscribe([self._topic], listener=self._assignments)
            polled = self._consumer.poll(POLL_MILLISECONDS, self._settings.batch_size)
            while not self._assignments.notes.empty():
                assigned = self._assignments.notes.get()
                self._resume(assigned & self._consumer.assignment())
                polled = {partition: records for partition, records in polled.items() if partition not in assigned}
        batch = Batch()
        for partition, records in polled.items():
            self._read(records, batch)
            batch.positions.append(Position(self.group_id, self._topic, partition.partition, records[-1].offset + 1))
        self._report_lag()
        return batch

    def acknowledge(self, batch: Batch) -> None:
        offsets = {
            TopicPartition(position.topic, position.partition_id): OffsetAndMetadata(position.next_offset, "", -1)
            for position in batch.positions
        }
        try:
            self._consumer.commit(offsets, COMMIT_MILLISECONDS)
        except KafkaError as error:
            self._metrics.commit_failures.inc()
            log.warning("Offsets were not committed, so stored messages may come again", reason=str(error))

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=COMMIT_MILLISECONDS)

    def _read(self, records: list[Any], batch: Batch) -> None:
        batch.messages += len(records)
        for record in records:
            try:
                for article in self._decode(record.value, record.key):
                    batch.articles.append(article)
                    batch.arrivals.append(arrival(record.timestamp, record.offset))
            except DecodeError as error:
                place = record.topic, record.partition, record.offset
                batch.rejects.append(Reject(*place, record.key, record.value or b"", error.cause, error.detail))

    def _resume(self, partitions: set[TopicPartition]) -> None:
        """Go to the earlier of Kafka's offset and the database's, or to the beginning where either has none.

        Kafka is ahead of a database that is new or restored. The database is ahead after a crash between the two
        commits, or when the topic was recreated. Reading a message again is always safe.
        """
        self._metrics.lag.clear()
        if not partitions:
            return
        with self._database.read() as connection:
            stored = positions.load(connection, self.group_id, self._topic)
        for partition, beginning in self._consumer.beginning_offsets(list(partitions)).items():
            committed = self._consumer.committed(partition, timeout_ms=30_000) or 0
            offset = min(committed, stored.get(partition.partition, 0))
            place = {"topic": self._topic, "partition": partition.partition}
            if offset < committed:
                log.warning("Kafka's offset is ahead of the database: rewinding", **place, start=committed, to=offset)
            if (expired := beginning - stored.get(partition.partition, beginning)) > 0:
                self._metrics.expired.inc(expired)
                log.error("Kafka deleted messages before they were read", **place, messages=expired)
            self._consumer.seek(partition, max(offset, beginning))
        log.info("Consuming", topic=self._topic, partitions=sorted(each.partition for each in partitions))

    def _report_lag(self) -> None:
        for partition in self._consumer.assignment():
            end = self._consumer.highwater(partition)
            if end is not None and (position := self._consumer.position(partition, timeout_ms=0)) is not None:
                self._metrics.lag.labels(*partition).set(max(end - position, 0))
