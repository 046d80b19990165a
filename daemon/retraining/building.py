"""Training a candidate model from what the database holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.metadata import version
from itertools import islice

import msgspec
import numpy as np
from sqlalchemy import Connection

from classifiers.ner import BUILTIN, resolve_pipeline
from classifiers.records import Progress, Recipe
from classifiers.training import Trained, train
from daemon.errors import InputError
from daemon.serving import sector_ids
from daemon.settings.model import ModelSettings
from daemon.store import archive, candidates, companies, installation, models, sectors, verdicts
from daemon.store.archive import Archive
from daemon.store.database import Database
from daemon.store.installation import Installation
from daemon.store.models import OutOfFold, StoredModel
from daemon.taxonomy import Taxonomy

DIGEST = "archive_digest"
"""The manifest's key for `Snapshot.digest`."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """All that goes into a model, read at one moment."""

    serving: Installation
    taxonomy: Taxonomy
    recipe: Recipe
    archive: Archive
    verdicts: dict[int, bool]

    def digest(self) -> str:
        """Equal for two snapshots that would give the same model."""
        digest = sha256(repr((version("sectorwire"), replace(self.recipe, threads=None))).encode())
        for example in self.archive.examples:
            digest.update(msgspec.json.encode(example))
        return digest.hexdigest()


@dataclass(frozen=True, slots=True)
class Candidate:
    model: StoredModel
    out_of_fold: OutOfFold


def build(database: Database, settings: ModelSettings, progress: Progress) -> Candidate:
    return train_on(database, read_snapshot(database, settings, progress), progress)


def read_snapshot(database: Database, settings: ModelSettings, progress: Progress) -> Snapshot:
    progress("Reading the archive", 0, 1)
    with database.read() as connection:
        serving, taxonomy = installation.load(connection), sectors.load(connection)
        recipe = recipe_for(connection, settings, taxonomy, serving.model_version)
        snapshot = Snapshot(serving, taxonomy, recipe, archive.load(connection, taxonomy), verdicts.load(connection))
    if not snapshot.archive.examples:
        raise InputError("The archive has no labelled articles: run `sectorwire import FILE` first.")
    progress("Reading the archive", 1, 1)
    return snapshot


def train_on(database: Database, snapshot: Snapshot, progress: Progress) -> Candidate:
    """Nothing is written but new NER verdicts."""
    judged, known = snapshot.verdicts, len(snapshot.verdicts)
    try:
        trained = train(snapshot.archive.examples, snapshot.recipe, judged, progress)
    finally:  # verdicts are the slow part, and an interrupted run's are as good as any
        with database.write() as connection:
            verdicts.save(connection, dict(islice(judged.items(), known, None)))
    ids = sector_ids(trained.model.sectors, snapshot.taxonomy)
    model = StoredModel(trained.model.to_bytes(), trained.model.manifest | {DIGEST: snapshot.digest()}, ids.tolist())
    return Candidate(model, packed_out_of_fold(trained, snapshot.archive.label_ids, snapshot.taxonomy))


def packed_out_of_fold(trained: Trained, label_ids: Sequence[int], taxonomy: Taxonomy) -> OutOfFold:
    scores = candidates.pack(trained.out_of_fold, sector_ids(trained.out_of_fold.sectors, taxonomy))
    return OutOfFold(np.array(label_ids), scores)


def recipe_for(connection: Connection, settings: ModelSettings, taxonomy: Taxonomy, serving: int | None) -> Recipe:
    inherited = BUILTIN if serving is None else models.manifest(connection, serving)["ner_pipeline"]
    return Recipe(
        every_article_has_sector=settings.every_article_has_sector,
        ner_pipeline=resolve_pipeline(settings.ner_pipeline, inherited),
        seed=settings.training_seed,
        threads=settings.training_threads,
        companies=companies.listed(connection, taxonomy),
        blocked_names=companies.blocked(connection),
        sector_names={sector.name: sector.title for sector in taxonomy.active() if sector.title},
    )
