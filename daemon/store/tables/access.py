"""Who may act, and who did what."""

from sqlalchemy import JSON, Column, Text

from daemon.store.tables.base import Time, log_table, required

audit_log = log_table("audit_log", required("actor", Text), required("action", Text), required("detail", JSON))
tokens = log_table(
    "tokens",
    required("name", Text),
    required("role", Text),
    required("secret_hash", Text, index=True, unique=True),
    Column("expires_at", Time),
    Column("revoked_at", Time),
)
