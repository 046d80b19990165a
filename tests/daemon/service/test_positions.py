"""Where reading starts and resumes, whatever has happened to the topic or the database."""

import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from kafka import KafkaAdminClient, TopicPartition

from tests.daemon.service.support import consume, ids, offsets_in_sql, produce, replica, story
from tests.daemon.support import Site, eventually
from tests.services.kafka import Kafka
from tests.services.postgres import programs


def admin(kafka: Kafka) -> closing[KafkaAdminClient]:
    return closing(KafkaAdminClient(bootstrap_servers=kafka.bootstrap_servers))


def stories(names: str) -> list[bytes]:
    return list(map(story, names))


def test_start_at_latest_holds_only_for_the_first_start(on_kafka: Site, kafka: Kafka, topic: str) -> None:
    on_kafka.configure(kafka_start="latest")
    produce(kafka, topic, stories("ab"))
    consume(on_kafka, 2)
    with admin(kafka) as client:
        client.create_partitions({topic: 2})
    produce(kafka, topic, stories("cd"), partitions=2)
    consume(on_kafka, 4)
    assert ids(on_kafka) == set("cd")


def test_start_at_a_time(on_kafka: Site, kafka: Kafka, topic: str) -> None:
    now = int(time.time())
    produce(kafka, topic, stories("ab"), timestamp_ms=(now - 600) * 1000)
    produce(kafka, topic, stories("cd"))
    on_kafka.configure(kafka_start=datetime.fromtimestamp(now - 300, UTC).isoformat())
    consume(on_kafka, 4)
    assert ids(on_kafka) == set("cd")


@pytest.mark.parametrize("start", ["yesterday", "5", "03/04/2024"])
def test_unclear_start_is_refused(site: Site, start: str) -> None:
    assert "earliest, latest, or a time" in site.refusal("run", "--start", start)


def test_topic_that_comes_later_is_read_whole(on_kafka: Site, kafka: Kafka, topic: str) -> None:
    on_kafka.configure(kafka_topic=f"{topic}-later", kafka_start="latest", kafka_connect_timeout=4)
    with replica(on_kafka) as running:
        running.loop.step()
        produce(kafka, kafka.create_topic(f"{topic}-later"), stories("ab"))
        running.until(lambda: ids(on_kafka) == set("ab"))


def test_messages_that_kafka_deleted_unread_are_reported(streaming: Site, kafka: Kafka, topic: str) -> None:
    produce(kafka, topic, stories("a"))
    consume(streaming, 1)
    produce(kafka, topic, stories("bcde"))
    with admin(kafka) as client:
        client.delete_records({TopicPartition(topic, 0): 4})
    assert consume(streaming, 5).metric("kafka_expired_messages_total") == 3
    assert ids(streaming) == set("ae")


def test_topic_recreated_under_a_running_daemon_is_read_from_its_beginning(
    streaming: Site, kafka: Kafka, topic: str
) -> None:
    streaming.configure(kafka_connect_timeout=4)
    produce(kafka, topic, [b"{", *stories("ab")])
    with replica(streaming) as running:
        running.until(lambda: offsets_in_sql(streaming) == 3)
        with admin(kafka) as client:
            client.delete_topics([topic])
            eventually(lambda: topic not in client.list_topics())
        produce(kafka, kafka.create_topic(topic), [b"[", *stories("cdefg")])
        running.until(lambda: ids(streaming) == set("abcdefg"))
    assert streaming.rows("SELECT message_offset, payload FROM rejects ORDER BY id") == [(0, b"{"), (0, b"[")]


def test_backup_restores_everything_and_the_rest_is_read_again(
    streaming: Site, kafka: Kafka, topic: str, request: pytest.FixtureRequest
) -> None:
    produce(kafka, topic, [*stories("ab"), b"{"])
    consume(streaming, 3)
    backup = streaming.folder / "backup"
    if streaming.database_url.startswith("sqlite"):
        streaming.run("db", "backup", backup)
        assert "name a new file" in streaming.refusal("db", "backup", backup)
        url = f"sqlite:///{backup}"
    else:
        assert "pg_dump" in streaming.refusal("db", "backup", backup)
        url = request.getfixturevalue("postgres").create_database()
        subprocess.run(
            [programs() / "pg_dump", "--format=custom", f"--file={backup}", streaming.database_url], check=True
        )
        subprocess.run([programs() / "pg_restore", "--single-transaction", f"--dbname={url}", backup], check=True)
    produce(kafka, topic, stories("cd"))
    consume(streaming, 5)

    restored = Site(streaming.folder, url)
    restored.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic)
    assert ids(restored) == set("ab")
    assert consume(restored, 5).metric("messages_total") == 2
    assert (ids(restored), restored.count("rejects")) == (set("abcd"), 1)
    assert restored.stored_labels() == streaming.stored_labels() != set()
    cursors = dict(restored.rows("SELECT article_id, change_cursor FROM article_status"))
    assert cursors["c"] > cursors["a"]


def test_commits_lost_under_a_running_daemon_leave_no_hole(streaming: Site, kafka: Kafka, topic: str) -> None:
    """As after a failover to a standby that was behind."""
    produce(kafka, topic, stories("abc"))
    with replica(streaming) as running:
        running.until(lambda: offsets_in_sql(streaming) == 3)
        with running.database.write() as connection:
            connection.exec_driver_sql("DELETE FROM articles WHERE id > 'a'")
            connection.exec_driver_sql("UPDATE kafka_positions SET next_offset = 1")
        produce(kafka, topic, stories("d"))
        running.until(lambda: offsets_in_sql(streaming) == 4)
    assert ids(streaming) == set("abcd")


def test_new_database_reads_all_that_its_group_had_already_committed(
    on_kafka: Site, kafka: Kafka, topic: str, postgres_url: str, give_model
) -> None:
    produce(kafka, topic, stories("ab"))
    for site in (on_kafka, give_model(Site(on_kafka.folder, postgres_url))):
        site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic, kafka_group_id=topic)
        consume(site, 2)
        assert ids(site) == set("ab")
