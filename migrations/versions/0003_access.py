"""Who may act, and who did what."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import TIME, log_table, optional, required

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    log_table("audit_log", *required(actor=sa.Text, action=sa.Text, detail=sa.JSON))
    log_table(
        "tokens",
        *required(name=sa.Text, role=sa.Text, secret_hash=sa.Text),
        *optional(expires_at=TIME, revoked_at=TIME),
    )
    op.create_index("ix_tokens_secret_hash", "tokens", ["secret_hash"], unique=True)
