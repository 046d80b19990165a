"""Who did what."""

from typing import Any

from sqlalchemy import Connection, insert

from daemon.store.tables.access import audit_log


def record(connection: Connection, actor: str, action: str, **detail: Any) -> None:
    """Log an action inside the transaction that performs it."""
    connection.execute(insert(audit_log).values(actor=actor, action=action, detail=detail))
