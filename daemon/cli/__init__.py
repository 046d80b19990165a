"""The command line, one module a group of commands. Heavy libraries are imported inside commands."""

import atexit
import gc
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from classifiers.errors import ClassifierError
from daemon.cli.output import say
from daemon.errors import SectorwireError
from daemon.feeds.errors import FileError

SECTIONS = {
    "Set up": ("init", "doctor", "config", "db"),
    "Train and try": ("import", "retrain", "classify", "evaluate", "explain"),
    "Label the stream": ("run", "publish", "status", "export", "rejects", "relabel", "purge"),
    "Follow the news": ("drift", "shares", "review", "label", "labels", "models", "rebuilds", "sectors", "companies"),
    "Console and API": ("console", "serve", "tokens", "audit"),
}
"""The order of `--help` and of the reference. A command that is not named here comes last."""


class Commands(TyperGroup):
    def sections(self) -> dict[str, list[str]]:
        placed = {title: [name for name in names if name in self.commands] for title, names in SECTIONS.items()}
        return placed | {"Study": sorted(set(self.commands).difference(*SECTIONS.values()))}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in self.sections().items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<10}", self.commands[name].get_short_help_str(120)) for name in names])


app = typer.Typer(cls=Commands, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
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
    gc.set_threshold(50_000)  # at 700, it would walk through the libraries, the archive and each batch again and again
    atexit.register(gc.freeze)  # or the exit spends 0.3 s looking for garbage among the imported libraries
    try:
        app(prog_name="sectorwire")
    except (SectorwireError, ClassifierError, FileError) as error:
        say(f"Error: {error}")
        sys.exit(1)
