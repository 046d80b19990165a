"""Whole batches in one statement: by COPY on PostgreSQL, and with no work a row in SQLAlchemy on either database."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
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

_COPY_TYPES = {
    Text: "text",
    Integer: "int4",
    BigInteger: "int8",
    Time: "timestamptz",
    LargeBinary: "bytea",
}


def insert(connection: Connection, table: Table, names: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    """One or more rows of the named columns. JSON comes in UTF-8, and so may a column of text."""
    types, target = [type(table.c[name].type) for name in names], f"{table.name} ({', '.join(names)})"
    if is_postgresql(connection):
        from psycopg.types.string import BytesBinaryDumper

        cursor: Any = connection.connection.cursor()
        cursor.adapters.register_dumper(bytes, BytesBinaryDumper)  # compiled, unlike the one that "bytea" would find
        with cursor, cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
            first = next(rows)  # the binary form of JSON or text is its UTF-8, so either can travel as bytes
            copy.set_types(
                [
                    "bytea" if isinstance(value, bytes) else _COPY_TYPES[kind]
                    for kind, value in zip(types, first, strict=True)
                ]
            )
            for row in chain([first], rows):
                copy.write_row(row)
        return
    convert: Any = Time().dialect_impl(connection.dialect).bind_processor(connection.dialect)
    as_text = cache(convert)  # a batch's times repeat, and most are missing
    columns = [
        map(as_text, values) if kind is Time else values
        for kind, values in zip(types, zip(*rows, strict=True), strict=True)
    ]
    marks = ", ".join("CAST(? AS TEXT)" if kind in (Text, JSON) else "?" for kind in types)
    connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(zip(*columns, strict=True)))


def staging_table(name: str, like: Iterable[Column]) -> Table:
    """A temporary table, from which one statement can merge a batch."""
    columns = [Column(column.name, column.type) for column in like]
    return Table(name, MetaData(), *columns, prefixes=["TEMPORARY"], postgresql_on_commit="DELETE ROWS")


def stage(connection: Connection, table: Table, rows: Iterator[Sequence[Any]]) -> None:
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
