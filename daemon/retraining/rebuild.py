"""One rebuild: take the trainer's lease, train, store, promote."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from classifiers.records import Progress
from daemon.retraining.building import build
from daemon.retraining.holding import holding
from daemon.settings.model import ModelSettings
from daemon.store import installation, leases, models
from daemon.store.database import Database

TRAINER = "trainer"


@dataclass(frozen=True, slots=True)
class Rebuilt:
    model_version: int
    manifest: dict[str, Any]


def rebuild(
    database: Database, settings: ModelSettings, actor: str, progress: Progress, when_busy: Callable[[], None]
) -> Rebuilt:
    with holding(database, TRAINER, when_busy) as lease:
        candidate = build(database, settings, progress)
        with database.write() as connection:  # stored apart, so that losing the swap does not lose the model
            leases.check(connection, lease)
            version = models.save(connection, candidate.model, candidate.out_of_fold)
        with database.write() as connection:
            leases.check(connection, lease)
            installation.promote(connection, version, candidate.basis.generation, actor)
    return Rebuilt(version, candidate.model.manifest)
