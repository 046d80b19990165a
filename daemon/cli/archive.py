"""`import`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, printable, say, show, show_json, show_table

if TYPE_CHECKING:
    from daemon.store.archive import Imported

app = typer.Typer()


@app.command("import")
def import_(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files or folders, or - for standard input.")],
    field_map: common.FieldMap = None,
    label_separator: common.LabelSeparator = None,
    row_per_label: common.RowPerLabel = False,
    blank_is_no_sector: common.BlankIsNoSector = False,
    encoding: common.Encoding = "utf-8",
    split: common.Split = None,
    skip_bad: common.SkipBad = False,
    dry_run: common.DryRun = False,
    as_json: common.AsJson = False,
) -> None:
    """Add labelled articles to the training archive.

    All of the input goes in, or none of it. Repeating an import changes nothing.
    """
    from classifiers.text import fingerprints
    from daemon.batch import texts
    from daemon.cli import reading
    from daemon.store import archive

    options = reading.FileOptions(encoding, row_per_label, blank_is_no_sector, split)
    with common.opened(field_map=reading.field_map(field_map), label_separator=label_separator) as (settings, database):
        articles = reading.labelled_articles(reading.records(files, settings, options), skip_bad)
        prints = fingerprints(*texts(articles)).tolist()
        with database.write(commit=not dry_run) as connection:
            imported = archive.add(connection, articles, prints, common.actor(), printable(" ".join(files)))
    if as_json:
        show_json(imported)
    else:
        _show(imported, dry_run)
    _mention_code_tables(files)


def _mention_code_tables(files: list[str]) -> None:
    """RCV1's stories carry bare codes, and their names are in a file that holds no article."""
    for table in (Path(folder, name) for folder in files for name in ("codes.zip", "industry_codes.txt")):
        if os.path.isfile(table):
            options = "--code-length 6 --merge-same-names"
            say(f"To name RCV1's codes and roll them up: `sectorwire sectors load {table} {options}`.")
            return


def _show(imported: "Imported", dry_run: bool) -> None:
    if dry_run:
        new = set(imported.new_sectors)
        rows = [(name, count, "new" if name in new else "") for name, count in imported.sector_counts.items()]
        show_table(("Sector", "Articles", ""), rows)
    show(
        f"{'Would add' if dry_run else 'Added'} {counted(imported.added, 'article')}; {imported.changed:,} changed, "
        f"{imported.unchanged:,} already there. The input has {counted(len(imported.sector_counts), 'sector')} "
        f"({len(imported.new_sectors):,} new) and {counted(imported.no_sector, 'article')} in no sector."
    )
    if imported.duplicates:
        show(f"Repeated ids: {imported.duplicates:,}, of which {imported.conflicts:,} differ. The last record counts.")
    if imported.conflicts:
        say("If each row holds one label of an article, import again with --row-per-label.")
    if imported.batch and not dry_run:
        say("Next: `sectorwire retrain --wait`.")
