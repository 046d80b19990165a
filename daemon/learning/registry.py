"""The stored models: listing, comparing and choosing the one that serves."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Connection, select

from daemon.errors import InputError
from daemon.settings.model import ModelSettings
from daemon.store import installation, rebuilds
from daemon.store.database import Database
from daemon.store.rebuilds import Rebuild
from daemon.store.tables import learning

if TYPE_CHECKING:
    from daemon.retraining.shadow import Shadow


@dataclass(frozen=True, slots=True)
class ModelInfo:
    version: int
    created_at: datetime
    promoted_at: datetime | None
    state: str
    """serving; former if it once served; otherwise refused, held or stored."""
    hold: str | None
    """For the serving model, "pinned" or "rolled back": automatic rebuilds will not replace it."""
    manifest: dict[str, Any]
    rebuild: Rebuild | None
    """The one that made it, with the gate's verdict and the shadow run."""


@dataclass(frozen=True, slots=True)
class Diff:
    first: ModelInfo
    second: ModelInfo
    added_sectors: list[str]
    removed_sectors: list[str]
    shadow: "Shadow"


def listed(connection: Connection, *conditions: ColumnElement[bool], limit: int = 50) -> list[ModelInfo]:
    """The newest first."""
    columns = learning.models.c["version", "created_at", "promoted_at", "manifest"]
    query = select(*columns).where(*conditions).order_by(learning.models.c.version.desc()).limit(limit)
    rows, state = connection.execute(query).all(), installation.load(connection)
    made = rebuilds.listed(connection, learning.rebuilds.c.model_version.in_([row.version for row in rows]), limit=None)
    made_by = {each.model_version: each for each in made}
    hold = "pinned" if state.pinned else "rolled back" if state.rolled_back else None
    found = []
    for row in rows:
        rebuild, serves = made_by.get(row.version), row.version == state.model_version
        unserved = rebuild.outcome if rebuild and rebuild.outcome in (rebuilds.REFUSED, rebuilds.HELD) else "stored"
        name = "serving" if serves else "former" if row.promoted_at else unserved
        found.append(
            ModelInfo(
                row.version, row.created_at, row.promoted_at, name, hold if serves else None, row.manifest, rebuild
            )
        )
    return found


def show(connection: Connection, version: int) -> ModelInfo:
    if 0 < version < 2**31 and (found := listed(connection, learning.models.c.version == version)):
        return found[0]
    raise InputError(f"There is no model {version}: see `sectorwire models list`.")


def diff(database: Database, settings: ModelSettings, first: int, second: int) -> Diff:
    """Run both models on the latest stories."""
    from daemon.retraining.shadow import shadow_run
    from daemon.serving import load_labeller

    with database.read() as connection:
        infos = show(connection, first), show(connection, second)
    one, other = (load_labeller(database, settings, version).model for version in (first, second))
    added, removed = sorted({*other.sectors} - {*one.sectors}), sorted({*one.sectors} - {*other.sectors})
    return Diff(*infos, added, removed, shadow_run(database, one, other, settings.recall_bias))


def promote(database: Database, settings: ModelSettings, version: int, actor: str) -> int:
    """Serve a stored model, whatever the gate said of it."""
    with database.read() as connection:
        generation = installation.load(connection).generation
        show(connection, version)
    _require_loadable(database, settings, version)
    database.transact(lambda connection: installation.promote(connection, version, generation, actor))
    return version


def rollback(database: Database, settings: ModelSettings, actor: str, version: int | None = None) -> int:
    """Go back to a model, by default the one that served before. No automatic rebuild will replace it."""
    with database.read() as connection:
        generation = installation.load(connection).generation
        target = installation.rollback_target(connection) if version is None else show(connection, version).version
    _require_loadable(database, settings, target)
    database.transact(lambda connection: installation.roll_back(connection, target, generation, actor))
    return target


def pin(database: Database, actor: str, pinned: bool = True) -> int:
    """Keep the serving model until a person changes it. Unpinning also ends a rollback's hold."""
    return database.transact(lambda connection: installation.set_pinned(connection, pinned, actor))


def _require_loadable(database: Database, settings: ModelSettings, version: int) -> None:
    from daemon.serving import load_labeller

    load_labeller(database, settings, version)
