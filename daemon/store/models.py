"""Stored models, each with its manifest and the out-of-fold predictions of its training."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, delete, insert, select

from daemon.errors import CorruptModelError, InputError
from daemon.store.candidates import CANDIDATE, unpack
from daemon.store.tables.learning import installation, models


@dataclass(frozen=True, slots=True)
class StoredModel:
    weights: bytes
    manifest: dict[str, Any]
    sector_ids: Sequence[int]
    """The id of each of the model's sectors. Its own names are those of the day it was trained."""


@dataclass(frozen=True, slots=True)
class OutOfFold:
    label_ids: NDArray[np.int64]
    """(n,) the row of `true_labels` behind each training example."""
    candidates: NDArray[np.void]
    """(n, k) of `candidates.CANDIDATE`."""


def save(connection: Connection, model: StoredModel, out_of_fold: OutOfFold) -> int:
    """Store a model, and return its version."""
    row = {
        "last_label_id": int(out_of_fold.label_ids.max(initial=0)),
        "checksum": sha256(model.weights).hexdigest(),
        "manifest": model.manifest,
        "sector_ids": list(model.sector_ids),
        "weights": model.weights,
        "label_ids": out_of_fold.label_ids.astype("<i8").tobytes(),
        "out_of_fold": out_of_fold.candidates.tobytes(),
    }
    return connection.execute(insert(models).returning(models.c.version), row).scalar_one()


def load(connection: Connection, version: int) -> StoredModel:
    row = _fetch(connection, version, "weights", "manifest", "sector_ids", "checksum")
    if sha256(row.weights).hexdigest() != row.checksum:
        raise CorruptModelError(f"Model {version} does not match its checksum: run `sectorwire retrain --wait`.")
    return StoredModel(row.weights, row.manifest, row.sector_ids)


def manifest(connection: Connection, version: int) -> dict[str, Any]:
    return _fetch(connection, version, "manifest").manifest


def out_of_fold(connection: Connection, version: int) -> OutOfFold:
    row = _fetch(connection, version, "label_ids", "out_of_fold")
    label_ids = np.frombuffer(row.label_ids, "<i8")
    return OutOfFold(
        label_ids, unpack(row.out_of_fold, len(label_ids)) if len(label_ids) else np.empty((0, 1), CANDIDATE)
    )


def newest(connection: Connection) -> Row | None:
    """The `version`, `created_at` and `last_label_id` of the last model built, whatever the gate said of it."""
    query = select(*models.c["version", "created_at", "last_label_id"]).order_by(models.c.version.desc())
    return connection.execute(query.limit(1)).first()


def describe(connection: Connection, version: int) -> Row:
    return _fetch(connection, version, "created_at", "last_label_id", "manifest", "sector_ids")


def prune(connection: Connection, keep: int) -> None:
    """Delete all but the newest models and those that `needed` names."""
    spare = connection.scalars(select(models.c.version).order_by(models.c.version.desc()).offset(keep)).all()
    connection.execute(delete(models).where(models.c.version.in_(set(spare) - needed(connection))))


def needed(connection: Connection, rollbacks: int = 5) -> set[int]:
    """The newest model, the serving one, and those that so many rollbacks would reach."""
    replaced = {row.version: row.replaced for row in connection.execute(select(models.c.version, models.c.replaced))}
    kept, version = {max(replaced, default=0)}, connection.scalar(select(installation.c.model_version))
    for _ in range(rollbacks + 1):
        kept.add(version)
        version = replaced.get(version)
    return kept & replaced.keys()


def _fetch(connection: Connection, version: int, *columns: str) -> Row:
    row = connection.execute(select(*models.c[columns]).filter_by(version=version)).one_or_none()
    if row is None:
        raise InputError(f"There is no model {version}.")
    return row
