"""`retrain` and `rebuilds`."""

from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.learning_output import Limit, show_gate, show_shadow
from daemon.cli.output import progress, say, show, show_json, show_table, when
from daemon.errors import ConflictError, InputError

if TYPE_CHECKING:
    from daemon.store.rebuilds import Rebuild

app = typer.Typer()


@app.command()
def retrain(
    wait: Annotated[bool, typer.Option("--wait", help="If another rebuild is running, wait for it to end.")] = False,
    background: Annotated[bool, typer.Option("--background", help="Ask a running daemon to do it, and exit.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Train a model on the archive, and promote it unless the gate finds it worse.

    Running daemons change to the new model between two batches.
    """
    if wait and background:
        raise InputError("Pass either --wait or --background.")
    if background:
        _request(as_json)
        return
    from dataclasses import asdict

    from daemon.retraining.rebuild import rebuild
    from daemon.store import models
    from daemon.watch.watcher import follow_swap

    with common.opened() as (settings, database), progress() as report:

        def when_busy() -> None:
            if not wait:
                raise ConflictError("Another rebuild is running: pass --wait to train after it.")
            report("Waiting for another rebuild", 0, 0)

        rebuilt = rebuild(database, settings, common.actor(), report, when_busy)
        follow_swap(settings, database)
        with database.read() as connection:
            manifest = models.manifest(connection, rebuilt.model_version or 0)
    for notice in manifest["notices"]:
        say(notice)
    if as_json:
        show_json(asdict(rebuilt) | {"manifest": manifest})
    else:
        _show(rebuilt)


def _request(as_json: bool) -> None:
    from daemon.store import rebuilds

    with common.opened() as (_, database):
        asked = database.transact(lambda connection: rebuilds.request(connection, common.actor()))
    if as_json:
        show_json(asked)
    else:
        show(f"Rebuild {asked.id} waits for a running daemon: follow it with `sectorwire rebuilds`.")


def _show(rebuilt: "Rebuild") -> None:
    from daemon.store.rebuilds import PROMOTED, REFUSED

    show_gate(rebuilt.gate)
    show_shadow(rebuilt.shadow)
    version = rebuilt.model_version
    if rebuilt.outcome == PROMOTED:
        show(f"Model {version} is now serving.")
    else:
        show(f"Model {version} was {rebuilt.outcome}, and is not serving. {rebuilt.reason}")
    if rebuilt.outcome == REFUSED:
        say(f"To serve it anyway: `sectorwire models promote {version}`.")


@app.command("rebuilds")
def list_rebuilds(limit: Limit = 20, as_json: common.AsJson = False) -> None:
    """List the latest rebuilds, with their causes and outcomes."""
    from daemon.store import rebuilds

    with common.opened() as (_, database), database.read() as connection:
        found = rebuilds.listed(connection, limit=limit)
    if as_json:
        show_json({"rebuilds": found})
        return
    rows = [(r.id, when(r.created_at), r.cause, r.actor, r.outcome, r.model_version, r.reason) for r in found]
    show_table(("Rebuild", "Asked", "Cause", "By", "Outcome", "Model", "Reason"), rows)
