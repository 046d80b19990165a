"""`models export` and `models import`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli import common, models
from daemon.cli.output import counted, say, show, show_json
from daemon.errors import InputError

ModelFile = Annotated[Path, typer.Argument(metavar="FILE", help="The model's file.")]


@models.app.command("export")
def export(file: ModelFile, model: common.ModelVersion = None) -> None:
    """Save a model to a new file, for another installation.

    The file holds weights and company names from your archive, but no articles.
    """
    from daemon.serving import load_labeller

    with common.opened(ner_on_every_article=False) as (settings, database):
        labeller = load_labeller(database, settings, model)
    data = labeller.model.to_bytes()
    try:
        with file.open("xb") as stream:
            stream.write(data)
    except OSError as error:
        raise InputError(f"Cannot write {file} ({error.strerror}): name a new file.") from None
    show(f"Saved model {labeller.version} to {file}.")


@models.app.command("import")
def import_(
    file: ModelFile,
    promote: Annotated[bool, typer.Option("--promote", help="Serve it at once, with no gate.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Store a model that another installation exported.

    Sectors are matched by name. If there is no model yet, this one serves. Import only files that you trust.
    """
    from classifiers.errors import ModelFormatError
    from daemon.transfer import import_model

    try:
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    with common.opened() as (_, database):
        try:
            imported = import_model(database, data, common.actor(), promote)
        except ModelFormatError as error:
            reason = str(error).removesuffix(" Retrain, or roll back.").rstrip(".")
            raise InputError(f"Cannot import {file} ({reason}): make it with `sectorwire models export`.") from None
    if as_json:
        show_json(imported)
        return
    show(f"Stored as model {imported.model_version}, with {counted(len(imported.new_sectors), 'new sector')}.")
    if imported.serving:
        say("It is serving.")
    else:
        say(f"To serve it: `sectorwire models promote {imported.model_version}`.")
