"""`status`."""

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.output import say, show, show_json, when
from daemon.errors import UnavailableError

if TYPE_CHECKING:
    from daemon.condition import Condition

app = typer.Typer()

_CLEAR_SCREEN = "\x1b[H\x1b[J"


@app.command()
def status(
    watch: Annotated[
        bool, typer.Option("--watch", help="Repeat until Ctrl-C. With --json, one line each time.")
    ] = False,
    interval: Annotated[float, typer.Option(min=0.1, max=86400, help="Seconds between two repeats.")] = 2,
    as_json: common.AsJson = False,
) -> None:
    """Show the model, the counts, and what needs attention."""
    import msgspec

    from daemon.condition import assess

    with common.opened() as (settings, database), suppress(KeyboardInterrupt):

        def look() -> "Condition":
            with database.read() as connection:
                return assess(connection, settings)

        if not watch:
            show_json(look()) if as_json else _show(look(), database.address)
            return
        before: tuple[float, int] | None = None
        while True:
            try:
                found, now = look(), time.monotonic()
            except UnavailableError as error:  # an outage is what one watches for
                say(str(error))
            else:
                if as_json:
                    print(msgspec.json.encode(found).decode())
                else:
                    print(_CLEAR_SCREEN if sys.stdout.isatty() else "\n", end="")
                    _show(found, database.address, before and max(found.articles - before[1], 0) / (now - before[0]))
                before = now, found.articles
            sys.stdout.flush()
            time.sleep(interval)


def _show(found: "Condition", address: str, rate: float | None = None) -> None:
    model = f"{found.model_version}, trained {when(found.model_trained_at)}" if found.model_version else "none"
    show(f"Database           {address}")
    show(f"Daemon             {'running' if found.daemon_running else 'not running'}")
    show(f"Model              {model}")
    show(f"Sectors            {found.sectors:,}")
    show(f"Labelled articles  {found.labelled_articles:,}")
    show(f"Stream articles    {found.articles:,}" + ("" if rate is None else f" ({rate:,.0f} a second)"))
    show(f"Rejects            {found.rejects:,}")
    show(f"Last new story     {when(found.last_story_at)}")
    show(f"Open drift events  {found.open_drift_events:,}")
    sys.stdout.flush()
    for advice in found.advice:
        say(advice.text)
