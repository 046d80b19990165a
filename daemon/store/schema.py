"""Opening a database, and moving its schema forward."""

from importlib.resources import files

from sqlalchemy import Connection, inspect, text

from daemon.errors import SchemaError
from daemon.store.database import Database, is_postgresql, lock

MIGRATIONS = files("migrations")


def open_database(url: str) -> Database:
    """Connect, set up an empty database, and refuse one that another release laid out."""
    database = Database(url)
    try:
        with database.read() as connection:
            found = revision(connection)
        if found is None:
            upgrade(database)
        elif found != head():
            _refuse_newer(found)
            raise SchemaError(f"The database has schema {found}, older than {head()}: run `sectorwire db upgrade`.")
    except BaseException:
        database.close()
        raise
    return database


def upgrade(database: Database) -> str | None:
    """Apply all missing revisions in one transaction, and return the revision found before."""
    from alembic import command
    from alembic.config import Config

    with database.write() as connection:
        lock(connection, "schema")
        found = revision(connection)
        _refuse_newer(found)
        _refuse_narrow_encoding(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
    return found


def head() -> str:
    """This release's revision. Files are named after theirs, which spares every command the import of Alembic."""
    return max(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").iterdir() if file.name[0].isdigit())


def revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _refuse_newer(found: str | None) -> None:
    if found is not None and found > head():
        raise SchemaError(f"The database has schema {found}, newer than {head()}: install a newer sectorwire.")


def _refuse_narrow_encoding(connection: Connection) -> None:
    """Or the first article with a character outside it would stop the stream."""
    if is_postgresql(connection) and (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
        raise SchemaError(f"The database's encoding is {encoding}: create one with `createdb -E UTF8 -T template0`.")
