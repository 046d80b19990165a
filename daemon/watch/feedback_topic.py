"""True labels from a Kafka topic.

A label that came twice could undo a later one, or its own revocation. So there is no consumer group: one replica reads
all partitions under a lease, and stores its positions in the transaction that stores the labels.
"""

import heapq
from itertools import groupby
from operator import attrgetter
from typing import Any

import structlog
from kafka import KafkaConsumer, TopicPartition
from sqlalchemy import Connection

from daemon.errors import InputError, SettingsError
from daemon.feeds import kafka_clients
from daemon.feeds.errors import DecodeError
from daemon.feeds.kafka_errors import translating_faults
from daemon.feeds.labels import read_labels
from daemon.feeds.wire import parse_json, unframed, unwrapped
from daemon.learning import feedback
from daemon.retraining.holding import Seat
from daemon.settings import Settings
from daemon.store import positions, rejects
from daemon.store.database import Database
from daemon.store.positions import Position
from daemon.store.rejects import Reject
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

FEEDBACK = "feedback"
"""The lease, the origin of the labels, and the group under which positions are stored."""
POLL_MILLISECONDS, MOST_MESSAGES = 300, 5000


def decode(payload: bytes, separator: str | None = None) -> dict[str, tuple[str, ...]]:
    """A message's labels, by article. Raises `DecodeError` and nothing else."""
    given = {}
    for record in unwrapped(parse_json(unframed(payload))):
        article_id = record.get("id") if isinstance(record, dict) else None
        if not isinstance(article_id, str | int) or isinstance(article_id, bool):
            raise DecodeError("invalid_field", 'feedback needs an id, as in {"id": "a1", "labels": ["Banking"]}')
        if (names := read_labels(record.get("labels"), separator)) is None:
            raise DecodeError("invalid_field", "feedback needs labels; for an article in no sector, send []")
        try:
            feedback.check(str(article_id), names)
        except InputError as error:
            raise DecodeError("invalid_field", str(error)) from None
        given[str(article_id).strip()] = names
    return given


class FeedbackTopic:
    def __init__(self, settings: Settings, database: Database, metrics: Metrics) -> None:
        self._settings, self._database, self._metrics = settings, database, metrics
        self._topic = str(settings.kafka_feedback_topic)
        if self._topic in (settings.kafka_topic, settings.kafka_output_topic, settings.kafka_dead_letter_topic):
            raise SettingsError("kafka_feedback_topic must be a topic of its own, which holds only people's labels.")
        self._seat = Seat(database, FEEDBACK)
        self._consumer: KafkaConsumer | None = None
        self._cluster: Any = None
        self._stored: dict[int, Position] = {}
        self._was_missing = False

    def turn(self) -> bool:
        """Store what has come, as one batch of labels. Return whether more may wait."""
        try:
            if not self._seat.keep():
                self._disconnect()
                return False
            with translating_faults(self._settings, self._topic):
                polled = self._poll()
            if polled:
                self._store([record for records in polled.values() for record in records])
            return sum(map(len, polled.values())) >= MOST_MESSAGES
        except BaseException:
            self._disconnect()  # the next consumer starts from the stored positions
            raise

    def close(self) -> None:
        self._disconnect()
        self._seat.leave()

    def _poll(self) -> dict[TopicPartition, list[Any]]:
        if self._consumer is None:
            options = {"group_id": None, "metadata_max_age_ms": 10_000}
            self._consumer, self._cluster = kafka_clients.consumer_and_cluster(self._settings, **options)
            self._stored = {}
        numbers = self._consumer.partitions_for_topic(self._topic)
        if not numbers and not self._was_missing:
            log.warning("The feedback topic does not exist: waiting for it", topic=self._topic)
        self._was_missing = not numbers
        if not numbers:
            return {}
        with self._database.read() as connection:
            stored = positions.load(connection, FEEDBACK, self._topic)
        topic_id = str(self._cluster.topic_id(self._topic) or "")
        starts = {number: Position(FEEDBACK, self._topic, number, 0, topic_id) for number in numbers}
        for number in stored.keys() & numbers:
            if not topic_id or stored[number].topic_id in (topic_id, ""):
                starts[number] = stored[number]
        if starts != self._stored:  # a first turn, a new partition, a recreated topic or a restored database
            self._consumer.assign([TopicPartition(self._topic, number) for number in numbers])
            for number, start in starts.items():
                self._consumer.seek(TopicPartition(self._topic, number), start.next_offset)
            self._stored = starts
        return self._consumer.poll(POLL_MILLISECONDS, MOST_MESSAGES)

    def _store(self, records: list[Any]) -> None:
        given, bad = dict[str, tuple[str, ...]](), []
        for record in _in_order(records):
            try:
                if record.value is not None:
                    given |= decode(record.value, self._settings.label_separator)
            except DecodeError as error:
                place = record.topic, record.partition, record.offset
                bad.append(Reject(*place, record.key, record.value, error.cause, error.detail))
        ends = {each.partition: self._stored[each.partition]._replace(next_offset=each.offset + 1) for each in records}

        def store(connection: Connection) -> tuple[feedback.Given, list[str]]:
            self._seat.check(connection)
            positions.move(connection, list(ends.values()))
            return feedback.give(connection, given, FEEDBACK, f"kafka:{self._topic}"), rejects.save(connection, bad)

        taken, causes = self._database.transact(store)
        self._stored |= ends
        for cause in causes:
            self._metrics.rejects.labels(cause).inc()
        say = log.warning if bad or taken.held else log.info
        say("Took feedback", batch=taken.batch, labels=taken.labelled, held=taken.held_articles, rejects=len(bad))

    def _disconnect(self) -> None:
        consumer, self._consumer = self._consumer, None
        if consumer:
            consumer.close(autocommit=False, timeout_ms=1000)


def _in_order(records: list[Any]) -> list[Any]:
    """Each partition in its own order, and the partitions merged by time."""
    partitions = [list(each) for _, each in groupby(records, attrgetter("partition"))]
    return list(heapq.merge(*partitions, key=attrgetter("timestamp")))
