"""The one row that says which database this is and what it serves."""

from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from daemon.errors import ConflictError
from daemon.store import audit
from daemon.store.tables.learning import installation


@dataclass(frozen=True, slots=True)
class Installation:
    identity: str
    """Random, and made with the schema."""
    model_version: int | None
    generation: int
    """Rises with every decision on what to serve."""
    pinned: bool
    taxonomy_generation: int
    """Rises whenever a sector is renamed, merged, retired or restored."""


def load(connection: Connection) -> Installation:
    return Installation(**connection.execute(select(installation)).one()._asdict())


def promote(connection: Connection, version: int, generation: int, actor: str, pinned: bool = False) -> None:
    """Serve a model, provided that no other decision was made since the caller saw `generation`."""
    swap = update(installation).filter_by(generation=generation)
    if not connection.execute(swap.values(model_version=version, generation=generation + 1, pinned=pinned)).rowcount:
        raise ConflictError(f"The serving model changed meanwhile, so model {version} was not promoted.")
    audit.record(connection, actor, "promote model", version=version, pinned=pinned)
