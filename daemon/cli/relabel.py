"""`relabel`."""

from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, progress, show, show_json

app = typer.Typer()


@app.command()
def relabel(
    since: Annotated[str, typer.Option(help="A time of publication such as 2026-01-31, or an age such as 12h or 7d.")],
    as_json: common.AsJson = False,
) -> None:
    """Score stored articles again with the serving model. People's labels stay in force."""
    from daemon.learning import relabelling

    start = common.since_time(since)
    with common.opened() as (settings, database), progress() as report:
        done = relabelling.relabel(database, settings, start, common.actor(), report)
    if as_json:
        show_json(done)
    else:
        show(f"Model {done.model_version} rescored {counted(done.articles, 'article')}; {done.changed:,} changed.")
