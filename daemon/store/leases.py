"""Leases, which give a job to one process at a time.

Expiry only lets another process take over. Safety comes from the epoch, which `check` tests inside each of the
holder's transactions.
"""

import os
import socket
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, update

from daemon.errors import ConflictError
from daemon.store.database import clock, upsert
from daemon.store.tables.learning import leases

TERM = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class Lease:
    name: str
    epoch: int


def acquire(connection: Connection, name: str, term: timedelta = TERM) -> Lease | None:
    """Take the lease, unless another holder's term is still running."""
    now = clock(connection)
    holding = {"holder": f"{socket.gethostname()}:{os.getpid()}", "expires_at": now + term}
    epoch = connection.scalar(
        upsert(connection, leases)
        .values(name=name, epoch=1, **holding)
        .on_conflict_do_update(
            index_elements=["name"], set_=holding | {"epoch": leases.c.epoch + 1}, where=leases.c.expires_at <= now
        )
        .returning(leases.c.epoch)
    )
    return None if epoch is None else Lease(name, epoch)


def check(connection: Connection, lease: Lease, term: timedelta = TERM) -> None:
    """Renew the lease and keep it until this transaction ends, or raise if another process has taken it."""
    if not _set_term(connection, lease, term):
        raise ConflictError(f"Another process took over as {lease.name}, so this one's work was dropped.")


def release(connection: Connection, lease: Lease) -> None:
    _set_term(connection, lease, timedelta(0))


def _set_term(connection: Connection, lease: Lease, term: timedelta) -> bool:
    held = update(leases).filter_by(name=lease.name, epoch=lease.epoch)
    return connection.execute(held.values(expires_at=clock(connection) + term)).rowcount == 1
