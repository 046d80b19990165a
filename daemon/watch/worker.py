"""Runs the monitor beside the loop."""

from collections.abc import Iterator
from contextlib import contextmanager

from daemon.settings import Settings
from daemon.store.database import Database
from monitoring.learning_metrics import LearningMetrics
from monitoring.metrics import Metrics


@contextmanager
def watching(settings: Settings, database: Database, metrics: Metrics, on_kafka: bool) -> Iterator[None]:
    metrics.registry.register(LearningMetrics())
    yield
