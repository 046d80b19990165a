"""Whole batches in one statement: by COPY on PostgreSQL, and with no work a row in SQLAlchemy on either database."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    func,
)
from sqlalchemy.schema import CreateTable

from daemon.store.database import is_postgresql
from daemon.store.tables.base import Time

# JSON comes ready encoded. Its binary form in COPY is its text, so it travels as bytes.
_COPY_TYPES = {
    Text: "text",
    Integer: "int4",
    BigInteger: "int8",
    Time: "timestamptz",
    LargeBinary: "bytea",
    JSON: "bytea",
}


def insert(connection: Connection, table: Table, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows hold the named columns, with JSON as bytes."""
    types, target = [type(table.c[name].type) for name in names], f"{table.name} ({', '.join(names)})"
    if is_postgresql(connection):
        from psycopg.types.string import BytesBinaryDumper

        cursor: Any = connection.connection.cursor()
        cursor.adapters.register_dumper(bytes, BytesBinaryDumper)  # compiled, unlike the one that "bytea" would find
        with cursor, cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types([_COPY_TYPES[kind] for kind in types])
            for row in rows:
                copy.write_row(row)
        return
    converters: dict[type, Callable[[Any], Any] | None] = {
        JSON: bytes.decode,
        Time: Time().dialect_impl(connection.dialect).bind_processor(connection.dialect),
    }
    columns = [
        _converted(convert, values) if (convert := converters.get(kind)) else values
        for kind, values in zip(types, zip(*rows, strict=True), strict=True)
    ]
    marks = ", ".join("?" * len(names))
    connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(zip(*columns, strict=True)))


def staging_table(name: str, like: Iterable[Column]) -> Table:
    """A temporary table, from which one statement can merge a batch."""
    columns = [Column(column.name, column.type) for column in like]
    return Table(name, MetaData(), *columns, prefixes=["TEMPORARY"], postgresql_on_commit="DELETE ROWS")


def stage(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Load a `staging_table` for this transaction."""
    if not is_postgresql(connection):
        connection.execute(CreateTable(table, if_not_exists=True))
        connection.execute(delete(table))
    elif not connection.exec_driver_sql(f"SELECT to_regclass('pg_temp.{table.name}')").scalar():
        connection.execute(CreateTable(table))
    insert(connection, table, table.c.keys(), rows)


def each_of(dialect: str, parameter: str) -> ColumnElement[Any]:
    """A column of the values in a parameter that `listed` made. No limit on bound values applies."""
    values = bindparam(parameter, type_=Text)
    if dialect == "postgresql":
        return func.json_array_elements_text(cast(values, JSON)).table_valued("value").c.value
    return func.json_each(values).table_valued("value").c.value


def listed(values: Sequence[str] | Sequence[int]) -> str:
    return msgspec.json.encode(values).decode()


def _converted(convert: Callable[[Any], Any], values: Sequence[Any]) -> Iterable[Any]:
    """A batch's values repeat, and most of its times are missing."""
    return map({value: convert(value) for value in set(values)}.__getitem__, values)
