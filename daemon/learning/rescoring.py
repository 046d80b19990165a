"""Stored stories as the serving model sees them, whichever model scored them first."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from classifiers.errors import ClassifierError
from daemon.errors import CorruptModelError
from daemon.learning.stories import from_batches, stack
from daemon.settings.model import ModelSettings
from daemon.store import candidates, lookup, sectors
from daemon.store.database import Database
from daemon.store.story_batches import StoryBatch
from monitoring.stories import Stories

AT_ONCE = 500


def as_seen_by(
    database: Database,
    settings: ModelSettings,
    version: int | None,
    batches: Sequence[StoryBatch],
    meanwhile: Callable[[], object] = lambda: None,
) -> Stories:
    """`meanwhile` is called every so often, to keep a lease."""
    if stale := [batch for batch in batches if batch.model_version != version]:
        # With a model that cannot be loaded, the replicas go on with their last one too.
        with suppress(CorruptModelError, ClassifierError):
            fresh = {batch.id: batch for batch in _rescored(database, settings, version, stale, meanwhile)}
            batches = [fresh.get(batch.id, batch) for batch in batches]
    with database.read() as connection:
        return from_batches(batches, sectors.load(connection))


def _rescored(
    database: Database,
    settings: ModelSettings,
    version: int | None,
    batches: Sequence[StoryBatch],
    meanwhile: Callable[[], object],
) -> list[StoryBatch]:
    from daemon.serving import load_labeller  # numba is a slow import

    labeller = load_labeller(database, settings.model_copy(update={"ner_on_every_article": False}), version)
    rows, fresh = dict[str, int](), []
    for part in lookup.in_parts([each for batch in batches for each in batch.article_ids], AT_ONCE):
        meanwhile()
        with database.read() as connection:
            found = list(lookup.visible(connection, part, "title", "body").values())
        titles, bodies = [row.title for row in found], [row.body for row in found]
        fresh.append(candidates.pack(labeller.model.predict(titles, bodies, labeller.recall_bias), labeller.sector_ids))
        rows |= {row.id: at for at, row in enumerate(found, sum(map(len, fresh[:-1])))}
    # A story whose text is gone or hidden keeps the scores that it had.
    scores, old = stack([*fresh, *(batch.candidates for batch in batches)]), count(sum(map(len, fresh)))
    return [replace(b, candidates=scores[[rows.get(each, next(old)) for each in b.article_ids]]) for b in batches]
