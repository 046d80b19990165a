"""`status`."""

from datetime import datetime

import typer

from daemon.cli import common
from daemon.cli.output import say, show, show_json
from daemon.errors import NoModelError

app = typer.Typer()


@app.command()
def status(as_json: common.AsJson = False) -> None:
    """Show the serving model, and how much is stored."""
    from daemon.store import summary

    with common.opened() as (_, database), database.read() as connection:
        found = summary.status(connection)
    if as_json:
        show_json(found)
        return
    model = f"{found.model_version}, trained {_when(found.model_trained_at)}" if found.model_version else "none"
    show(f"Database           {database.address}")
    show(f"Model              {model}")
    show(f"Sectors            {found.sectors:,}")
    show(f"Labelled articles  {found.labelled_articles:,}")
    show(f"Stream articles    {found.articles:,}")
    show(f"Rejects            {found.rejects:,}")
    show(f"Last new story     {_when(found.last_story_at)}")
    if found.model_version is None:
        say(str(NoModelError()))


def _when(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC" if time else "never"
