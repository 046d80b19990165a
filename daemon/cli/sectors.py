"""`sectors`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from daemon.cli import common
from daemon.cli.output import counted, show, show_json, show_table

if TYPE_CHECKING:
    from daemon.taxonomy import Taxonomy

app = typer.Typer(name="sectors", help="List the sectors, or change the taxonomy.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="SECTOR", help="A sector's name.")]


@contextmanager
def _editing(action: str, dry_run: bool = False, **detail: Any) -> Iterator["Taxonomy"]:
    from daemon.store import audit, sectors

    with common.opened() as (_, database), database.write(commit=not dry_run) as connection:
        with sectors.editing(connection) as taxonomy:
            yield taxonomy
        audit.record(connection, common.actor(), action, **detail)


@app.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Include merged and retired sectors.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """List the sectors, with their labelled articles."""
    from dataclasses import astuple

    from daemon.store import summary

    with common.opened() as (_, database), database.read() as connection:
        listed = [each for each in summary.sector_list(connection) if everything or each.state == summary.ACTIVE]
    if as_json:
        show_json({"sectors": listed})
    else:
        show_table(("Sector", "Labelled", "State", "Counts as", "Parent", "Title"), map(astuple, listed))


@app.command()
def load(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or TSV with the columns code, name and parent.")],
    depth: Annotated[
        int | None, typer.Option(min=1, help="Roll deeper sectors up into their ancestor at this depth. Roots are 1.")
    ] = None,
    code_length: Annotated[
        int | None, typer.Option(min=1, help="Roll longer codes up into the code made of their first characters.")
    ] = None,
    merge_same_names: Annotated[bool, typer.Option("--merge-same-names", help="Merge codes of one name.")] = False,
    encoding: common.Encoding = "utf-8",
    dry_run: common.DryRun = False,
) -> None:
    """Load codes, names and parents from a file."""
    from daemon.lists import apply_taxonomy, read_taxonomy

    entries = read_taxonomy(file, encoding)
    choices = {"depth": depth, "code_length": code_length, "merge_same_names": merge_same_names}
    with _editing("load taxonomy", dry_run, file=str(file), **choices) as taxonomy:
        apply_taxonomy(taxonomy, entries)
        if code_length:
            taxonomy.shorten_codes(code_length)
        if depth:
            taxonomy.roll_up(depth)
        if merge_same_names:
            taxonomy.merge_same_titles()
    in_use = counted(len(taxonomy.active()), "sector")
    show(f"{'Would load' if dry_run else 'Loaded'} {counted(len(entries), 'code')}, leaving {in_use} in use.")


@app.command()
def rename(name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="What to call it.")]) -> None:
    """Rename a sector in all labels, history and models."""
    with _editing("rename sector", sector=name, to=new_name) as taxonomy:
        sector = taxonomy.get(name)
        taxonomy.rename(sector, new_name)
    show(f"Renamed {name} to {sector.name}.")


@app.command()
def merge(
    names: Annotated[list[str], typer.Argument(metavar="SECTOR...", help="The sectors to merge.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The sector that they will count as.")],
) -> None:
    """Count sectors as another, in all labels, history and models."""
    with _editing("merge sectors", sectors=names, into=into) as taxonomy:
        for name in names:
            taxonomy.merge(taxonomy.get(name), taxonomy.get(into))
    show(f"Merged {', '.join(names)} into {into}.")


@app.command()
def retire(name: Name) -> None:
    """Stop using a sector, and hide its labels."""
    with _editing("retire sector", sector=name) as taxonomy:
        taxonomy.retire(taxonomy.get(name))
    show(f"Retired {name}.")


@app.command()
def restore(name: Name) -> None:
    """Undo a sector's merge or retirement."""
    with _editing("restore sector", sector=name) as taxonomy:
        taxonomy.restore(taxonomy.get(name))
    show(f"Restored {name}.")
