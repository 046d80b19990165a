"""`label`, which gives one article its true sectors."""

from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, say, show, show_json
from daemon.errors import InputError

if TYPE_CHECKING:
    from daemon.learning.feedback import Given

app = typer.Typer()

Confirmed = Annotated[bool, typer.Option("--new", help="Make new sectors even of names close to existing ones.")]


@app.command()
def label(
    article_id: Annotated[str, typer.Argument(metavar="ID", help="The article's id. It need not have arrived yet.")],
    sectors: Annotated[list[str] | None, typer.Argument(metavar="SECTOR...", help="All of its sectors.")] = None,
    none: Annotated[bool, typer.Option("--none", help="It is in no sector.")] = False,
    confirmed: Confirmed = False,
    as_json: common.AsJson = False,
) -> None:
    """Give an article its true sectors, in place of all that it had."""
    from daemon.learning import feedback
    from daemon.store import lookup

    if none == bool(sectors):
        raise InputError("Name the article's sectors, or else pass --none for an article in no sector.")
    with common.opened() as (_, database), database.write() as connection:
        given = feedback.give(connection, {article_id: sectors or []}, "cli", common.actor(), confirmed=confirmed)
        is_stored = bool(lookup.visible(connection, [article_id.strip()]))
    if given.labelled and not is_stored:
        say(f"The stream has no usable article {article_id!r} yet: the label applies when it comes.")
    report(given, as_json)


def report(given: "Given", as_json: bool) -> None:
    """Fails if any label was held, since the job is then not done."""
    if as_json:
        show_json(given)
    elif given.batch:
        new = f" New sectors: {', '.join(given.new_sectors)}." if given.new_sectors else ""
        show(f"Labelled {counted(given.labelled, 'article')} as batch {given.batch}.{new}")
    if given.held:
        doubts = "; ".join(f"{name!r} looks like {close!r}" for name, close in given.held.items())
        raise InputError(
            f"Held the labels of {counted(given.held_articles, 'article')}, since {doubts}: run "
            "`sectorwire labels confirm NAME` for a new sector, or add `--as SECTOR` for a typo."
        )
