"""The types and shapes that tables share."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Dialect,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class Time(TypeDecorator[datetime]):
    """An aware time, which SQLite holds as UTC with no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC)


SERIAL = BigInteger().with_variant(Integer(), "sqlite")
KEY = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData()


def required(name: str, *kind: Any, **options: Any) -> Column:
    return Column(name, *kind, nullable=False, **options)


def created_at() -> Column:
    return required("created_at", Time, default=lambda: datetime.now(UTC))


def log_table(name: str, *parts: Any) -> Table:
    """A table whose rows have a rising id and a creation time."""
    return Table(name, metadata, Column("id", SERIAL, primary_key=True), created_at(), *parts)
