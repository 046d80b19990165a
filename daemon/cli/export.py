"""`export`."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from daemon.cli import common
from daemon.errors import InputError

if TYPE_CHECKING:
    from daemon.feeds.article import Article
    from daemon.store.browsing import StoredArticle
    from daemon.store.database import Database

app = typer.Typer()

# A model's sectors never go out as `labels`, so that importing an export cannot train a model on its own output.
STREAM_COLUMNS = ("id", "title", "published_at", "received_at", "source", "sectors", "scores", "origin", "companies")
ARCHIVE_COLUMNS = ("id", "title", "body", "published_at", "labels")


@app.command()
def export(
    kind: Annotated[
        Literal["jsonl", "csv"], typer.Option("--format", help="CSV is safe to open in a spreadsheet.")
    ] = "jsonl",
    sector: Annotated[str | None, typer.Option(help="Only articles in this sector.")] = None,
    company: Annotated[str | None, typer.Option(help="Only articles with a company that has this in its name.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only those received since, as in 2026-01-31 or 7d.")
    ] = None,
    archive: Annotated[
        bool, typer.Option("--archive", help="The labelled archive instead, in a form that `import` reads.")
    ] = False,
) -> None:
    """Print the stored articles with their current labels.

    The newest come first. Withheld, killed and embargoed ones are left out. The stream's CSV has no bodies.
    """
    from daemon.store import browsing

    if archive and (sector or company or since):
        raise InputError("--archive exports all of the archive: leave out --sector, --company and --since.")
    wanted = browsing.Filter(sector, company, since=common.since_time(since) if since else None)
    with common.opened() as (_, database):
        if archive:
            labelled = _archive(database)
            rows = ([getattr(each, name) for name in ARCHIVE_COLUMNS] for each in labelled)
            _print_table(ARCHIVE_COLUMNS, rows) if kind == "csv" else _print_lines(labelled)
        else:
            found = browsing.walk(database, wanted)
            _print_table(STREAM_COLUMNS, map(_row, found)) if kind == "csv" else _print_lines(found)


def _archive(database: "Database") -> Iterator["Article"]:
    from daemon.feeds.article import Article
    from daemon.store import archive, sectors

    with database.read() as connection:
        examples = archive.load(connection, sectors.load(connection)).examples
    return (Article(each.id, each.title, each.body, each.published_at, labels=each.labels) for each in examples)


def _row(article: "StoredArticle") -> list[object]:
    labels = article.sectors
    names, scores = [label.sector for label in labels], "; ".join(f"{label.score:g}" for label in labels)
    origin = labels[0].origin if labels else None
    times = article.published_at, article.received_at
    return [
        article.id,
        article.title,
        *times,
        article.source,
        names or None,
        scores,
        origin,
        "; ".join(article.companies),
    ]


def _print_lines(records: Iterable[object]) -> None:
    import msgspec

    encode = msgspec.json.Encoder().encode
    sys.stdout.buffer.writelines(encode(record) + b"\n" for record in records)


def _print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from daemon.feeds.tables import write_table

    stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8-sig", newline="")
    try:
        write_table(stream, columns, rows)
    finally:
        stream.detach()
