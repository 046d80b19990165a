"""`db`."""

from contextlib import closing

import typer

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
