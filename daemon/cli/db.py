"""`db`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import show

app = typer.Typer(name="db", help="Look after the database.", no_args_is_help=True)


@app.command()
def upgrade() -> None:
    """Bring the schema up to this release's."""
    from daemon.settings import load_settings
    from daemon.store import schema
    from daemon.store.database import Database

    with closing(Database(load_settings().resolved_database_url())) as database:
        before = schema.upgrade(database)
    show(f"The schema is {'already' if before == schema.head() else 'now'} at revision {schema.head()}.")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The new file to write.")]) -> None:
    """Copy a SQLite database while it is in use. For PostgreSQL, use pg_dump."""
    from daemon.store import backups

    with common.opened() as (_, database):
        backups.write(database, file)
    show(f"Wrote {file}.")
