"""Messages that have stalled or corrupted other pipelines, through a real broker into each database."""

import json

from daemon.feeds.article import MAX_TEXT_CHARACTERS
from tests.daemon.service.support import consume, ids, produce, story
from tests.daemon.support import Site
from tests.services.kafka import Kafka

BANKING = "Bank lends to borrowers as deposits and mortgage rates rise"


def test_bad_values_between_good_ones_are_rejected_with_their_causes(streaming: Site, kafka: Kafka, topic: str) -> None:
    bad = [
        (b"1", "not_an_article"),
        (b"{", "syntax"),
        (b"null", "not_an_article"),
        (b"", "syntax"),
        (b"[" * 100_000, "too_deep"),
        (b"\0\0\0\0\x07\x08news", "unsupported_format"),
        (story("x" * 3000), "too_large"),
        (story("long", body="!" * (MAX_TEXT_CHARACTERS + 1)), "too_large"),
    ]
    produce(kafka, topic, [each for number, (value, _) in enumerate(bad) for each in (value, story(number))])
    consume(streaming, 2 * len(bad))
    assert streaming.rows("SELECT payload, cause FROM rejects ORDER BY message_offset") == bad
    assert ids(streaming) == set(map(str, range(len(bad))))


def test_odd_articles_are_stored_and_only_those_with_known_words_get_a_sector(
    streaming: Site, kafka: Kafka, topic: str
) -> None:
    labelled = {
        "nul": {"title": f"{BANKING}\0"},
        "half an emoji": {"title": f"{BANKING} \ud83d"},
        "shouting": {"body": "!" * 8000},
        "year 1": {"published_at": "0001-01-01T00:00:00+14:00"},
        "year 2126": {"published_at": "2126-01-01T00:00:00Z"},
        "😀" * 512: {},
        "a vendor's own labels": {"labels": [{"tag": "rates"}]},
    }
    blank = {"empty": {"title": ""}, "unknown words": {"title": "qzxv wkjq", "body": "jjqx zzvk"}}
    records = [{"id": name, "title": BANKING, "body": ""} | fields for name, fields in (labelled | blank).items()]
    produce(kafka, topic, [json.dumps(record).encode() for record in records])
    consume(streaming, len(records))
    assert ids(streaming) == {*labelled, *blank}
    assert {label[0] for label in streaming.stored_labels()} == set(labelled)
    assert streaming.rows("SELECT DISTINCT published_at FROM article_status") == [(None,)]


def test_null_value_is_counted_or_where_keys_are_ids_withdraws(streaming: Site, kafka: Kafka, topic: str) -> None:
    produce(kafka, topic, [story("a", BANKING), None], key=b"a")
    assert consume(streaming, 2).metric("kafka_null_messages_total") == 1
    assert (streaming.count("rejects"), bool(streaming.stored_labels())) == (0, True)
    streaming.configure(key_is_id=True)
    produce(kafka, topic, [None], key=b"a")
    consume(streaming, 3)
    assert (streaming.rows("SELECT status FROM article_status"), streaming.stored_labels()) == ([("canceled",)], set())


def test_correction_in_the_same_batch_beats_a_late_old_version(streaming: Site, kafka: Kafka, topic: str) -> None:
    produce(kafka, topic, [story("a", f"Take {version}", version=version) for version in ("9", "10", "8")])
    assert consume(streaming, 3).metric("articles_total", outcome="new") == 1
    assert streaming.rows("SELECT title FROM articles") == [("Take 10",)]


def test_flood_of_bad_messages_is_kept_whole(streaming: Site, kafka: Kafka, topic: str) -> None:
    """One batch of these has more values than PostgreSQL can bind."""
    streaming.configure(batch_size=10_000)
    produce(kafka, topic, [b"{%d" % number for number in range(7000)])
    assert consume(streaming, 7000).metric("rejects_total", cause="syntax") == streaming.count("rejects") == 7000
