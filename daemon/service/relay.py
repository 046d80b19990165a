"""Sends stored results on to Kafka, at least once: labels to the output topic, and rejects to the dead-letter topic.

Both are read back from the database, so nothing is sent that was not committed, and a topic that is away costs only
delay. One replica at a time does each, which keeps an article's changes in order.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import msgspec

from daemon.errors import ConflictError, SectorwireError
from daemon.feeds.kafka_publisher import Message, Publisher
from daemon.retraining.holding import Seat
from daemon.settings import Settings
from daemon.store import bookmarks, outbox, rejects
from daemon.store.database import Database
from daemon.store.rejects import Reject
from monitoring.metrics import Metrics

PAUSE_SECONDS = 0.25
DEAD_LETTER_BYTES = 900_000
"""Under the default limit of a topic. The database has the whole of a longer message."""


class Relay(ABC):
    name: str

    def __init__(self, topic: str, settings: Settings, database: Database, metrics: Metrics) -> None:
        self._topic, self._settings, self._database = topic, settings, database
        self._sent = metrics.relayed.labels(self.name)
        self._up = metrics.up.labels(f"{self.name}_topic")
        self._up.set(1)
        self._seat = Seat(database, f"relay of {self.name}")
        self._publisher: Publisher | None = None

    def turn(self) -> bool:
        """Send some of what is waiting, and say whether there was any."""
        try:
            sent = self._seat.keep() and self._send_some()
        except ConflictError:  # another replica is the relay
            sent = False
        except SectorwireError:
            self._up.set(0)
            self.close()
            raise
        self._up.set(1)
        return sent

    def close(self) -> None:
        publisher, self._publisher = self._publisher, None
        if publisher:
            publisher.close()
        self._seat.leave()

    @abstractmethod
    def _send_some(self) -> bool: ...

    def _send(self, messages: Iterable[Message]) -> None:
        self._database.transact(self._seat.check)
        self._publisher = self._publisher or Publisher(self._settings)
        self._sent.inc(self._publisher.send(self._topic, messages))


class LabelRelay(Relay):
    name = "labels"

    def _send_some(self) -> bool:
        bookmark = outbox.bookmark(self._topic)
        with self._database.read() as connection:
            if not (cursors := outbox.next_changes(connection, bookmarks.load(connection, bookmark))):
                return False
            for states in outbox.pages(connection, list(cursors)):
                self._send(Message(msgspec.json.encode(state), state.id.encode()) for state in states)
        with self._database.write() as connection:
            self._seat.check(connection)
            bookmarks.save(connection, bookmark, max(cursors.values()))
        return len(cursors) == outbox.CHANGES_A_TURN


class DeadLetterRelay(Relay):
    name = "dead_letters"

    def _send_some(self) -> bool:
        with self._database.read() as connection:
            waiting = rejects.page(connection, rejects.NOT_FORWARDED)
        if waiting:
            self._send(_dead_letter(*each) for each in waiting.items())
            self._database.transact(lambda connection: rejects.mark_forwarded(connection, waiting))
        return bool(waiting)


def _dead_letter(reject_id: int, reject: Reject) -> Message:
    facts = {"reject": reject_id, "topic": reject.topic, "partition": reject.partition_id}
    facts |= {"offset": reject.message_offset, "cause": reject.cause, "detail": reject.detail}
    headers = [(f"sectorwire-{name}", str(fact).encode()) for name, fact in facts.items()]
    headers.append(("sectorwire-bytes", str(len(reject.payload)).encode()))
    return Message(reject.payload[:DEAD_LETTER_BYTES], reject.message_key and reject.message_key[:10_000], headers)
