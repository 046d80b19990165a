"""The one row that says which database this is and what it serves."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, select, update

from daemon.errors import ConflictError, InputError, NoModelError
from daemon.store import audit
from daemon.store.tables.learning import installation, models


@dataclass(frozen=True, slots=True)
class Installation:
    identity: str
    """Random, and made with the schema."""
    model_version: int | None
    generation: int
    """Rises with every decision on what to serve."""
    pinned: bool
    rolled_back: bool
    """Like a pin, it stops automatic promotions. Unlike one, it ends when a person promotes a model."""
    taxonomy_generation: int
    """Rises whenever a sector is renamed, merged, retired or restored."""


def load(connection: Connection) -> Installation:
    return Installation(**connection.execute(select(installation)).one()._asdict())


def promote(connection: Connection, version: int, generation: int, actor: str) -> None:
    """Serve a model, provided that no other decision was made since the caller saw `generation`."""
    before = load(connection).model_version
    _decide(connection, generation, f"model {version} was not promoted", model_version=version, rolled_back=False)
    if before != version:
        connection.execute(
            update(models).filter_by(version=version).values(promoted_at=datetime.now(UTC), replaced=before)
        )
    audit.record(connection, actor, "promote model", version=version, before=before)


def rollback_target(connection: Connection) -> int:
    """The model that the serving one took over from."""
    serving = load(connection).model_version
    if serving is None:
        raise NoModelError
    replaced = select(models.c.replaced).filter_by(version=serving).scalar_subquery().correlate(None)
    version = connection.scalar(select(models.c.version).where(models.c.version == replaced))
    if version is None:
        raise InputError(f"No stored model served before model {serving}: see `sectorwire models list`.")
    return version


def roll_back(connection: Connection, version: int, generation: int, actor: str) -> None:
    before = load(connection).model_version
    _decide(connection, generation, "nothing was rolled back", model_version=version, rolled_back=True)
    audit.record(connection, actor, "roll back model", version=version, before=before)


def set_pinned(connection: Connection, pinned: bool, actor: str) -> int:
    """Pin the serving model, or end a pin or a rollback's hold. Return the model's version."""
    state = load(connection)
    if state.model_version is None:
        raise NoModelError
    _decide(connection, state.generation, "the pin is as it was", pinned=pinned, rolled_back=False)
    audit.record(connection, actor, "pin model" if pinned else "unpin model", version=state.model_version)
    return state.model_version


def _decide(connection: Connection, generation: int, otherwise: str, **values: object) -> None:
    swap = update(installation).filter_by(generation=generation).values(generation=generation + 1, **values)
    if not connection.execute(swap).rowcount:
        raise ConflictError(f"The serving model changed meanwhile, so {otherwise}.")
