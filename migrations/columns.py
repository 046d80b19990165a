"""Shorthand that revisions share. Released revisions depend on it, so what it creates must never change."""

import sqlalchemy as sa
from alembic import op

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
KEY = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TIME = sa.DateTime(timezone=True)


def required(**types: sa.types.TypeEngine | type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def optional(**types: sa.types.TypeEngine | type[sa.types.TypeEngine]) -> list[sa.Column]:
    return [sa.Column(name, kind) for name, kind in types.items()]


def log_table(name: str, *parts: sa.schema.SchemaItem) -> None:
    """A table whose rows have a creation time, and a rising id that is never used again."""
    serial = sa.Column("id", SERIAL, primary_key=True)
    op.create_table(name, serial, *required(created_at=TIME), *parts, sqlite_autoincrement=True)
