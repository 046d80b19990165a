"""Sends messages to a topic."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import msgspec
from kafka.errors import MessageSizeTooLargeError

from daemon.errors import InputError
from daemon.feeds import kafka_clients
from daemon.feeds.article import Article
from daemon.feeds.kafka_errors import translating_faults
from daemon.settings.kafka import KafkaSettings

IN_FLIGHT = 5000
"""The client's own buffer has no limit, so wait for the broker after this many messages."""


class Message(NamedTuple):
    value: bytes
    key: bytes | None
    headers: Sequence[tuple[str, bytes]] = ()


class Publisher:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._producer = kafka_clients.producer(settings)

    def send(self, topic: str, messages: Iterable[Message]) -> int:
        """Return their number, once the broker has acknowledged them all."""
        send, remaining, sent = self._producer.send, iter(messages), 0
        patience = 3 * self._settings.kafka_connect_timeout
        with translating_faults(self._settings, topic):
            while pending := [
                send(topic, one.value, one.key, list(one.headers)) for one in islice(remaining, IN_FLIGHT)
            ]:
                for future in pending:
                    try:
                        future.get(patience)
                    except MessageSizeTooLargeError:
                        raise InputError(
                            f"A message is too large for topic {topic}: raise the topic's max.message.bytes."
                        ) from None
                sent += len(pending)
        return sent

    def close(self) -> None:
        self._producer.close(timeout=1)


def publish(articles: Iterable[Article], settings: KafkaSettings) -> int:
    """Send articles in our own JSON. The id is the key, so revisions stay in order."""
    messages = (Message(msgspec.json.encode(article), article.id.encode()) for article in articles)
    with closing(Publisher(settings)) as publisher:
        return publisher.send(settings.kafka_topic, messages)
