"""Who did what."""

import sqlalchemy as sa

from migrations.columns import log_table, required

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    log_table("audit_log", *required(actor=sa.Text, action=sa.Text, detail=sa.JSON))
