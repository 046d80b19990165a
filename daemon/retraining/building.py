"""Training a candidate model from what the database holds."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from classifiers.ner import BUILTIN, resolve_pipeline
from classifiers.records import Progress, Recipe
from classifiers.training import train
from daemon.errors import InputError
from daemon.settings.model import ModelSettings
from daemon.store import archive, candidates, companies, installation, models, sectors, verdicts
from daemon.store.database import Database
from daemon.store.installation import Installation
from daemon.store.models import OutOfFold, StoredModel
from daemon.taxonomy import Taxonomy


@dataclass(frozen=True, slots=True)
class Candidate:
    model: StoredModel
    out_of_fold: OutOfFold
    basis: Installation
    """What was being served when the archive was read."""


def build(database: Database, settings: ModelSettings, progress: Progress) -> Candidate:
    """Train on one snapshot of the archive. Nothing is written but new NER verdicts."""
    progress("Reading the archive", 0, 1)
    with database.read() as connection:
        basis = installation.load(connection)
        taxonomy = sectors.load(connection)
        recipe = recipe_for(connection, settings, taxonomy, basis.model_version)
        labelled = archive.load(connection, taxonomy)
        judged = verdicts.load(connection)
    if not labelled.examples:
        raise InputError("The archive has no labelled articles: run `sectorwire import FILE` first.")
    progress("Reading the archive", 1, 1)

    known = len(judged)
    try:
        trained = train(labelled.examples, recipe, judged, progress)
    finally:  # verdicts are the slow part, and an interrupted run's are as good as any
        with database.write() as connection:
            verdicts.save(connection, dict(islice(judged.items(), known, None)))

    def ids(names: tuple[str, ...]) -> list[int]:
        return [taxonomy.get(name).id for name in names]

    model = StoredModel(trained.model.to_bytes(), trained.model.manifest, ids(trained.model.sectors))
    scores = candidates.pack(trained.out_of_fold, np.array(ids(trained.out_of_fold.sectors)))
    return Candidate(model, OutOfFold(np.array(labelled.label_ids), scores), basis)


def recipe_for(connection: Connection, settings: ModelSettings, taxonomy: Taxonomy, serving: int | None) -> Recipe:
    pipeline = settings.ner_pipeline
    if pipeline is None and serving is not None:
        # A replica that lacks the serving model's pipeline must fail rather than quietly train a poorer model.
        inherited = models.manifest(connection, serving)["ner_pipeline"]
        pipeline = None if inherited == BUILTIN else inherited
    return Recipe(
        every_article_has_sector=settings.every_article_has_sector,
        ner_pipeline=resolve_pipeline(pipeline),
        seed=settings.training_seed,
        threads=settings.training_threads,
        companies=companies.listed(connection, taxonomy),
        blocked_names=companies.blocked(connection),
        sector_names={sector.name: sector.title for sector in taxonomy.active() if sector.title},
    )
