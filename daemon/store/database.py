"""Connections and transactions, with the same behaviour on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from daemon.errors import SettingsError, UnavailableError

T = TypeVar("T")

DRIVERS = {"postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg", "sqlite": "sqlite"}
RACES = ("40P01", "23505")
"""A deadlock, and a key that another transaction inserted first."""
RACE_RETRIES = 8


class Database:
    """A pool of connections. `daemon.store.schema.open_database` gives one whose schema is ready."""

    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        self.address = parsed.set(drivername=parsed.get_backend_name(), query={}).render_as_string()
        """The URL with no secret in it."""
        self.engine = _sqlite_engine(parsed) if parsed.drivername == "sqlite" else _postgresql_engine(parsed)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one snapshot and blocks no writer."""
        with self._translating_faults(), self.engine.connect() as connection:
            if is_postgresql(connection):
                connection.execution_options(isolation_level="REPEATABLE READ")
            else:
                connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self, commit: bool = True) -> Iterator[Connection]:
        """A transaction that commits when the block ends without an error. With `commit` off it is a rehearsal."""
        with self._translating_faults(), self.engine.connect() as connection:
            if not is_postgresql(connection):
                # A SQLite reader that turns writer fails at once instead of waiting for the lock.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            if commit:
                connection.commit()

    @contextmanager
    def outside_transaction(self) -> Iterator[Connection]:
        """For statements such as VACUUM."""
        with self._translating_faults(), self.engine.connect() as connection:
            yield (
                connection.execution_options(isolation_level="AUTOCOMMIT") if is_postgresql(connection) else connection
            )

    def transact(self, work: Callable[[Connection], T]) -> T:
        """Run `work` in a write transaction, and again if it loses a race with another."""
        retries = 0
        while True:
            try:
                with self.write() as connection:
                    return work(connection)
            except UnavailableError as error:
                retries += 1
                if getattr(error.__cause__, "sqlstate", None) not in RACES or retries > RACE_RETRIES:
                    raise

    def is_away(self) -> bool:
        """Whether the server is down or starting. One that is up but refuses the password is not away."""
        if self.engine.dialect.name != "postgresql":
            return False
        from psycopg.conninfo import make_conninfo
        from psycopg.pq import PGconn, Ping

        options = self.engine.dialect.create_connect_args(self.engine.url)[1]
        where = {name: value for name, value in options.items() if isinstance(value, str | int)}
        return Ping(PGconn.ping(make_conninfo("", **where).encode())) in (Ping.REJECT, Ping.NO_RESPONSE)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _translating_faults(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:  # COPY raises the driver's own
            cause = getattr(error, "orig", error)
            reason = str(cause).strip().partition("\n")[0].rstrip(".")
            raise UnavailableError(f"Cannot use the database {self.address}: {reason}.") from cause


def is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def insert_for(dialect: str) -> Callable[[Table], Any]:
    """The dialect's `insert`, which has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return import_module(f"sqlalchemy.dialects.{dialect}").insert


def upsert(connection: Connection, table: Table) -> Any:
    return insert_for(connection.dialect.name)(table)


def overwrite(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert whole rows, in place of any with the same primary key."""
    if rows:
        insert = upsert(connection, table)
        values = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=values), rows)


def insert_missing(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows whose key is not there yet."""
    if rows:
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), rows)


def lock(connection: Connection, name: str) -> None:
    """Keep out, until this write transaction ends, all others that ask for `name`. SQLite has one writer anyway."""
    if is_postgresql(connection):
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"sectorwire {name}"))))


def clock(connection: Connection) -> datetime:
    """The time that all replicas agree on."""
    if is_postgresql(connection):
        return connection.execute(select(func.clock_timestamp())).scalar_one()
    return datetime.now(UTC)


def _parse(url: str) -> URL:
    try:
        parsed = make_url(url)
        parsed = parsed.set(drivername=DRIVERS[parsed.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise SettingsError("database_url must look like postgresql://USER@HOST/NAME or sqlite:///PATH.") from None
    # The rest of such a password would be taken for the host, and shown in messages.
    if parsed.password is not None and "@" in url.partition("://")[2].partition(":")[2].partition("@")[2]:
        raise SettingsError("database_url holds an @ too many: in a password, write it as %40.")
    return parsed


def _sqlite_engine(url: URL) -> Engine:
    if url.database in (None, "", ":memory:"):
        raise SettingsError("database_url must name a file, as in sqlite:///PATH.")
    try:
        (folder := Path(str(url.database)).parent).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SettingsError(
            f"Cannot make the folder {folder} ({error.strerror}): set data_dir or database_url to a writable place."
        ) from None
    engine = create_engine(url, connect_args={"timeout": 60, "isolation_level": None}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY")
        connection.execute("PRAGMA secure_delete = ON")  # or a purge would miss the text of replaced revisions

    return engine


def _postgresql_engine(url: URL) -> Engine:
    defaults = {"connect_timeout": "10", "application_name": "sectorwire", "client_encoding": "utf8"}
    # Without these, a server that vanishes from the network is waited for, for a quarter of an hour or more.
    defaults |= {"keepalives_idle": "15", "keepalives_interval": "5", "tcp_user_timeout": "60000"}
    # A prepared statement keeps the plan that it got while its tables were small.
    unprepared = {"prepare_threshold": None}
    url = url.update_query_dict(defaults | dict(url.query))
    engine = create_engine(url, connect_args=unprepared, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A frozen replica must not keep its locks for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '60s'; SET TIME ZONE 'UTC'")
        # The default method is several times slower. A server built without lz4 has no such value to list.
        connection.execute(
            "SELECT set_config(name, 'lz4', false) FROM pg_settings "
            "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
        )
        connection.commit()

    return engine
