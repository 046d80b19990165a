"""Articles from a file or a pipe, for running with no broker."""

import time
from collections import deque
from collections.abc import Iterable
from threading import Event, Thread

from daemon.batch import Batch, arrival
from daemon.feeds.article import Article
from daemon.feeds.records import BadRecord
from daemon.store.rejects import Reject

WAIT_SECONDS = 0.2
FILL_SECONDS = 0.02
BATCH_CHARACTERS = 16 << 20


class FileSource:
    """A thread reads ahead, so that a slow pipe's articles are stored at once and a silent one blocks no signal."""

    def __init__(self, records: Iterable[Article | BadRecord], batch_size: int) -> None:
        self._batch_size = batch_size
        self._records: deque[Article | BadRecord] = deque()
        self._full, self._room = Event(), Event()
        self._closed = self._ended = False
        self._fault: Exception | None = None
        self._unacknowledged: deque[Batch] = deque()
        self._again: deque[Batch] = deque()
        self._arrival = arrival(time.time_ns() // 1_000_000, 0)
        Thread(target=self._read, args=(records,), name="file reader", daemon=True).start()

    def poll(self) -> Batch | None:
        if self._ended and not self._records and not self._again:
            if self._unacknowledged:
                return Batch()
            if self._fault:
                raise self._fault
            return None
        batch = self._again.popleft() if self._again else self._take()
        if batch.messages:
            self._unacknowledged.append(batch)
        return batch

    def acknowledge(self, batch: Batch) -> None:
        """A file keeps no position: reading it again changes nothing."""
        self._unacknowledged.popleft()

    def rewind(self) -> None:
        self._again, self._unacknowledged = self._unacknowledged + self._again, deque()

    def close(self) -> None:
        self._closed = True
        self._room.set()

    def _take(self) -> Batch:
        deadline = time.monotonic() + WAIT_SECONDS
        while not (full := self._full.wait(FILL_SECONDS)) and not self._records and time.monotonic() < deadline:
            pass
        batch = Batch(sent_at=time.time(), messages=min(len(self._records), self._batch_size))
        for _ in range(batch.messages):
            self._add(self._records.popleft(), batch)
        if full and not self._ended:
            self._full.clear()
            self._room.set()
        return batch

    def _add(self, record: Article | BadRecord, batch: Batch) -> None:
        if isinstance(record, BadRecord):
            place = f"file:{record.file}", 0, record.line
            batch.rejects.append(
                Reject(*place, None, record.raw, record.cause, record.detail, int(batch.sent_at * 1000))
            )
        else:
            self._arrival += 1
            batch.articles.append(record)
            batch.arrivals.append(self._arrival)

    def _read(self, records: Iterable[Article | BadRecord]) -> None:
        characters = 0
        try:
            for record in records:
                self._records.append(record)
                characters += len(record.raw if isinstance(record, BadRecord) else record.body)
                if len(self._records) >= self._batch_size or characters > BATCH_CHARACTERS:
                    self._full.set()
                    self._room.wait()
                    self._room.clear()
                    characters = 0
                if self._closed:
                    return
        except Exception as error:  # raised in the loop, once all that came before it is stored
            self._fault = error
        self._ended = True
        self._full.set()
