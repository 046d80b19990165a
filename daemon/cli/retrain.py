"""`retrain`."""

from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import progress, say, show, show_json
from daemon.errors import ConflictError

app = typer.Typer()


@app.command()
def retrain(
    wait: Annotated[bool, typer.Option("--wait", help="If another rebuild is running, wait for it to end.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Train a model on the archive, and promote it.

    Running daemons change to the new model between two batches.
    """
    from daemon.retraining.rebuild import rebuild

    with common.opened() as (settings, database), progress() as report:

        def when_busy() -> None:
            if not wait:
                raise ConflictError("Another rebuild is running: pass --wait to train after it.")
            report("Waiting for another rebuild", 0, 0)

        rebuilt = rebuild(database, settings, common.actor(), report, when_busy)
    for notice in rebuilt.manifest["notices"]:
        say(notice)
    if as_json:
        show_json(rebuilt)
    else:
        show(f"Model {rebuilt.model_version} is now serving.")
