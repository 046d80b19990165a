"""`purge`."""

from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, say, show, show_json
from daemon.errors import InputError

app = typer.Typer()


@app.command()
def purge(
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="An article's id, as stored. May be repeated.")
    ] = None,
    sources: Annotated[
        list[str] | None, typer.Option("--source", metavar="NAME", help="All of a source's articles. May be repeated.")
    ] = None,
    dry_run: common.DryRun = False,
    as_json: common.AsJson = False,
) -> None:
    """Erase articles' text for good: from the stream's store, the training archive and the rejects."""
    from daemon.feeds.decode import Decoder
    from daemon.feeds.mentions import Mentions
    from daemon.feeds.text import storable
    from daemon.store import purge as purging

    ids, sources = ([storable(name).strip() for name in names or ()] for names in (ids, sources))
    if not (ids or sources) or not all(ids + sources):
        raise InputError("Say what to purge, with --id ID or --source NAME.")
    with common.opened() as (settings, database):
        mentions = Mentions(Decoder(settings), ids, sources)
        with database.write(commit=not dry_run) as connection:
            purged = purging.purge(
                connection, ids, sources, lambda reject: mentions(reject.payload, reject.message_key), common.actor()
            )
        if not dry_run:
            purging.scrub(database)
    if as_json:
        show_json(purged)
        return
    show(
        f"{'Would erase' if dry_run else 'Erased'} {counted(purged.articles, 'article')}, "
        f"{counted(purged.archive_texts, 'archived text')} and {counted(purged.rejects, 'reject')}."
    )
    if not dry_run and (purged.articles or purged.archive_texts):
        say("Stored models keep the words and names that they learnt. The next retrain goes without these articles.")
