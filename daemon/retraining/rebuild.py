"""One rebuild: read, train, judge, shadow, store, promote."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from sqlalchemy import Connection

from classifiers.errors import ClassifierError
from classifiers.model import Model
from classifiers.records import Progress
from daemon.errors import ConflictError, CorruptModelError, SectorwireError, UnavailableError
from daemon.retraining.building import DIGEST, Candidate, Snapshot, read_snapshot, train_on
from daemon.retraining.holding import holding
from daemon.retraining.judging import Incumbent, verdict
from daemon.retraining.shadow import Shadow, shadow_run
from daemon.serving import load_labeller
from daemon.settings import Settings
from daemon.store import installation, labels, leases, models, rebuilds
from daemon.store.database import Database
from daemon.store.leases import Lease
from daemon.store.rebuilds import FAILED, HELD, MANUAL, PROMOTED, REFUSED, SKIPPED, TRAINER, Rebuild
from monitoring.gate import Verdict


def rebuild(
    database: Database, settings: Settings, actor: str, progress: Progress, when_busy: Callable[[], None]
) -> Rebuild:
    """Rebuild in this process, on a person's word."""
    with holding(database, TRAINER, when_busy) as lease:
        with database.write() as connection:
            rebuild_id = rebuilds.add(connection, actor, MANUAL)
            rebuilds.start(connection, rebuild_id)
        return perform(database, settings, lease, rebuild_id, progress)


def perform(database: Database, settings: Settings, lease: Lease, rebuild_id: int, progress: Progress) -> Rebuild:
    """Carry out a rebuild that has been started under the trainer's lease, and record what came of it."""
    try:
        with database.read() as connection:
            job = rebuilds.get(connection, rebuild_id)
        _perform(database, settings, lease, job, progress)
    except BaseException as error:
        is_explained = isinstance(error, SectorwireError | ClassifierError)
        reason = str(error) if is_explained else f"The trainer stopped with {type(error).__name__}."
        with suppress(UnavailableError), database.write() as connection:
            rebuilds.finish(connection, rebuild_id, FAILED, reason)
        raise
    with database.read() as connection:
        return rebuilds.get(connection, rebuild_id)


def _perform(database: Database, settings: Settings, lease: Lease, job: Rebuild, progress: Progress) -> None:
    snapshot = read_snapshot(database, settings, progress)
    if job.cause != MANUAL and (same := _built_already(database, snapshot)):
        reason = f"Nothing has changed since model {same}, so new labels are needed: see `sectorwire review`."
        database.transact(lambda connection: rebuilds.finish(connection, job.id, SKIPPED, reason))
        return
    candidate = train_on(database, snapshot, progress)
    incumbent = _incumbent(database, settings, snapshot.serving.model_version)
    gate, shadow = _compare(database, settings, snapshot, candidate, incumbent, progress) if incumbent else (None, None)

    with database.write() as connection:  # stored apart, so that losing the swap does not lose the model
        leases.check(connection, lease)
        version = models.save(connection, candidate.model, candidate.out_of_fold)
        rebuilds.attach(connection, job.id, version, gate and asdict(gate), shadow and asdict(shadow))
    with database.write() as connection:
        leases.check(connection, lease)
        if gate and not gate.passed:
            rebuilds.finish(connection, job.id, REFUSED, " ".join(gate.reasons))
        elif why := _hold(job, snapshot, incumbent) or _swap(connection, job, snapshot, version):
            rebuilds.finish(connection, job.id, HELD, f"{why}: `sectorwire models promote {version}` would serve it.")
        else:
            rebuilds.finish(connection, job.id, PROMOTED)
        if settings.models_kept:
            models.prune(connection, settings.models_kept)


def _built_already(database: Database, snapshot: Snapshot) -> int | None:
    digest = snapshot.digest()
    with database.read() as connection:
        newest = models.newest(connection)
        for version in (snapshot.serving.model_version, newest and newest.version):
            if version and models.manifest(connection, version).get(DIGEST) == digest:
                return version
    return None


def _incumbent(database: Database, settings: Settings, version: int | None) -> Incumbent | None:
    """None where there is no model to beat. Any candidate is better than one that cannot be loaded."""
    if version is None:
        return None
    try:
        labeller = load_labeller(database, settings.model_copy(update={"ner_on_every_article": False}), version)
    except (CorruptModelError, ClassifierError):
        return None
    with database.read() as connection:
        scores, articles = models.out_of_fold(connection, version), labels.article_ids(connection)
    rows = {articles[label_id]: row for row, label_id in enumerate(scores.label_ids.tolist()) if label_id in articles}
    return Incumbent(labeller, scores, rows)


def _compare(
    database: Database,
    settings: Settings,
    snapshot: Snapshot,
    candidate: Candidate,
    incumbent: Incumbent,
    progress: Progress,
) -> tuple[Verdict, Shadow]:
    progress("Comparing with the serving model", 0, 1)
    gate = verdict(snapshot.archive.examples, candidate.out_of_fold, not settings.every_article_has_sector, incumbent)
    model = Model.from_bytes(candidate.model.weights)
    return gate, shadow_run(database, incumbent.labeller.model, model, settings.recall_bias)


def _hold(job: Rebuild, snapshot: Snapshot, incumbent: Incumbent | None) -> str | None:
    """Why an automatic rebuild may not replace the serving model."""
    if job.cause == MANUAL:
        return None
    if snapshot.serving.pinned:
        return "The serving model is pinned"
    if snapshot.serving.rolled_back:
        return "A rollback is in force"
    if incumbent and not len(incumbent.out_of_fold.label_ids):
        return "The serving model was trained elsewhere, on labels that this archive may lack"
    return None


def _swap(connection: Connection, job: Rebuild, snapshot: Snapshot, version: int) -> str | None:
    """Promote the model, or say why not."""
    try:
        installation.promote(connection, version, snapshot.serving.generation, job.actor)
    except ConflictError:
        return "Someone chose the serving model during the rebuild"
    return None
