"""The loop waits out what it cannot mend, says so, and then stores every article once."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import event, update

from daemon.demo.sample import generate
from daemon.errors import CorruptModelError
from daemon.service.file_source import FileSource
from daemon.service.outages import LONGEST_WAIT_SECONDS, Backoff
from daemon.store.database import Database
from daemon.store.tables.learning import models
from tests.daemon.service.support import ids, produce, replica, story
from tests.daemon.support import Site
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres
from tests.services.process import free_port


@contextmanager
def full_disk(database: Database) -> Iterator[None]:
    """SQLite is denied new pages. PostgreSQL is made to raise its error for a full disk at COMMIT."""
    if database.engine.dialect.name == "sqlite":

        def limit(connection, *_: object) -> None:
            connection.execute("PRAGMA max_page_count = 1")

        event.listen(database.engine, "checkout", limit)
        yield
        event.remove(database.engine, "checkout", limit)
        database.engine.dispose()
        return
    with database.write() as connection:
        connection.exec_driver_sql(
            "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
            "CREATE CONSTRAINT TRIGGER full_disk AFTER INSERT ON changes INITIALLY DEFERRED "
            "FOR EACH ROW EXECUTE FUNCTION full_disk()"
        )
    yield
    database.transact(lambda connection: connection.exec_driver_sql("DROP TRIGGER full_disk ON changes"))


def test_waits_grow_to_a_limit() -> None:
    backoff = Backoff()
    waits = [backoff.next() for _ in range(2000)]
    assert waits[:6] == sorted(waits[:6])
    assert waits[0] < 1 < waits[-1] <= max(waits) <= LONGEST_WAIT_SECONDS


@pytest.mark.parametrize("batch_size", [150, 500], ids=["one batch at a time", "overlapping batches"])
def test_full_disk_costs_no_data(stored: Site, batch_size: int) -> None:
    with replica(stored, FileSource(generate(1500, seed=1), batch_size)) as running:
        with full_disk(running.database):
            running.until(lambda: len(running.waits) == 3)
            assert running.health.why_not_ready() == "waiting for database"
            assert running.metric("dependency_up", dependency="database") == 0
        while running.loop.step():
            pass
        assert (running.health.why_not_ready(), running.metric("outages_total", dependency="database")) == (None, 1)
    assert stored.count() == 1500


def test_database_crash_is_waited_out(
    tmp_path: Path, postgres: Postgres, give_model: Callable, kafka: Kafka, topic: str
) -> None:
    site = give_model(Site(tmp_path, postgres.create_database()))
    site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic)
    produce(kafka, topic, [story("a")])
    with replica(site) as running:
        running.until(lambda: ids(site) == {"a"})
        postgres.stop(signal.SIGQUIT)
        produce(kafka, topic, [story("b")])
        running.until(lambda: len(running.waits) == 4)
        assert running.database.is_away()
        assert (running.health.why_not_alive(), running.health.why_not_ready()) == (None, "waiting for database")
        postgres.start()
        running.until(lambda: ids(site) == {"a", "b"})
        assert not running.database.is_away()
        assert (running.health.why_not_ready(), running.metric("dependency_up", dependency="database")) == (None, 1)


def test_silent_broker_shows_in_readiness_until_it_answers(on_kafka: Site, kafka: Kafka, topic: str) -> None:
    on_kafka.configure(kafka_connect_timeout=1)
    produce(kafka, topic, [story("a")])
    with replica(on_kafka) as running:
        running.until(lambda: ids(on_kafka) == {"a"})
        kafka.process.send_signal(signal.SIGSTOP)
        try:
            running.until(lambda: running.health.why_not_ready() == "waiting for kafka")
            assert running.metric("dependency_up", dependency="kafka") == 0
        finally:
            kafka.process.send_signal(signal.SIGCONT)
        produce(kafka, topic, [story("b")])
        running.until(lambda: ids(on_kafka) == {"a", "b"})
        assert running.health.why_not_ready() is None


def test_daemon_that_starts_before_its_database_waits_and_can_be_stopped(tmp_path: Path) -> None:
    with Site(tmp_path, f"postgresql://ann:hush@127.0.0.1:{free_port()}/news").daemon() as daemon:
        assert "hush" not in daemon.logged("does not answer")["event"]
        assert daemon.stop() == 0


def test_replica_that_starts_on_a_corrupt_model_serves_the_one_before(stored: Site, give_model: Callable) -> None:
    def spoil(version: int) -> None:
        spoiling = update(models).filter_by(version=version).values(weights=b"rot")
        running.database.transact(lambda connection: connection.execute(spoiling))

    with replica(give_model(stored), FileSource(generate(1, seed=1), 10)) as running:
        spoil(2)
        running.until(stored.count)
        assert (running.metric("model_version"), running.metric("model_load_failures_total")) == (1, 1)
    with replica(stored, FileSource([], 10)) as running, pytest.raises(CorruptModelError, match="retrain"):
        spoil(1)
        running.loop.step()


def test_one_model_version_is_shown_after_swaps(trained: Site, give_model: Callable) -> None:
    with replica(trained, FileSource([], 10)) as running:
        for _ in range(3):
            give_model(trained)
            running.loop.step()
    (family,) = [each for each in running.metrics.registry.collect() if each.name == "sectorwire_model_version"]
    assert [sample.value for sample in family.samples] == [4]
