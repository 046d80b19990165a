"""Puts the daemon together, and runs it until its input ends or a signal stops it."""

import logging
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from threading import Event

import structlog

from daemon.batch import Source
from daemon.errors import ConflictError, NoModelError, UnavailableError
from daemon.feeds.article import Article
from daemon.feeds.errors import CAUSES
from daemon.feeds.records import BadRecord
from daemon.http.server import serving
from daemon.interpreter import tuned_for_batches
from daemon.service import chores
from daemon.service.file_source import FileSource
from daemon.service.health import Health
from daemon.service.loop import Loop
from daemon.service.model_follower import ModelFollower
from daemon.service.outages import Backoff
from daemon.settings import Settings
from daemon.store import installation, upkeep
from daemon.store.database import Database
from daemon.store.schema import open_database
from daemon.watch.worker import watching
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


def run(settings: Settings, records: Iterable[Article | BadRecord] | None = None) -> None:
    """Consume from Kafka, or the records of a file where those are given."""
    on_kafka = records is None
    with ExitStack() as stack:
        stop = stack.enter_context(_stop_signal())
        if on_kafka and not _wait_for_database(settings, stop):
            return
        database = stack.enter_context(closing(open_database(settings.resolved_database_url())))
        with database.read() as connection:
            if not on_kafka and installation.load(connection).model_version is None:
                raise NoModelError
        metrics, health = _metrics(on_kafka), Health(settings.stall_timeout)
        follower = ModelFollower(database, settings, metrics)
        address = stack.enter_context(serving(settings, database, metrics, health, lambda: follower.labeller))
        log.info("Listening", address=address)
        with suppress(UnavailableError):  # which the loop will wait out
            follower.current()
        stack.enter_context(watching(settings, database, metrics, on_kafka=on_kafka))
        _start_upkeep(stack, settings, database)
        source = (
            _kafka(stack, settings, database, metrics) if records is None else FileSource(records, settings.batch_size)
        )
        loop = Loop(stack.enter_context(closing(source)), database, follower, metrics, health, stop.wait)
        stack.enter_context(tuned_for_batches())
        while not stop.is_set() and loop.step():
            pass
        try:
            loop.finish()
        except (UnavailableError, ConflictError) as error:
            log.warning(f"{error} What was not stored will be read again.")
        log.info("Stopped", **loop.totals)


def _metrics(on_kafka: bool) -> Metrics:
    """A series that starts at 0 lets `rate` see its first step."""
    metrics = Metrics()
    for cause in CAUSES:
        metrics.rejects.labels(cause)
    for dependency in ("database", "kafka") if on_kafka else ("database",):
        metrics.outages.labels(dependency)
        metrics.up.labels(dependency).set(1)
    return metrics


def _wait_for_database(settings: Settings, stop: Event) -> bool:
    backoff = Backoff()
    with closing(Database(settings.resolved_database_url())) as database:
        while not stop.is_set() and database.is_away():
            log.error(f"The database {database.address} does not answer: check that it runs. Trying again.")
            stop.wait(max(backoff.next(), 1))
    return not stop.is_set()


def _kafka(stack: ExitStack, settings: Settings, database: Database, metrics: Metrics) -> Source:
    from daemon.feeds.kafka_source import KafkaSource
    from daemon.service import relay

    if settings.log_level != "debug":  # the client logs each retry, where the loop gives the outage one sentence
        logging.getLogger("kafka").setLevel(logging.CRITICAL)
    topics = {relay.LabelRelay: settings.kafka_output_topic, relay.DeadLetterRelay: settings.kafka_dead_letter_topic}
    for kind, topic in topics.items():
        if topic:
            sender = kind(topic, settings, database, metrics)
            stack.enter_context(chores.repeating(kind.name, sender.turn, relay.PAUSE_SECONDS, sender.close))
    return KafkaSource(settings, database, metrics)


def _start_upkeep(stack: ExitStack, settings: Settings, database: Database) -> None:
    announce = partial(database.transact, upkeep.announce_ended_embargoes)
    stack.enter_context(chores.repeating("embargoes", announce, chores.EMBARGO_SECONDS))
    if settings.retention_days:
        expire = partial(chores.expire_some, settings, database)
        stack.enter_context(chores.repeating("retention", expire, chores.RETENTION_SECONDS))


@contextmanager
def _stop_signal() -> Iterator[Event]:
    """Set by SIGTERM or Ctrl-C, so that the batches in hand are finished first."""
    stop = Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
