"""`review`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.label import Confirmed, report
from daemon.cli.learning_output import Limit
from daemon.cli.output import counted, printable, say, show, show_json, show_table
from daemon.errors import InputError

app = typer.Typer(name="review", invoke_without_command=True)

COLUMNS = ("id", "title", "labels", "suggested", "reason", "source", "body")
BODY_CHARACTERS = 3000


@app.callback()
def review(context: typer.Context, limit: Limit = 20, as_json: common.AsJson = False) -> None:
    """List the articles most worth labelling, or export and import them as CSV."""
    if context.invoked_subcommand:
        return
    from daemon.learning.review import queue

    with common.opened() as (settings, database):
        found = queue(database, settings, limit)
    if as_json:
        show_json(found)
        return
    rows = [
        (
            item.id,
            item.reason,
            ", ".join(f"{s.sector} {s.score:.2f}" for s in item.suggestions[:3]),
            " ".join(item.title.split()),
        )
        for item in found.items
    ]
    show_table(("Article", "Reason", "Scores", "Title"), rows)
    say(f"{found.budget_left:,} more may be picked today. Answer with `sectorwire label ID SECTOR...`.")


@app.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new CSV file, or - for standard output.")],
    limit: Annotated[int | None, typer.Option(min=1, max=10_000, help="By default, the daily budget.")] = None,
) -> None:
    """Write the queue as CSV, with an empty labels column to fill in."""
    from daemon.feeds.tables import write_table
    from daemon.learning.review import queue

    with common.opened() as (settings, database):
        items = queue(database, settings, limit or settings.review_daily_budget).items
    rows = [
        (
            i.id,
            i.title,
            None,
            [s.sector for s in i.suggestions if s.chosen],
            i.reason,
            i.source,
            i.body[:BODY_CHARACTERS],
        )
        for i in items
    ]
    if str(file) == "-":
        write_table(sys.stdout, COLUMNS, rows, settings.label_separator)
        return
    try:
        with file.open("x", encoding="utf-8-sig", newline="") as stream:  # an old export may hold someone's answers
            write_table(stream, COLUMNS, rows, settings.label_separator)
    except OSError as error:
        raise InputError(f"Cannot write {file} ({error.strerror}): name a new file.") from None
    show(f"Wrote {counted(len(rows), 'article')} to {file}.")
    say(f"Fill in the labels column, with `none` for no sector, and run `sectorwire review import {file}`.")


@app.command("import")
def import_(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An export with labels filled in, or - for standard input.")
    ],
    label_separator: common.LabelSeparator = None,
    encoding: common.Encoding = "utf-8",
    confirmed: Confirmed = False,
    as_json: common.AsJson = False,
) -> None:
    """Take the answers from a CSV file, as one batch. A blank answer is no answer."""
    from daemon.cli import reading
    from daemon.feeds.settings import FeedSettings
    from daemon.learning.review import answer

    with common.opened(label_separator=label_separator) as (settings, database):
        as_exported = FeedSettings(label_separator=settings.label_separator, field_map={"id": "id", "labels": "labels"})
        rows = reading.GoodArticles(reading.records([file], as_exported, reading.FileOptions(encoding)))
        answers = {row.id: row.labels for row in rows if row.labels is not None}
        rows.raise_for_faults("nothing was done: mend the file")
        if not answers:
            raise InputError(f"No row of {file} has labels: fill in the labels column, with `none` for no sector.")
        with database.write() as connection:
            given = answer(connection, answers, common.actor(), printable(file), confirmed)
    report(given, as_json)
    if not given.batch and not as_json:
        show("These answers were all imported before.")


@app.command()
def skip(article_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Take an article out of the queue without a label."""
    from daemon.learning import review

    with common.opened() as (_, database), database.write() as connection:
        review.skip(connection, article_id)
    show(f"Skipped {article_id}.")
