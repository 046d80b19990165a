"""The command line, one module a group of commands. Heavy libraries are imported inside commands."""

import sys
from typing import Annotated

import typer

from classifiers.errors import ClassifierError
from daemon.cli import archive, classify, companies, db, evaluate, explain, retrain, sectors, status, stream
from daemon.cli.output import say
from daemon.errors import SectorwireError
from daemon.feeds.errors import FileError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (archive, retrain, classify, evaluate, explain, stream, status, sectors, companies, db):
    app.add_typer(module.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sectorwire {version('sectorwire')}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Label a stream of news with industry sectors."""


def main() -> None:
    try:
        app(prog_name="sectorwire")
    except (SectorwireError, ClassifierError, FileError) as error:
        say(f"Error: {error}")
        sys.exit(1)
