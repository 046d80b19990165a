"""The service loop: read, label, store, acknowledge."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import asdict

import structlog
from sqlalchemy import Connection

from daemon.batch import Batch, Source
from daemon.errors import ConflictError, UnavailableError
from daemon.service.health import Health
from daemon.service.model_follower import ModelFollower
from daemon.service.outages import Outages
from daemon.store import articles, positions, rejects
from daemon.store.articles import Scored, Written
from daemon.store.database import Database
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

NO_MODEL_SECONDS = 0.5
WRITE_DOUBT_SECONDS = 20
"""A full disk still answers reads, so for this long after a failed write only a write ends the outage."""
BACKLOG_MESSAGES = 500
"""A batch of this size means that more are waiting, so it is stored while the next is read and labelled."""


class Loop:
    def __init__(
        self,
        source: Source,
        database: Database,
        follower: ModelFollower,
        metrics: Metrics,
        health: Health,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._source, self._database, self._follower = source, database, follower
        self._metrics, self._health, self._sleep = metrics, health, sleep
        self._outages = Outages(metrics)
        self._writer = ThreadPoolExecutor(1, "writer")
        self._storing: tuple[Batch, Future[None]] | None = None
        self._reads_prove_from = 0.0
        self.totals: Counter[str] = Counter()

    def step(self) -> bool:
        """Take at most one batch, or wait a little for what is missing. Return False once the input has ended."""
        try:
            return self._turn()
        except ConflictError:
            log.warning("The database has gone back in time: reading again from where it stands")
            self._rewind()
        except UnavailableError as error:
            seconds = self._outages.failed(error)
            self._health.stepped(self._outages.reason())
            self._rewind()
            self._sleep(seconds)
        return True

    def finish(self) -> None:
        """Wait for the batch that is being stored, and acknowledge it."""
        if self._storing:
            (batch, storing), self._storing = self._storing, None
            self._reads_prove_from = time.monotonic() + WRITE_DOUBT_SECONDS
            storing.result()
            self._reads_prove_from = 0.0
            self._outages.served("database")
            with self._metrics.stage_seconds.labels("acknowledge").time():
                self._source.acknowledge(batch)

    def _turn(self) -> bool:
        labeller = self._follower.current()
        if time.monotonic() > self._reads_prove_from:
            self._outages.served("database")
        if labeller is None:
            self._health.stepped(waiting_for="there is no model")
            self._sleep(NO_MODEL_SECONDS)
            return True
        batch = self._source.poll()
        if batch is None:
            return False
        self._outages.served("kafka")
        if batch.messages:
            with self._metrics.stage_seconds.labels("label").time():
                scored = labeller.score(batch.articles, batch.arrivals)
            self.finish()
            self._storing = batch, self._writer.submit(self._store, batch, scored)
        if batch.messages < BACKLOG_MESSAGES:
            self.finish()
        self._health.stepped(self._outages.reason())
        if not self._outages.waiting_for:
            self._metrics.last_step.set_to_current_time()
        return True

    def _store(self, batch: Batch, scored: Scored) -> None:
        def store(connection: Connection) -> tuple[Written, list[str]]:
            outcome = articles.save(connection, scored), rejects.save(connection, batch.rejects)
            positions.advance(connection, batch.advances)
            return outcome

        # A crash before this commit stores nothing. One after it has the batch sent again, which changes nothing.
        with self._metrics.stage_seconds.labels("store").time():
            written, causes = self._database.transact(store)
        self._count(batch, written, causes)

    def _rewind(self) -> None:
        if self._storing:
            wait([self._storing[1]])
            self._storing = None
        self._source.rewind()

    def _count(self, batch: Batch, written: Written, causes: list[str]) -> None:
        self._metrics.messages.inc(batch.messages)
        self._metrics.last_message.set_to_current_time()
        self._metrics.delay_seconds.observe(max(time.time() - batch.sent_at, 0))
        for outcome, count in asdict(written).items():
            self._metrics.articles.labels(outcome).inc(count)
        for cause, count in Counter(causes).items():
            self._metrics.rejects.labels(cause).inc(count)
        self.totals.update(asdict(written), rejected=len(batch.rejects))
        if causes:
            log.warning("Stored messages as rejects", **Counter(causes))
