"""`models`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.learning_output import Limit, show_gate, show_shadow
from daemon.cli.output import show, show_json, show_table, when

if TYPE_CHECKING:
    from daemon.learning.registry import ModelInfo

app = typer.Typer(name="models", help="List and compare models, and choose the one that serves.", no_args_is_help=True)

_VERSION = typer.Argument(min=1, max=2**31 - 1, help="A model's version.")
Version = Annotated[int, _VERSION]
OptionalVersion = Annotated[int | None, _VERSION]


@app.command("list")
def list_(limit: Limit = 20, as_json: common.AsJson = False) -> None:
    """List the newest models, with their out-of-fold scores."""
    from daemon.learning import registry

    with common.opened() as (_, database), database.read() as connection:
        found = registry.listed(connection, limit=limit)
    if as_json:
        show_json({"models": found})
    else:
        _show_models(*found)


@app.command("show")
def show_(version: OptionalVersion = None, as_json: common.AsJson = False) -> None:
    """Show a model, by default the serving one, with the gate's verdict and its shadow run."""
    from daemon.errors import NoModelError
    from daemon.learning import registry
    from daemon.store import installation

    with common.opened() as (_, database), database.read() as connection:
        if (version := version or installation.load(connection).model_version) is None:
            raise NoModelError
        model = registry.show(connection, version)
    if as_json:
        show_json(model)
        return
    _show_models(model)
    show()
    if model.rebuild:
        show_gate(model.rebuild.gate)
        show_shadow(model.rebuild.shadow)
    for line in filter(None, [model.rebuild and model.rebuild.reason, *model.manifest.get("notices", ())]):
        show(str(line))


@app.command()
def diff(first: Version, second: Version, as_json: common.AsJson = False) -> None:
    """Run two models on the latest stories, and show what the second would change."""
    from daemon.learning import registry

    with common.opened() as (settings, database):
        found = registry.diff(database, settings, first, second)
    if as_json:
        show_json(found)
        return
    _show_models(found.first, found.second)
    show()
    for heading, names in (("Added", found.added_sectors), ("Removed", found.removed_sectors)):
        if names:
            show(f"{heading} sectors: {', '.join(names)}")
    show_shadow(asdict(found.shadow))
    if examples := found.shadow.examples:
        rows = [(each.id, "; ".join(each.before) or None, "; ".join(each.after) or None) for each in examples]
        show_table(("Article", f"Model {first}", f"Model {second}"), rows)


@app.command()
def promote(version: Version) -> None:
    """Serve a stored model, whatever the gate said of it."""
    from daemon.learning import registry

    with common.opened() as (settings, database):
        registry.promote(database, settings, version, common.actor())
    show(f"Model {version} is now serving.")


@app.command()
def rollback(version: OptionalVersion = None) -> None:
    """Go back to a model, by default the one that served before. No automatic rebuild will undo it."""
    from daemon.learning import registry

    with common.opened() as (settings, database):
        version = registry.rollback(database, settings, common.actor(), version)
    show(f"Model {version} is now serving, and stays until `retrain`, `models promote` or `models unpin`.")


@app.command()
def pin(version: OptionalVersion = None) -> None:
    """Keep a model, by default the serving one: automatic rebuilds are built and judged, but not promoted."""
    from daemon.learning import registry

    with common.opened() as (settings, database):
        if version:
            registry.promote(database, settings, version, common.actor())
        show(f"Model {registry.pin(database, common.actor())} is serving, and pinned.")


@app.command()
def unpin() -> None:
    """Let automatic rebuilds be promoted again, after a pin or a rollback."""
    from daemon.learning import registry

    with common.opened() as (_, database):
        show(f"Model {registry.pin(database, common.actor(), pinned=False)} is serving, and may be replaced.")


def _show_models(*models: "ModelInfo") -> None:
    rows = [
        (
            model.version,
            when(model.created_at),
            f"{model.state}, {model.hold}" if model.hold else model.state,
            model.rebuild and model.rebuild.cause,
            *(model.manifest.get("data", {}).get(name) for name in ("articles", "sectors")),
            *(model.manifest.get("scores", {}).get(name) for name in ("micro_f1", "macro_f1")),
        )
        for model in models
    ]
    show_table(("Model", "Trained", "State", "Cause", "Articles", "Sectors", "Micro-F1", "Macro-F1"), rows)
