"""`relabel`."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, progress, show, show_json
from daemon.errors import InputError

app = typer.Typer()


@app.command()
def relabel(
    since: Annotated[str, typer.Option(help="A time of publication such as 2026-01-31, or an age such as 12h or 7d.")],
    as_json: common.AsJson = False,
) -> None:
    """Score stored articles again with the serving model. People's labels stay in force."""
    from daemon.learning import relabelling

    start = _time(since)
    with common.opened() as (settings, database), progress() as report:
        done = relabelling.relabel(database, settings, start, common.actor(), report)
    if as_json:
        show_json(done)
    else:
        show(f"Model {done.model_version} rescored {counted(done.articles, 'article')}; {done.changed:,} changed.")


def _time(text: str) -> datetime:
    try:
        if age := re.fullmatch(r"([0-9]{1,5})([hd])", text):
            return datetime.now(UTC) - timedelta(hours=int(age[1]) * (24 if age[2] == "d" else 1))
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"--since needs a time such as 2026-01-31, or an age such as 7d, not {text!r}.") from None
