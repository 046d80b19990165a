"""A consistent copy of a SQLite database. Copying its file misses whatever is still in the write-ahead log."""

from pathlib import Path

from daemon.errors import InputError
from daemon.store.database import Database, is_postgresql


def write(database: Database, file: Path) -> None:
    with database.outside_transaction() as connection:
        if is_postgresql(connection):
            raise InputError("This database is PostgreSQL: back it up with `pg_dump --format=custom --file=FILE URL`.")
        try:
            file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise InputError(
                f"Cannot create {file} ({error.strerror}): name a new file in an existing folder."
            ) from None
        try:
            connection.exec_driver_sql("VACUUM INTO ?", (str(file.absolute()),))
        except BaseException:
            file.unlink()
            raise
