"""One stay in the consumer group, from connecting until the first fault."""

import time
from queue import SimpleQueue
from typing import Any

import structlog
from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition, errors

from daemon.feeds import kafka_clients
from daemon.feeds.kafka_resume import Resumer
from daemon.settings import Settings
from daemon.store import installation
from daemon.store.database import Database
from daemon.store.positions import Advance, Position
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

POLL_MILLISECONDS = 200
COMMIT_MILLISECONDS = 3000


class _Assignments(ConsumerRebalanceListener):
    """Runs on the client's I/O thread, which must not block, so it only leaves a note for the loop."""

    def __init__(self) -> None:
        self.notes: SimpleQueue[None] = SimpleQueue()

    def on_partitions_assigned(self, assigned: Any) -> None:
        self.notes.put(None)

    def on_partitions_revoked(self, revoked: Any) -> None:
        """A batch still in hand is stored all the same. The next owner may repeat it, which changes nothing."""


class Membership:
    """Raises kafka-python's errors, after which it is to be closed."""

    def __init__(self, settings: Settings, database: Database, metrics: Metrics) -> None:
        self._settings, self._metrics, self._topic = settings, metrics, settings.kafka_topic
        with database.read() as connection:
            group_id = settings.kafka_group_id or f"sectorwire-{installation.load(connection).identity}"
        session_ms, timeout_ms = int(settings.kafka_session_timeout * 1000), int(settings.kafka_connect_timeout * 1000)
        self._consumer, self._cluster = kafka_clients.consumer_and_cluster(
            settings,
            group_id=group_id,
            auto_offset_reset="none",  # a silent jump would hide lost messages
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(session_ms // 5, 3000),
            fetch_max_wait_ms=POLL_MILLISECONDS,
            retry_backoff_ms=20,  # also how long the client may sleep while a fetch lies ready
            fetch_max_bytes=4 << 20,
            max_partition_fetch_bytes=1 << 20,
            metadata_max_age_ms=timeout_ms // 4,  # its answers show that an idle broker is alive
        )
        self._resumer = Resumer(self._consumer, database, metrics, group_id, self._topic, timeout_ms)
        self._assignments = _Assignments()
        self._positions: dict[int, Position] = {}
        self._topic_id = ""
        self._silence = 0.0
        self._cluster.add_listener(self._heard)

    def poll(self) -> list[tuple[Advance, list[Any]]]:
        """The records of each partition that has any."""
        if not self._consumer.subscription():
            self._join()
        started = time.monotonic()
        polled = self._fetch()
        # Counted poll by poll, since a pause of this process says nothing of the broker.
        self._silence = 0 if polled else self._silence + min(time.monotonic() - started, 1)
        if self._silence > self._settings.kafka_connect_timeout:
            raise errors.KafkaTimeoutError
        stretches = []
        for partition, records in polled.items():
            advance = Advance(self._positions[partition.partition], records[-1].offset + 1)
            self._positions[partition.partition] = advance.start._replace(next_offset=advance.next_offset)
            stretches.append((advance, records))
        self._report_lag()
        return stretches

    def commit(self, advances: list[Advance]) -> None:
        offsets = {
            TopicPartition(start.topic, start.partition_id): OffsetAndMetadata(next_offset, "", -1)
            for start, next_offset in advances
        }
        self._consumer.commit(offsets, COMMIT_MILLISECONDS)

    def close(self) -> None:
        self._metrics.lag.clear()
        self._consumer.close(autocommit=False, timeout_ms=COMMIT_MILLISECONDS)

    def _join(self) -> None:
        numbers = self._cluster.partitions_for_topic(self._topic) or self._consumer.partitions_for_topic(self._topic)
        self._topic_id = str(self._cluster.topic_id(self._topic) or "")
        if numbers:
            self._resumer.settle_start(self._settings.kafka_start, numbers, self._topic_id)
        else:
            log.warning("The topic does not exist: waiting for it", topic=self._topic)
        self._consumer.subscribe([self._topic], listener=self._assignments)

    def _fetch(self) -> dict[TopicPartition, list[Any]]:
        """What came while this member's place was in doubt is dropped, and read again from the right place."""
        polled, in_doubt = {}, True
        try:
            polled, in_doubt = self._consumer.poll(POLL_MILLISECONDS, self._settings.batch_size), False
        except errors.LogTruncationError as error:
            lost = {partition: at.offset if at else 0 for partition, at in error.divergent_offsets.items()}
            self._resumer.truncated(lost, self._topic_id)
        except (errors.NoOffsetForPartitionError, errors.OffsetOutOfRangeError):
            pass
        while not self._assignments.notes.empty():
            self._assignments.notes.get()
            in_doubt = True
        if (topic_id := str(self._cluster.topic_id(self._topic) or self._topic_id)) != self._topic_id:
            self._topic_id, in_doubt = topic_id, True
        if not in_doubt:
            return polled
        self._metrics.lag.clear()
        partitions = self._consumer.assignment()
        self._positions = self._resumer.resume(partitions, self._topic_id) if partitions else {}
        log.info("Consuming", topic=self._topic, partitions=sorted(self._positions))
        return {}

    def _heard(self, _: object) -> None:
        self._silence = 0

    def _report_lag(self) -> None:
        for partition in self._consumer.assignment():
            end = self._consumer.highwater(partition)
            if end is not None and (position := self._consumer.position(partition, timeout_ms=0)) is not None:
                self._metrics.lag.labels(*partition).set(max(end - position, 0))
