"""`labels`: batches of true labels, their history, and those that are held."""

from dataclasses import astuple
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.label import report
from daemon.cli.learning_output import Limit
from daemon.cli.output import counted, show, show_json, show_table, when

app = typer.Typer(name="labels", help="List, revoke and confirm true labels.", no_args_is_help=True)

HeldName = Annotated[str, typer.Argument(metavar="NAME", help="A name that `labels held` lists.")]


@app.command()
def batches(limit: Limit = 20, as_json: common.AsJson = False) -> None:
    """List the latest batches of labels."""
    from daemon.learning import feedback

    with common.opened() as (_, database), database.read() as connection:
        found = feedback.batches(connection, limit)
    if as_json:
        show_json({"batches": found})
        return
    rows = [
        (b.id, when(b.created_at), b.labels, b.origin, b.actor, b.revoked_at and when(b.revoked_at), b.note)
        for b in found
    ]
    show_table(("Batch", "Given", "Labels", "Origin", "By", "Revoked", "Note"), rows)


@app.command()
def history(article_id: Annotated[str, typer.Argument(metavar="ID")], as_json: common.AsJson = False) -> None:
    """List all the true labels that an article was ever given."""
    from daemon.learning import feedback

    with common.opened() as (_, database), database.read() as connection:
        found = feedback.history(connection, article_id)
    if as_json:
        show_json({"labels": found})
        return
    rows = [
        (
            p.batch,
            when(p.created_at),
            p.origin,
            p.actor,
            p.revoked_at and when(p.revoked_at),
            "; ".join(p.sectors) or feedback.NONE,
        )
        for p in found
    ]
    show_table(("Batch", "Given", "Origin", "By", "Revoked", "Sectors"), rows)


@app.command()
def revoke(numbers: Annotated[list[int], typer.Argument(metavar="BATCH...", min=1, max=2**63 - 1)]) -> None:
    """Undo batches: each article goes back to its previous label, or to the model's."""
    from daemon.store import labels

    with common.opened() as (_, database), database.write() as connection:
        for number in sorted(set(numbers)):
            labels.revoke(connection, number, common.actor())
    show(f"Revoked {counted(len(set(numbers)), 'batch', 'batches')}. The next rebuild leaves those labels out.")


@app.command()
def held(as_json: common.AsJson = False) -> None:
    """List the doubtful sector names, whose labels wait to be confirmed."""
    from daemon.learning import feedback

    with common.opened() as (_, database), database.read() as connection:
        found = feedback.held(connection)
    if as_json:
        show_json({"held": found})
    else:
        show_table(("Name", "Looks like", "Articles"), map(astuple, found))


@app.command()
def confirm(
    name: HeldName,
    meant: Annotated[str | None, typer.Option("--as", metavar="SECTOR", help="The sector that was meant.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Release the labels held for a name: as a new sector, or with --as as an existing one."""
    from daemon.learning import feedback

    with common.opened() as (_, database):
        given = database.transact(lambda connection: feedback.confirm(connection, name, common.actor(), meant))
    report(given, as_json)


@app.command()
def discard(name: HeldName) -> None:
    """Drop the labels held for a name."""
    from daemon.learning import feedback

    with common.opened() as (_, database):
        dropped = database.transact(lambda connection: feedback.discard(connection, name, common.actor()))
    show(f"Dropped the held labels of {counted(dropped, 'article')}.")
