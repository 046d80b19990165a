"""Runs the monitor, the rebuild policy, the trainer and the feedback reader beside the loop."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from math import inf
from threading import Lock

import structlog

from daemon.errors import ConflictError, UnavailableError
from daemon.learning.rules import rebuild_policy
from daemon.learning.situation import read_situation
from daemon.service.chores import repeating
from daemon.settings import Settings
from daemon.store import leases, rebuilds, story_batches
from daemon.store.database import Database, clock
from daemon.watch import readings
from daemon.watch.backlog import Backlog
from daemon.watch.trainers import running_requests
from daemon.watch.watcher import STORIES_A_TURN, Watcher
from monitoring.learning_metrics import LearningMetrics
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

ACTOR = "policy"
PAUSE_SECONDS = 1
READINGS_SECONDS = 2
READINGS_SHARE = 0.01
"""On a large archive the metrics are read less often, so that they take no more of the time than this."""
DRAIN_SECONDS = 2 * leases.TERM.total_seconds()


@contextmanager
def watching(settings: Settings, database: Database, metrics: Metrics, on_kafka: bool) -> Iterator[None]:
    """At the end of a file, the monitor has read every story before the block is left."""
    worker = Worker(settings, database, metrics, on_kafka)
    with ExitStack() as stack:
        stack.callback(worker.close)
        stack.enter_context(repeating("monitor", worker.turn, PAUSE_SECONDS))
        stack.enter_context(running_requests(settings, database))
        if on_kafka and settings.kafka_feedback_topic:
            from daemon.watch.feedback_topic import FeedbackTopic

            reader = FeedbackTopic(settings, database, metrics)
            stack.enter_context(repeating("feedback", reader.turn, PAUSE_SECONDS, reader.close))
        yield
        if not on_kafka:
            worker.drain()


class Worker:
    def __init__(self, settings: Settings, database: Database, metrics: Metrics, on_kafka: bool) -> None:
        self._settings, self._database = settings, database
        self._watcher, self._policy = Watcher(settings, database), rebuild_policy(settings)
        self._backlog = Backlog(metrics, on_kafka)
        self._metrics = LearningMetrics()
        metrics.registry.register(self._metrics)
        self._next_readings = -inf
        self._lock, self._finished = Lock(), False

    def turn(self) -> bool:
        """Return whether more stories wait."""
        with self._lock:
            stories = None
            try:
                stories = None if self._finished else self._watcher.turn()
            finally:  # a replica that may have lost the lease must not be counted beside its successor
                if stories is None:
                    self._metrics.readings, self._next_readings = {}, -inf
            catching_up = self._backlog.look(stories or 0)
            if stories is None:
                return False
            if self._settings.rebuild_automatically:
                self._decide(catching_up)
            self._publish()
            return stories >= STORIES_A_TURN

    def drain(self) -> None:
        """Wait until all stored stories have been read, here or by another replica."""
        with self._lock:
            self._finished = True
            deadline = time.monotonic() + DRAIN_SECONDS
            while time.monotonic() < deadline:
                try:
                    if self._watcher.turn():
                        deadline = time.monotonic() + DRAIN_SECONDS
                        continue
                    with self._database.read() as connection:
                        if not story_batches.unread(connection, 1):
                            return
                except (UnavailableError, ConflictError) as error:
                    log.warning(f"{error} Trying again.", job="monitor")
                time.sleep(0.2)
            log.warning("The monitor has not read the last stories. The next run will.")

    def close(self) -> None:
        self._finished = True
        self._watcher.seat.leave()

    def _decide(self, catching_up: bool) -> None:
        with self._database.read() as connection:
            situation = None if rebuilds.unfinished(connection) else read_situation(connection)
            now = clock(connection).timestamp()
        if situation and (cause := self._policy.decide(now, replace(situation, catching_up=catching_up))):
            with self._database.write() as connection:
                self._watcher.seat.check(connection)
                rebuilds.request(connection, ACTOR, cause)

    def _publish(self) -> None:
        if (start := time.monotonic()) >= self._next_readings:
            with self._database.read() as connection:
                self._metrics.readings = readings.read(connection, self._settings)
            self._next_readings = start + min(max(READINGS_SECONDS, (time.monotonic() - start) / READINGS_SHARE), 15)
