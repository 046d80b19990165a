"""`init` and `config`."""

import os
from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import say, show, show_json, show_table
from daemon.errors import InputError, SettingsError

app = typer.Typer()
config_app = typer.Typer(name="config", help="Look at the settings.", no_args_is_help=True)
app.add_typer(config_app)


@app.command()
def init(
    database_url: Annotated[
        str | None, typer.Option(help="As in postgresql://USER@HOST/NAME. By default, SQLite.")
    ] = None,
    bootstrap_servers: Annotated[str | None, typer.Option(help="Kafka's brokers, as HOST:PORT.")] = None,
    topic: Annotated[str | None, typer.Option(help="The topic of articles.")] = None,
) -> None:
    """Write a commented settings file.

    It is sectorwire.toml, or the file that SECTORWIRE_CONFIG names, and only its owner can read it.
    """
    from pydantic import ValidationError

    from daemon.settings import Settings, describe, file_path, listing
    from daemon.store.database import Database

    given = {"database_url": database_url, "kafka_bootstrap_servers": bootstrap_servers, "kafka_topic": topic}
    chosen = {name: value for name, value in given.items() if value is not None}
    try:
        Settings.model_validate(chosen)
    except ValidationError as error:
        raise SettingsError(describe(error)) from None
    if database_url:
        Database(database_url).close()  # checks the URL's form, and does not connect
    path = file_path()
    try:
        with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(listing.commented_file(chosen))
    except FileExistsError:
        raise InputError(f"{path} is already there: edit it, or delete it first.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    show(f"Wrote {path}.")
    say("Next: `sectorwire import FILE`. At any time, `sectorwire doctor` checks the set-up.")


@config_app.command("show")
def show_(
    changed: Annotated[bool, typer.Option("--changed", help="Leave out the defaults.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Show the settings in force, and where each came from.

    Secrets are hidden, so the output can go into a bug report.
    """
    from daemon.settings import listing, load_settings

    found = [each for each in listing.in_force(load_settings()) if not changed or each.source != "default"]
    if as_json:
        show_json({each.name: {"value": each.value, "source": each.source} for each in found})
    else:
        rows = [(each.name, None if each.value is None else listing.toml(each.value), each.source) for each in found]
        show_table(("Setting", "Value", "From"), rows)
