import gzip
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import update

from daemon.demo.sample import Sample, generate
from daemon.service.file_source import FileSource
from daemon.service.health import Health
from daemon.service.loop import Loop
from daemon.service.model_follower import ModelFollower
from daemon.store.database import Database
from daemon.store.schema import open_database
from daemon.store.tables.learning import models
from monitoring.metrics import Metrics
from tests.daemon.support import Site


@pytest.fixture
def database(site: Site) -> Iterator[Database]:
    with closing(open_database(site.database_url)) as opened:
        yield opened


@pytest.fixture
def loop(site: Site, database: Database) -> Iterator[Loop]:
    """Each step takes one article."""
    metrics = Metrics()
    with closing(FileSource(generate(10, seed=5), batch_size=1)) as source:
        yield Loop(source, database, ModelFollower(database, site.settings(), metrics), metrics, Health(60))


def versions_used(site: Site) -> list[int]:
    return [version for (version,) in site.rows("SELECT model_version FROM article_status ORDER BY change_cursor")]


def test_loop_waits_for_a_model_and_takes_each_new_one(loop: Loop, site: Site, give_model: Callable) -> None:
    assert loop.step()
    assert site.count() == 0
    for _ in range(2):
        give_model(site)
        assert loop.step()
    assert versions_used(site) == [1, 2]


def test_corrupt_model_leaves_the_last_good_one_serving(
    loop: Loop, trained: Site, database: Database, give_model: Callable
) -> None:
    loop.step()
    give_model(trained)
    database.transact(lambda connection: connection.execute(update(models).values(weights=b"rot")))
    loop.step()
    assert versions_used(trained) == [1, 1]


def test_health_fails_when_the_loop_stalls() -> None:
    now = [0.0]
    health = Health(10, clock=lambda: now[0])
    assert (health.why_not_alive(), health.why_not_ready()) == (None, "starting")
    health.stepped()
    assert health.why_not_ready() is None
    now[0] = 11
    assert "stalled" in health.why_not_alive()
    assert "stalled" in health.why_not_ready()


def test_file_run_equals_classify_and_can_be_repeated(
    tmp_path: Path, database_url: str, give_model: Callable, sample: Sample
) -> None:
    site = give_model(Site(tmp_path, database_url))
    awkward = '{"id": "nul", "title": "a\\u0000b \\ud83d", "body": ""}\n{\nnull\n'
    file = site.write("stream.jsonl", awkward + sample.test.read_text())
    states = []
    for _ in range(2):
        with site.daemon("--from", file) as daemon:
            assert daemon.process.wait() == 0
        states.append((site.rows("SELECT * FROM article_status ORDER BY 1"), site.rows("SELECT * FROM rejects")))
    assert states[0] == states[1]
    assert site.stored_labels() == site.classified_labels(sample.stream) != set()
    status = site.run("status", "--json").json()
    assert (status["articles"], status["rejects"]) == (len(sample.test.read_text().splitlines()) + 1, 2)


def test_open_pipe_is_served_at_once_and_sigterm_exits_0(trained: Site) -> None:
    with trained.daemon("--from", "-") as daemon:
        daemon.process.stdin.write(b'{"id": "a", "title": "Bank raises rates", "body": ""}\n')
        daemon.process.stdin.flush()
        daemon.until(lambda: 'sectorwire_articles_total{outcome="new"} 1.0' in daemon.get("/metrics")[1])
        daemon.until(lambda: daemon.get("/readyz")[0] == 200)
        assert (trained.count(), daemon.get("/healthz")[0]) == (1, 200)
        trained.configure(http_port=daemon.logged("Listening")["address"].rpartition(":")[2])
        with trained.daemon("--from", "-") as rival:
            assert rival.process.wait() == 1
            assert "SECTORWIRE_HTTP_PORT" in rival.log.read_text()
        assert daemon.stop() == 0


def test_file_that_breaks_off_keeps_what_came_before(trained: Site, sample: Sample) -> None:
    whole = gzip.compress(sample.train.read_bytes())
    (trained.folder / "cut.jsonl.gz").write_bytes(whole[: len(whole) // 2])
    with trained.daemon("--from", "cut.jsonl.gz") as daemon:
        assert daemon.process.wait() == 1
        assert "cut short" in daemon.log.read_text()
    classified = trained.attempt("classify", "cut.jsonl.gz")
    assert (classified.status, len(classified.lines())) == (1, trained.count())
    assert trained.count() > 0
