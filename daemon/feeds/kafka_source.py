"""Articles from a Kafka topic. The database says where to resume, and offsets are committed only after it."""

import time
from contextlib import suppress
from typing import Any

import structlog
from kafka.errors import KafkaError

from daemon.batch import Batch, arrival
from daemon.errors import KafkaRefusalError, SettingsError
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError
from daemon.feeds.kafka_errors import translating_faults
from daemon.feeds.kafka_membership import Membership
from daemon.settings import Settings
from daemon.store.database import Database
from daemon.store.rejects import Reject
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


class KafkaSource:
    """Joins the group at the first poll, since a member that does not poll holds up the others."""

    def __init__(self, settings: Settings, database: Database, metrics: Metrics) -> None:
        self._settings, self._database, self._metrics = settings, database, metrics
        self._decode = Decoder(settings, with_labels=False).decode
        self._membership: Membership | None = None
        self._was_admitted = False

    def poll(self) -> Batch:
        with translating_faults(self._settings):
            stretches = (self._membership or self._connect()).poll()
        batch = Batch(sent_at=time.time())
        if stretches:
            with self._metrics.stage_seconds.labels("decode").time():
                for advance, records in stretches:
                    batch.advances.append(advance)
                    self._read(records, batch)
        return batch

    def acknowledge(self, batch: Batch) -> None:
        try:
            if self._membership:
                self._membership.commit(batch.advances)
        except KafkaError as error:
            self._metrics.commit_failures.inc()
            log.warning("Offsets were not committed, so stored messages may come again", reason=type(error).__name__)

    def rewind(self) -> None:
        """Leaving hands the partitions to replicas that can work, and joining again resumes from the database."""
        self.close()

    def close(self) -> None:
        if membership := self._membership:
            self._membership = None
            with suppress(KafkaError):
                membership.close()

    def _connect(self) -> Membership:
        try:
            self._membership = Membership(self._settings, self._database, self._metrics)
        except KafkaRefusalError as error:
            if self._was_admitted:  # a rotation, most likely, which can be waited out
                raise
            raise SettingsError(str(error)) from None
        self._was_admitted = True
        return self._membership

    def _read(self, records: list[Any], batch: Batch) -> None:
        batch.messages += len(records)
        if records[0].timestamp > 0:
            batch.sent_at = min(batch.sent_at, records[0].timestamp / 1000)
        for record in records:
            try:
                articles = self._decode(record.value, record.key)
            except DecodeError as error:
                message = record.topic, record.partition, record.offset, record.key, record.value or b""
                batch.rejects.append(Reject(*message, error.cause, error.detail, record.timestamp))
                continue
            if not articles and record.value is None:
                self._metrics.null_values.inc()
            for article in articles:
                batch.articles.append(article)
                batch.arrivals.append(arrival(record.timestamp, record.offset))
