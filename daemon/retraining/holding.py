"""Holding a lease through long work."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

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
