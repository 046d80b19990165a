"""Who did what."""

from sqlalchemy import (
    JSON,
    Text,
)

from daemon.store.tables.base import log_table, required

audit_log = log_table("audit_log", required("actor", Text), required("action", Text), required("detail", JSON))
