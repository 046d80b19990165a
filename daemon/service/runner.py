"""Puts the daemon together, and runs it until its input ends or a signal stops it."""

import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from threading import Event

import structlog

from daemon.batch import Source
from daemon.errors import NoModelError
from daemon.feeds.article import Article
from daemon.feeds.errors import CAUSES
from daemon.feeds.kafka_source import KafkaSource
from daemon.feeds.records import BadRecord
from daemon.http.server import serving
from daemon.service.file_source import FileSource
from daemon.service.health import Health
from daemon.service.loop import Loop
from daemon.service.model_follower import ModelFollower
from daemon.settings import Settings
from daemon.store import installation
from daemon.store.database import Database
from daemon.watch.worker import watching
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


def run(settings: Settings, database: Database, records: Iterable[Article | BadRecord] | None = None) -> None:
    """Consume from Kafka, or the records of a file where those are given."""
    with database.read() as connection:
        if records is not None and installation.load(connection).model_version is None:
            raise NoModelError
    metrics, health = Metrics(), Health(settings.stall_timeout)
    for cause in CAUSES:
        metrics.rejects.labels(cause)  # a series that starts at 0 lets `rate` see its first reject
    with ExitStack() as stack:
        stop = stack.enter_context(_stop_signal())
        follower = ModelFollower(database, settings, metrics)
        address = stack.enter_context(serving(settings, database, metrics, health))
        log.info("Listening", address=address)
        follower.current()
        source: Source = (
            KafkaSource(settings, database, metrics) if records is None else FileSource(records, settings.batch_size)
        )
        stack.enter_context(watching(settings, database, metrics, on_kafka=records is None))
        loop = Loop(stack.enter_context(closing(source)), database, follower, metrics, health)
        while not stop.is_set() and loop.step():
            pass
        log.info("Stopped", **loop.totals)


@contextmanager
def _stop_signal() -> Iterator[Event]:
    """Set by SIGTERM or Ctrl-C, so that the batch in hand is finished first."""
    stop = Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
