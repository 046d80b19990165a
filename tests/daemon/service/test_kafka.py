"""The delivery guarantee, on a real broker and a real PostgreSQL."""

import gzip
import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import psycopg
import pytest
from kafka import KafkaConsumer, TopicPartition
from sklearn.metrics import f1_score

from daemon.demo.sample import generate
from tests.daemon.service.support import consume, offsets_in_sql, produce
from tests.daemon.support import Site, eventually
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres
from tests.services.process import free_port

PARTITIONS = 3
BAD = [b"1", b"{", b"null", b"", b"[" * 5000, b"\xff\0"]


@pytest.fixture
def topic(kafka: Kafka) -> str:
    return kafka.create_topic(partitions=PARTITIONS)


@pytest.fixture
def new_site(tmp_path: Path, kafka: Kafka, topic: str, postgres: Postgres) -> Callable[[], Site]:
    def make() -> Site:
        site = Site(tmp_path, postgres.create_database())
        site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic)
        return site

    return make


def messages(count: int, seed: int) -> list[bytes | None]:
    """Articles, with a redelivery, a correction, a null value and a bad message after every fiftieth."""
    values: list[bytes | None] = []
    for number, article in enumerate(generate(count, seed)):
        values.append(msgspec.json.encode(article))
        if number % 50 == 0:
            correction = msgspec.structs.replace(article, title=f"Corrected: {article.title}", version=2)
            values += [msgspec.json.encode(correction), values[-1], None, BAD[number // 50 % len(BAD)]]
    return values


def offsets_in_kafka(kafka: Kafka, site: Site) -> int:
    ((group, topic),) = site.rows("SELECT DISTINCT group_id, topic FROM kafka_positions")
    with closing(KafkaConsumer(bootstrap_servers=kafka.bootstrap_servers, group_id=group)) as consumer:
        return sum(consumer.committed(TopicPartition(topic, number)) or 0 for number in range(PARTITIONS))


def caught_up(kafka: Kafka, site: Site, offsets: int) -> bool:
    return offsets_in_sql(site) == offsets and offsets_in_kafka(kafka, site) == offsets


def run_daemon(kafka: Kafka, site: Site, offsets: int) -> None:
    with site.daemon() as daemon:
        daemon.until(lambda: caught_up(kafka, site, offsets))
        assert daemon.stop() == 0


def contents(site: Site) -> dict[str, object]:
    return {
        "articles": site.rows("SELECT id, title, body, version, companies::text FROM articles ORDER BY id"),
        "labels": site.stored_labels(),
        "rejects": site.rows("SELECT partition_id, message_offset, cause, payload FROM rejects ORDER BY 1, 2"),
        "stories": site.rows("SELECT json_array_elements_text(article_ids) FROM story_batches ORDER BY 1"),
    }


@contextmanager
def holding_up(site: Site, statement: str) -> Iterator[Callable[[], bool]]:
    """Hold a lock that the daemon needs, and give a test of whether it is waiting there."""
    with psycopg.connect(site.database_url) as connection:
        connection.execute(statement)
        yield lambda: site.count("pg_locks WHERE NOT granted") > 0


def test_reuters_from_kafka_to_postgresql_is_accurate_and_equals_classify(
    new_site: Callable[[], Site], kafka: Kafka, corpora: Path, en_core_web_sm: str
) -> None:
    site, test = new_site(), corpora / "reuters-test.jsonl.gz"
    site.configure(ner_pipeline=en_core_web_sm)
    trained_on = site.run("import", corpora / "reuters-train.jsonl.gz", "--json").json()["sector_counts"]
    site.run("retrain", "--wait")
    site.run("publish", test)
    run_daemon(kafka, site, 3299)

    stored = site.stored_labels()
    assert stored == site.classified_labels(test)
    truth = {
        record["id"]: record["labels"] for record in map(json.loads, gzip.decompress(test.read_bytes()).splitlines())
    }
    classes = sorted({name for names in truth.values() for name in names} & set(trained_on))
    pairs = {label[:2] for label in stored}
    true = [[name in names for name in classes] for names in truth.values()]
    predicted = [[(article, name) in pairs for name in classes] for article in truth]
    micro, macro = (f1_score(true, predicted, average=kind, zero_division=0) for kind in ("micro", "macro"))
    print(f"micro-F1 {micro:.4f}, macro-F1 {macro:.4f}")
    assert (len(classes), site.count()) == (90, 3299)
    assert micro >= 0.88
    assert macro >= 0.55


def test_kill_9_on_either_side_of_the_sql_commit_changes_no_result(
    new_site: Callable[[], Site], give_model: Callable, kafka: Kafka, topic: str
) -> None:
    site, undisturbed = give_model(new_site()), give_model(new_site())
    site.configure(batch_size=100)
    first, second = messages(300, seed=1), messages(600, seed=2)
    produce(kafka, topic, first, PARTITIONS, key=b"key")

    # Inside a transaction: the articles are written, and the positions not yet.
    with site.daemon() as daemon:
        daemon.until(lambda: caught_up(kafka, site, len(first)))
        with holding_up(site, "LOCK TABLE kafka_positions IN EXCLUSIVE MODE") as waiting:
            produce(kafka, topic, second, PARTITIONS, key=b"key")
            daemon.until(waiting)
            daemon.process.kill()
            daemon.process.wait()
    assert (site.count(), offsets_in_sql(site), offsets_in_kafka(kafka, site)) == (300, len(first), len(first))

    # Between the commits: the daemon dies while its COMMIT waits for this lock, and the server then completes it.
    cursor_lock = "SELECT pg_advisory_xact_lock(hashtext('sectorwire change cursor'))"
    with holding_up(site, cursor_lock) as waiting, site.daemon() as daemon:
        daemon.until(waiting)
        daemon.process.kill()
        daemon.process.wait()
    eventually(lambda: site.count() > 300)
    assert offsets_in_sql(site) > offsets_in_kafka(kafka, site) == len(first)

    run_daemon(kafka, site, len(first + second))
    consume(undisturbed, len(first + second))
    assert contents(site) == contents(undisturbed)
    assert (site.count(), site.count("rejects"), offsets_in_kafka(kafka, site)) == (900, 18, len(first + second))


def test_nothing_is_consumed_until_there_is_a_model(
    new_site: Callable[[], Site], give_model: Callable, kafka: Kafka, topic: str
) -> None:
    site, values = new_site(), messages(20, seed=3)
    produce(kafka, topic, values, PARTITIONS, key=b"key")
    with site.daemon() as daemon:
        assert "sectorwire retrain" in daemon.logged("no model")["event"]
        daemon.until(lambda: daemon.get("/readyz") == (503, "there is no model\n"))
        assert (site.count(), site.count("kafka_positions"), daemon.get("/healthz")[0]) == (0, 0, 200)
        give_model(site)
        daemon.until(lambda: caught_up(kafka, site, len(values)))
        daemon.until(lambda: f'lag_messages{{partition="0",topic="{topic}"}} 0.0' in daemon.get("/metrics")[1])
    assert site.count() == 20


def test_absent_broker_gets_one_sentence(site: Site) -> None:
    site.configure(kafka_bootstrap_servers=f"127.0.0.1:{free_port()}", kafka_connect_timeout=0.5)
    file = site.write("one.jsonl", '{"id": "a", "title": "t", "body": "b"}')
    assert "kafka_bootstrap_servers" in site.refusal("publish", file)
