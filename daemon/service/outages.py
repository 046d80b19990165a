"""Waiting out a database or a broker that cannot serve."""

import random

import structlog

from daemon.errors import UnavailableError
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

FIRST_WAIT_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 10.0


class Backoff:
    """Waits that double, with some jitter so that replicas do not all come back at once."""

    def __init__(self) -> None:
        self._seconds = FIRST_WAIT_SECONDS

    def next(self) -> float:
        seconds, self._seconds = self._seconds, min(self._seconds * 2, LONGEST_WAIT_SECONDS)
        return seconds * random.uniform(0.5, 1)


class Outages:
    """Shows in metrics and logs what the loop is waiting for."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._backoff = Backoff()
        self.waiting_for: set[str] = set()

    def failed(self, error: UnavailableError) -> float:
        """Return the seconds to wait before the next try."""
        if error.dependency not in self.waiting_for:
            self.waiting_for.add(error.dependency)
            self._metrics.outages.labels(error.dependency).inc()
            self._metrics.up.labels(error.dependency).set(0)
        seconds = self._backoff.next()
        log.error(f"{error} Nothing is lost; trying again.", dependency=error.dependency, wait=round(seconds, 1))
        return seconds

    def served(self, dependency: str) -> None:
        if dependency in self.waiting_for:
            self.waiting_for.remove(dependency)
            self._metrics.up.labels(dependency).set(1)
            log.info("Recovered", dependency=dependency)
            if not self.waiting_for:
                self._backoff = Backoff()

    def reason(self) -> str | None:
        return f"waiting for {' and '.join(sorted(self.waiting_for))}" if self.waiting_for else None
