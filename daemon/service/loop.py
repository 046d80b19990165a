"""The service loop: read, label, store, acknowledge."""

import time
from collections import Counter, deque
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
from daemon.serving import Labeller
from daemon.store import articles, positions, rejects
from daemon.store.articles import Scored, Written
from daemon.store.database import Database
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

NO_MODEL_SECONDS = 0.5
WRITE_DOUBT_SECONDS = 20
"""A full disk still answers reads, so for this long after a failed write only a write ends the outage."""
BACKLOG_MESSAGES = 500
"""A batch of this size means that more are waiting, so the next is read while it is labelled and stored."""
BATCHES_IN_HAND = 5
"""More than the three stages, or a slow moment in one would leave the others idle."""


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
        self._labelling, self._writer = ThreadPoolExecutor(1, "labeller"), ThreadPoolExecutor(1, "writer")
        self._in_hand: deque[tuple[Batch, Future[None]]] = deque()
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

    def finish(self, leave: int = 0) -> None:
        """Acknowledge the batches that are stored, oldest first, and wait for more until only so many are in hand."""
        while len(self._in_hand) > leave or (self._in_hand and self._in_hand[0][1].done()):
            batch, storing = self._in_hand.popleft()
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
            scoring = self._labelling.submit(self._label, labeller, batch)
            before = self._in_hand[-1][1] if self._in_hand else None
            self._in_hand.append((batch, self._writer.submit(self._store, batch, scoring, before)))
        # With spaCy on each article a batch can take a minute, and several would look like a stall.
        self.finish(leave=BATCHES_IN_HAND - 1 if batch.messages >= BACKLOG_MESSAGES and not labeller.live_ner else 0)
        self._health.stepped(self._outages.reason())
        if not self._outages.waiting_for:
            self._metrics.last_step.set_to_current_time()
        return True

    def _label(self, labeller: Labeller, batch: Batch) -> Scored:
        with self._metrics.stage_seconds.labels("label").time():
            return labeller.score(batch.articles, batch.arrivals)

    def _store(self, batch: Batch, scoring: Future[Scored], before: Future[None] | None) -> None:
        scored = scoring.result()
        if before:
            before.result()  # nothing is stored past a batch that failed

        def store(connection: Connection) -> tuple[Written, list[str]]:
            outcome = articles.save(connection, scored), rejects.save(connection, batch.rejects)
            positions.advance(connection, batch.advances)
            return outcome

        # A crash before this commit stores nothing. One after it has the batch sent again, which changes nothing.
        with self._metrics.stage_seconds.labels("store").time():
            written, causes = self._database.transact(store)
        self._count(batch, written, causes)

    def _rewind(self) -> None:
        wait([storing for _, storing in self._in_hand])
        self._in_hand.clear()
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
