"""Articles from a file or a pipe, for running with no broker."""

import time
from collections.abc import Iterable
from queue import Empty, Queue
from threading import Event, Thread

from daemon.batch import Batch, arrival
from daemon.feeds.article import Article
from daemon.feeds.records import BadRecord
from daemon.store.rejects import Reject

WAIT_SECONDS = 0.2


class FileSource:
    """A thread reads ahead, so that a slow pipe's articles are stored at once and a silent one blocks no signal."""

    def __init__(self, records: Iterable[Article | BadRecord], batch_size: int) -> None:
        self._batch_size = batch_size
        self._queue: Queue[Article | BadRecord | None] = Queue(batch_size)
        self._closed = Event()
        self._ended = False
        self._fault: Exception | None = None
        self._arrival = arrival(time.time_ns() // 1_000_000, 0)
        Thread(target=self._read, args=(records,), name="file reader", daemon=True).start()

    def poll(self) -> Batch | None:
        if self._ended:
            if self._fault:
                raise self._fault
            return None
        batch = Batch()
        while batch.messages < self._batch_size:
            try:
                record = self._queue.get(timeout=0.002 if batch.messages else WAIT_SECONDS)
            except Empty:
                break
            if record is None:
                self._ended = True
                break
            self._add(record, batch)
        return batch

    def acknowledge(self, batch: Batch) -> None:
        """A file keeps no position: reading it again changes nothing."""

    def close(self) -> None:
        self._closed.set()
        while not self._queue.empty():
            self._queue.get()

    def _add(self, record: Article | BadRecord, batch: Batch) -> None:
        batch.messages += 1
        if isinstance(record, BadRecord):
            place = f"file:{record.file}", 0, record.line
            batch.rejects.append(Reject(*place, None, record.raw, record.cause, record.detail))
        else:
            self._arrival += 1
            batch.articles.append(record)
            batch.arrivals.append(self._arrival)

    def _read(self, records: Iterable[Article | BadRecord]) -> None:
        try:
            for record in records:
                self._queue.put(record)
                if self._closed.is_set():
                    return
        except Exception as error:  # raised in the loop, once all that came before it is stored
            self._fault = error
        self._queue.put(None)
