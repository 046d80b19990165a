"""Bulk loading into a temporary table, from which one statement can merge a whole batch."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Connection, LargeBinary, MetaData, Table, Text, delete
from sqlalchemy.schema import CreateTable

from daemon.store.database import is_postgresql
from daemon.store.tables.base import Time

# JSON comes ready encoded. Its binary form in COPY is its text, so it travels as bytes.
_COPY_TYPES = {Text: "text", BigInteger: "int8", Time: "timestamptz", LargeBinary: "bytea", JSON: "bytea"}


def staging_table(name: str, like: Iterable[Column]) -> Table:
    columns = [Column(column.name, column.type) for column in like]
    return Table(name, MetaData(), *columns, prefixes=["TEMPORARY"], postgresql_on_commit="DELETE ROWS")


def fill(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Load the table for this transaction. Rows are in column order, with JSON as bytes."""
    if is_postgresql(connection):
        _copy(connection, table, rows)
    else:
        _insert(connection, table, rows)


def _copy(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    if not connection.exec_driver_sql(f"SELECT to_regclass('pg_temp.{table.name}')").scalar():
        connection.execute(CreateTable(table))
        # A value keeps its compression when it moves on, and the default method is several times slower.
        for column in table.c:
            if isinstance(column.type, Text):
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ALTER {column.name} SET COMPRESSION lz4")
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {table.name} FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types([_COPY_TYPES[type(column.type)] for column in table.c])
        for row in rows:
            copy.write_row(row)


def _insert(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    connection.execute(CreateTable(table, if_not_exists=True))
    connection.execute(delete(table))
    converters: dict[type, Callable[[Any], Any] | None] = {
        JSON: bytes.decode,
        Time: Time().dialect_impl(connection.dialect).bind_processor(connection.dialect),
    }
    columns = [
        map(convert, values) if (convert := converters.get(type(column.type))) else values
        for column, values in zip(table.c, zip(*rows, strict=True), strict=True)
    ]
    marks = ", ".join("?" * len(columns))
    connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({marks})", list(zip(*columns, strict=True)))
