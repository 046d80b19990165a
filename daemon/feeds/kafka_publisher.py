"""Sends articles to the topic, in our own JSON."""

from collections.abc import Iterable

import msgspec
from kafka import KafkaProducer

from daemon.feeds.article import MAX_MESSAGE_BYTES, Article
from daemon.feeds.kafka_errors import translating_faults
from daemon.settings.kafka import KafkaSettings

IN_FLIGHT = 5000
"""The client's own buffer has no limit, so wait for the broker after this many messages."""


def publish(articles: Iterable[Article], settings: KafkaSettings) -> int:
    """Return the number that the broker acknowledged. The id is the key, so revisions stay in order."""
    sent = 0
    with translating_faults(settings):
        producer = KafkaProducer(
            **settings.kafka_client_options(),
            compression_type="lz4",
            linger_ms=5,
            batch_size=256 << 10,
            max_request_size=MAX_MESSAGE_BYTES,
            max_block_ms=int(settings.kafka_connect_timeout * 1000),
        )
        try:
            pending = []
            for article in articles:
                pending.append(producer.send(settings.kafka_topic, msgspec.json.encode(article), article.id.encode()))
                if len(pending) == IN_FLIGHT:
                    sent += len([future.get() for future in pending])
                    pending.clear()
            return sent + len([future.get() for future in pending])
        finally:
            producer.close()
