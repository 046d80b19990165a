"""The log of rebuilds, which is also the queue of those that a daemon is asked to run."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from daemon.errors import InputError
from daemon.store import audit
from daemon.store.database import lock
from daemon.store.tables.learning import rebuilds

TRAINER = "trainer"
"""The lease under which a rebuild runs."""
MANUAL = "manual"
REQUESTED, RUNNING = "requested", "running"
PROMOTED, REFUSED, HELD, SKIPPED, FAILED = OUTCOMES = "promoted", "refused", "held", "skipped", "failed"


@dataclass(frozen=True, slots=True)
class Rebuild:
    id: int
    created_at: datetime
    cause: str
    """`MANUAL`, or one of the policy's causes."""
    actor: str
    outcome: str
    """`REQUESTED`, then `RUNNING`, then one of `OUTCOMES`. Held means passed, but stopped by a pin or a rollback."""
    started_at: datetime | None
    finished_at: datetime | None
    model_version: int | None
    reason: str | None
    gate: dict[str, Any] | None
    """A `monitoring.gate.Verdict`."""
    shadow: dict[str, Any] | None
    """A `daemon.retraining.shadow.Shadow`."""


def request(connection: Connection, actor: str, cause: str = MANUAL) -> Rebuild:
    """Ask a running daemon for a rebuild. One that already waits for the same cause serves for both."""
    lock(connection, "rebuilds")
    if waiting := listed(connection, rebuilds.c.outcome == REQUESTED, rebuilds.c.cause == cause, limit=1):
        return waiting[0]
    return get(connection, add(connection, actor, cause))


def add(connection: Connection, actor: str, cause: str) -> int:
    adding = insert(rebuilds).values(cause=cause, actor=actor, outcome=REQUESTED).returning(rebuilds.c.id)
    rebuild_id = connection.execute(adding).scalar_one()
    audit.record(connection, actor, "request rebuild", rebuild=rebuild_id, cause=cause)
    return rebuild_id


def start(connection: Connection, rebuild_id: int) -> bool:
    """False if it no longer waits. The caller holds the trainer's lease, so no other rebuild can be running."""
    abandon(connection)
    starting = update(rebuilds).filter_by(id=rebuild_id, outcome=REQUESTED)
    return connection.execute(starting.values(outcome=RUNNING, started_at=datetime.now(UTC))).rowcount == 1


def finish(connection: Connection, rebuild_id: int, outcome: str, reason: str | None = None) -> None:
    """The first outcome stands."""
    ending = update(rebuilds).filter_by(id=rebuild_id, finished_at=None)
    if connection.execute(ending.values(outcome=outcome, reason=reason, finished_at=datetime.now(UTC))).rowcount:
        actor = get(connection, rebuild_id).actor
        audit.record(connection, actor, "finish rebuild", rebuild=rebuild_id, outcome=outcome, reason=reason)


def attach(connection: Connection, rebuild_id: int, version: int, gate: object, shadow: object) -> None:
    connection.execute(
        update(rebuilds).filter_by(id=rebuild_id).values(model_version=version, gate=gate, shadow=shadow)
    )


def abandon(connection: Connection) -> None:
    """Close the rebuilds whose trainer went away without a word."""
    for rebuild in listed(connection, rebuilds.c.outcome == RUNNING):
        finish(connection, rebuild.id, FAILED, "The trainer stopped before it finished.")


def get(connection: Connection, rebuild_id: int) -> Rebuild:
    if found := listed(connection, rebuilds.c.id == rebuild_id):
        return found[0]
    raise InputError(f"There is no rebuild {rebuild_id}.")


def listed(connection: Connection, *conditions: ColumnElement[bool], limit: int | None = 50) -> list[Rebuild]:
    """The newest first."""
    query = select(rebuilds).where(*conditions).order_by(rebuilds.c.id.desc()).limit(limit)
    return [Rebuild(**row._asdict()) for row in connection.execute(query)]


def unfinished(connection: Connection) -> list[Rebuild]:
    return listed(connection, rebuilds.c.finished_at.is_(None))


def totals(connection: Connection) -> dict[str, int]:
    counts = dict(connection.execute(select(rebuilds.c.outcome, func.count()).group_by(rebuilds.c.outcome)).all())
    return {outcome: counts.get(outcome, 0) for outcome in OUTCOMES}
