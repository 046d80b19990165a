"""The service loop: read, label, store, acknowledge."""

import time
from collections import Counter
from dataclasses import asdict

import structlog
from sqlalchemy import Connection

from daemon.batch import Batch, Source
from daemon.service.health import Health
from daemon.service.model_follower import ModelFollower
from daemon.serving import Labeller
from daemon.store import articles, positions, rejects
from daemon.store.articles import Written
from daemon.store.database import Database
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

NO_MODEL_SECONDS = 0.5


class Loop:
    def __init__(
        self, source: Source, database: Database, follower: ModelFollower, metrics: Metrics, health: Health
    ) -> None:
        self._source, self._database, self._follower = source, database, follower
        self._metrics, self._health = metrics, health
        self.totals: Counter[str] = Counter()

    def step(self) -> bool:
        """Handle at most one batch. Return False once the input has ended."""
        labeller = self._follower.current()
        if labeller is None:
            self._health.stepped(waiting_for="there is no model")
            time.sleep(NO_MODEL_SECONDS)
            return True
        batch = self._source.poll()
        if batch is None:
            return False
        if batch.messages:
            self._handle(batch, labeller)
        self._health.stepped()
        self._metrics.last_step.set_to_current_time()
        return True

    def _handle(self, batch: Batch, labeller: Labeller) -> None:
        stage = self._metrics.stage_seconds.labels
        with stage("label").time():
            scored = labeller.score(batch.articles, batch.arrivals)

        def store(connection: Connection) -> tuple[Written, list[str]]:
            outcome = articles.save(connection, scored), rejects.save(connection, batch.rejects)
            positions.save(connection, batch.positions)
            return outcome

        # A crash before this commit stores nothing. One after it has the batch sent again, which changes nothing.
        with stage("store").time():
            written, causes = self._database.transact(store)
        with stage("acknowledge").time():
            self._source.acknowledge(batch)
        self._count(batch, written, causes)

    def _count(self, batch: Batch, written: Written, causes: list[str]) -> None:
        self._metrics.messages.inc(batch.messages)
        for outcome, count in asdict(written).items():
            self._metrics.articles.labels(outcome).inc(count)
        for cause in causes:
            self._metrics.rejects.labels(cause).inc()
        self.totals.update(asdict(written), rejected=len(batch.rejects))
        if causes:
            log.warning("Stored messages as rejects", **Counter(causes))
