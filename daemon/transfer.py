"""Moving a model between installations, as one safetensors file."""

from dataclasses import dataclass

import numpy as np

from classifiers.model import Model
from daemon.errors import InputError
from daemon.store import audit, installation, models, sectors
from daemon.store.candidates import CANDIDATE
from daemon.store.database import Database
from daemon.store.models import OutOfFold, StoredModel


@dataclass(frozen=True, slots=True)
class ImportedModel:
    model_version: int
    serving: bool
    new_sectors: list[str]


def import_model(database: Database, data: bytes, actor: str, promote: bool) -> ImportedModel:
    """Store the model as a new version. Sectors are matched by name. Where no model serves yet, this one does."""
    model = Model.from_bytes(data)
    # Out-of-fold scores belong to the other installation's labels, so the gate starts afresh.
    nothing = OutOfFold(np.empty(0, np.int64), np.empty((0, 1), CANDIDATE))
    with database.write() as connection:
        with sectors.editing(connection) as taxonomy:
            known = len(taxonomy.sectors)
            sector_ids = [taxonomy.ensure(name).id for name in model.sectors]
            if not any(map(taxonomy.current, sector_ids)):
                raise InputError("Every sector of this model is retired here: `sectorwire sectors restore` one first.")
        version = models.save(connection, StoredModel(data, model.manifest, sector_ids), nothing)
        audit.record(connection, actor, "import model", version=version)
        state = installation.load(connection)
        if serving := promote or state.model_version is None:
            installation.promote(connection, version, state.generation, actor)
    return ImportedModel(version, serving, [each.name for each in taxonomy.sectors.values() if each.id > known])
