import pkgutil
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

import daemon.store
from daemon.errors import SchemaError
from daemon.store import schema
from daemon.store.tables.base import metadata
from tests.services.postgres import Postgres


def test_migrations_make_the_tables_that_the_code_uses(database_url: str) -> None:
    for module in pkgutil.walk_packages(daemon.store.__path__, "daemon.store."):
        import_module(module.name)
    with closing(schema.open_database(database_url)) as database, database.read() as connection:
        assert schema.revision(connection) == schema.head()
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_processes_that_start_together_set_up_one_schema(database_url: str) -> None:
    command = [sys.executable, "-m", "daemon", "status"]
    starts = [subprocess.Popen(command, env={"SECTORWIRE_DATABASE_URL": database_url}) for _ in range(3)]
    assert [process.wait() for process in starts] == [0, 0, 0]
    with closing(schema.open_database(database_url)) as database, database.read() as connection:
        assert connection.scalar(text("SELECT count(*) FROM installation")) == 1


@pytest.mark.parametrize(("found", "remedy"), [("9999", "install a newer"), ("0000", "db upgrade")])
def test_schema_of_another_release_is_refused(database_url: str, found: str, remedy: str) -> None:
    with closing(schema.open_database(database_url)) as database, database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = :found"), {"found": found})
    with pytest.raises(SchemaError, match=remedy):
        schema.open_database(database_url)


def test_database_that_cannot_hold_all_of_unicode_is_refused(postgres: Postgres) -> None:
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(SchemaError, match="encoding is LATIN1"):
        schema.open_database(postgres.url("latin"))
