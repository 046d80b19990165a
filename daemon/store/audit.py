"""Who did what."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select

from daemon.store.tables.access import audit_log


@dataclass(frozen=True, slots=True)
class AuditEntry:
    id: int
    created_at: datetime
    actor: str
    action: str
    detail: dict[str, Any]


def record(connection: Connection, actor: str, action: str, **detail: Any) -> None:
    """Log an action inside the transaction that performs it."""
    connection.execute(insert(audit_log).values(actor=actor, action=action, detail=detail))


def latest(connection: Connection, limit: int) -> list[AuditEntry]:
    """The newest first."""
    rows = connection.execute(select(audit_log).order_by(audit_log.c.id.desc()).limit(limit))
    return [AuditEntry(**row._asdict()) for row in rows]
