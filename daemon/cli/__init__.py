"""The command line, one module a group of commands. Heavy libraries are imported inside commands."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from classifiers.errors import ClassifierError
from daemon.cli.output import say
from daemon.errors import SectorwireError
from daemon.feeds.errors import FileError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in iter_modules(__path__, f"{__name__}."):
    if module.name != f"{__name__}.reading" and hasattr(commands := import_module(module.name), "app"):
        app.add_typer(commands.app)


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
