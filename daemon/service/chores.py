"""Jobs beside the loop, each on a thread of its own. None of them can hold up or stop the labelling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

import structlog

from daemon.errors import SectorwireError
from daemon.service.outages import Backoff
from daemon.settings import Settings
from daemon.store import bookmarks, outbox, upkeep
from daemon.store.database import Database, clock

log = structlog.get_logger(__name__)

EMBARGO_SECONDS = 5
RETENTION_SECONDS = 3600
STOP_SECONDS = 3


@contextmanager
def repeating(
    name: str, turn: Callable[[], bool | None], pause: float, close: Callable[[], None] | None = None
) -> Iterator[None]:
    """Call `turn` until the block ends: again at once if it says that more is left, and else after the pause."""
    stop = Event()

    def run() -> None:
        backoff = Backoff()
        while not stop.is_set():
            try:
                seconds, backoff = 0 if turn() else pause, Backoff()
            except Exception as error:
                seconds = max(backoff.next(), min(pause, 60), 1)
                log.warning(f"{error} Trying again.", job=name, exc_info=not isinstance(error, SectorwireError))
            stop.wait(seconds)
        if close:
            close()

    thread = Thread(target=run, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(STOP_SECONDS)  # each job is safe to cut off


def expire_some(settings: Settings, database: Database) -> bool:
    topic = settings.kafka_output_topic
    with database.write() as connection:
        before = clock(connection) - timedelta(days=settings.retention_days or 0)
        last_cursor = bookmarks.load(connection, outbox.bookmark(topic)) if topic else None
        return upkeep.expire(connection, before, last_cursor, bool(settings.kafka_dead_letter_topic))
