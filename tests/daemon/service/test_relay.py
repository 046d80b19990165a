import json
from datetime import UTC, datetime, timedelta

import pytest

from daemon.errors import KafkaUnavailableError
from daemon.service.relay import DEAD_LETTER_BYTES, DeadLetterRelay, LabelRelay, Relay
from daemon.store import outbox, upkeep
from tests.daemon.service.support import Replica, produce, read_topic, replica, story
from tests.daemon.store.support import give
from tests.daemon.support import Site, eventually
from tests.services.kafka import Kafka


def relay(kind: type[Relay], topic: str, running: Replica) -> Relay:
    return kind(topic, running.settings, running.database, running.metrics)


def test_output_topic_carries_every_article_and_every_later_change(
    streaming: Site, kafka: Kafka, topic: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    def news() -> dict[str, tuple[str, set[str]]]:
        """The status and the labels' origins in the messages since the last call."""
        sender.turn()
        fresh = [json.loads(record.value) for record in read_topic(kafka, output)[len(seen) :]]
        seen.extend(fresh)
        return {each["id"]: (each["status"], {label["origin"] for label in each["sectors"]}) for each in fresh}

    monkeypatch.setattr(outbox, "PAGE_ROWS", 2)
    output, seen, tomorrow = kafka.create_topic(), [], datetime.now(UTC) + timedelta(days=1)
    produce(kafka, topic, [story("a"), story("none", "", body=""), story("later", embargoed_until=tomorrow)])
    with replica(streaming) as running:
        sender, rival = relay(LabelRelay, output, running), relay(LabelRelay, output, running)
        running.until(lambda: streaming.count() == 3)
        assert news() == {"a": ("usable", {"model"}), "none": ("usable", set()), "later": ("embargoed", set())}
        sent = {(e["id"], s["sector"], s["score"], e["model_version"]) for e in seen for s in e["sectors"]}
        assert sent == streaming.stored_labels()
        assert news() == {}

        give(running.database, "none", 1)
        rival.turn()
        assert running.metric("relayed_messages_total", output="labels") == 3
        assert news() == {"none": ("usable", {"person"})}

        with running.database.write() as connection:
            connection.exec_driver_sql(
                "UPDATE articles SET embargoed_until = (SELECT max(created_at) FROM changes) WHERE id = 'later'"
            )
        cursor = "SELECT change_cursor FROM article_status WHERE article_id = 'later'"
        before = streaming.rows(cursor)
        eventually(
            lambda: running.database.transact(upkeep.announce_ended_embargoes) or streaming.rows(cursor) > before
        )
        assert news() == {"later": ("usable", {"model"})}

        streaming.run("purge", "--id", "a")
        assert news() == {"a": ("purged", set())}
        sender.close()


def test_dead_letters_wait_for_their_topic_and_say_where_they_came_from(
    streaming: Site, kafka: Kafka, topic: str
) -> None:
    streaming.configure(kafka_connect_timeout=1)
    produce(kafka, topic, [b"{", story("a"), b"\xff" * 2_000_000], key=b"k")
    with replica(streaming) as running:
        running.until(lambda: streaming.count("rejects") == 2)
        sender = relay(DeadLetterRelay, f"{topic}-dead", running)
        with pytest.raises(KafkaUnavailableError, match=f"{topic}-dead"):
            sender.turn()
        assert running.metric("dependency_up", dependency="dead_letters_topic") == 0
        kafka.create_topic(f"{topic}-dead")
        sender = DeadLetterRelay(
            f"{topic}-dead",
            running.settings.model_copy(update={"kafka_connect_timeout": 30}),
            running.database,
            running.metrics,
        )
        assert [sender.turn(), sender.turn()] == [True, False]
        sender.close()
    short, long = read_topic(kafka, f"{topic}-dead")
    assert (short.key, short.value, dict(short.headers)["sectorwire-cause"]) == (b"k", b"{", b"syntax")
    assert (len(long.value), dict(long.headers)["sectorwire-bytes"]) == (DEAD_LETTER_BYTES, b"2000000")
