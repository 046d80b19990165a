"""`companies`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, show, show_json, show_table
from daemon.errors import InputError

app = typer.Typer(name="companies", help="Look up, add or block company names.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A company's name, in any of its spellings.")]
NEXT_RETRAIN = "This takes effect at the next retrain."


@app.command("show")
def show_(name: Name, model: common.ModelVersion = None, as_json: common.AsJson = False) -> None:
    """Show a company's variants, and the sectors that its articles have."""
    from difflib import get_close_matches

    from daemon.serving import load_labeller

    with common.opened() as (settings, database):
        labeller = load_labeller(database, settings, model)
    company = labeller.model.company(name)
    if company is None:
        nearest = get_close_matches(name, labeller.model.gazetteer.variants, n=3, cutoff=0.75)
        hint = f"did you mean {' or '.join(map(repr, nearest))}?" if nearest else "add it with `companies load`."
        raise InputError(f"Model {labeller.version} does not know {name!r}: {hint}")
    if as_json:
        show_json(company)
        return
    kind = "" if company.is_company else ", and not taken for a company"
    show(f"{company.name}: in {counted(company.articles, 'article')} of the archive{kind}.")
    show(f"Variants: {'; '.join(company.variants)}")
    if company.listed_sectors:
        show(f"Listed in: {'; '.join(company.listed_sectors)}")
    rows = [(sector, count, count / company.articles) for sector, count in company.sectors.items()]
    show_table(("Sector", "Articles", "Share"), rows)


@app.command()
def load(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV or TSV with the columns name, aliases and sectors.")
    ],
    replace: Annotated[bool, typer.Option("--replace", help="Drop the companies that were loaded before.")] = False,
    encoding: common.Encoding = "utf-8",
) -> None:
    """Add your own companies, with aliases and sectors."""
    from daemon.lists import read_companies
    from daemon.store import audit, companies

    listed = read_companies(file, encoding)
    with common.opened() as (_, database), database.write() as connection:
        companies.save_listed(connection, listed, replace)
        audit.record(connection, common.actor(), "load companies", file=str(file), companies=len(listed))
    show(f"Loaded {counted(len(listed), 'company', 'companies')}. {NEXT_RETRAIN}")


@app.command()
def block(name: Name) -> None:
    """Never take a name for a company."""
    from daemon.store import audit, companies

    if not name.strip() or not name.isprintable():
        raise InputError(f"{name!r} is not a name.")
    with common.opened() as (_, database), database.write() as connection:
        companies.block(connection, [name.strip()])
        audit.record(connection, common.actor(), "block name", name=name)
    show(f"Blocked {name}. {NEXT_RETRAIN}")


@app.command()
def unblock(name: Name) -> None:
    """Undo the block of a name."""
    from daemon.store import audit, companies

    with common.opened() as (_, database), database.write() as connection:
        if name.strip() not in companies.blocked(connection):
            raise InputError(f"{name!r} is not blocked: see `sectorwire companies list`.")
        companies.unblock(connection, name.strip())
        audit.record(connection, common.actor(), "unblock name", name=name)
    show(f"Unblocked {name}. {NEXT_RETRAIN}")


@app.command("list")
def list_(as_json: common.AsJson = False) -> None:
    """List the companies that you loaded, and the names that you blocked."""
    from daemon.store import companies, sectors

    with common.opened() as (_, database), database.read() as connection:
        listed, blocked = companies.listed(connection, sectors.load(connection)), companies.blocked(connection)
    if as_json:
        show_json({"companies": listed, "blocked": blocked})
        return
    rows = [(each.name, "listed", "; ".join(each.sectors), "; ".join(each.aliases)) for each in listed]
    show_table(("Name", "State", "Sectors", "Aliases"), rows + [(name, "blocked", "", "") for name in blocked])
