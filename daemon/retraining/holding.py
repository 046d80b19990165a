"""Holding a lease through long work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from sqlalchemy import Connection

from daemon.errors import ConflictError, UnavailableError
from daemon.store import leases
from daemon.store.database import Database
from daemon.store.leases import Lease


@contextmanager
def holding(database: Database, name: str, when_busy: Callable[[], None]) -> Iterator[Lease]:
    """Take a lease, and renew it until the block ends. `when_busy` is called before each wait, and may raise."""
    while (lease := database.transact(lambda connection: leases.acquire(connection, name))) is None:
        when_busy()
        time.sleep(1)
    done = Event()
    renewer = Thread(target=_renew, args=(database, lease, done), name=f"{name} lease", daemon=True)
    renewer.start()
    try:
        yield lease
    finally:
        done.set()
        renewer.join()
        with suppress(UnavailableError), database.write() as connection:  # unreleased, it soon expires
            leases.release(connection, lease)


def _renew(database: Database, lease: Lease, done: Event) -> None:
    while not done.wait(leases.TERM.total_seconds() / 4):
        # The holder learns of a lost lease from the check in its own next transaction.
        with suppress(ConflictError, UnavailableError), database.write() as connection:
            leases.check(connection, lease)


class Seat:
    """A lease that a repeated job keeps for as long as it can."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name = database, name
        self._lease: Lease | None = None
        self._renewed = 0.0

    def keep(self) -> bool:
        """Take or renew the lease where that is due, and say whether this process has it."""
        if self._lease is None:
            self._lease = self._database.transact(lambda connection: leases.acquire(connection, self._name))
            self._renewed = time.monotonic()
        elif time.monotonic() - self._renewed > leases.TERM.total_seconds() / 4:
            with suppress(ConflictError):
                self._database.transact(self.check)
        return self._lease is not None

    def check(self, connection: Connection) -> None:
        """Call it first in each write transaction."""
        if self._lease is None:
            raise ConflictError(f"Another process took over as {self._name}, so this one's work was dropped.")
        try:
            leases.check(connection, self._lease)
        except ConflictError:
            self._lease = None
            raise
        self._renewed = time.monotonic()

    def leave(self) -> None:
        lease, self._lease = self._lease, None
        if lease:
            with suppress(UnavailableError), self._database.write() as connection:
                leases.release(connection, lease)
