"""Feeds the stored stories to the drift monitor, on the one replica that holds the monitor's lease."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import structlog
from sqlalchemy import Connection, select

from daemon.errors import ConflictError, UnavailableError
from daemon.learning.rescoring import as_seen_by
from daemon.learning.rules import ADAPTING_LABELS, drift_rules
from daemon.retraining.holding import Seat
from daemon.settings import Settings
from daemon.store import drift, installation, models, monitor, sectors, shares, story_batches
from daemon.store.database import Database
from daemon.store.monitor import Checkpoint, Summary
from daemon.store.story_batches import StoryBatch
from daemon.store.tables.learning import label_batches, true_labels
from daemon.taxonomy import Taxonomy
from monitoring.drift import WORDS, Monitor, Shift
from monitoring.estimates import expected_f1
from monitoring.stories import Stories
from monitoring.window import BLOCK

log = structlog.get_logger(__name__)

MONITOR = "monitor"
STORIES_A_TURN = 20_000
EXPECTED_OVER = 2000


class Watcher:
    def __init__(self, settings: Settings, database: Database, logs: bool = True) -> None:
        self._logs = logs
        self._settings, self._database = settings, database
        self._rules = drift_rules(settings)
        self.seat = Seat(database, MONITOR)
        self._monitor: Monitor | None = None
        self._saved = Checkpoint()

    def turn(self) -> int | None:
        """Read some of the unread stories and return their number, or None if another replica is the monitor."""
        # What is in memory is trusted again only once it has been committed.
        watching, self._monitor = self._monitor, None
        if not self.seat.keep():
            return None
        with self._database.read() as connection:
            serving, unread = installation.load(connection), story_batches.unread(connection, STORIES_A_TURN)
            now = Checkpoint(self._saved.state, serving.model_version, serving.taxonomy_generation)
            if watching and not unread and now == self._saved:
                self._monitor = watching
                return 0
            taxonomy = sectors.load(connection)
        changed: list[Shift] = []
        if watching is None or now != self._saved:
            watching, changed = self._restore(now)
        position = watching.state.position
        if unread:
            changed += watching.feed(self._stories(unread, serving.model_version))
        now = replace(now, state=watching.state)

        def commit(connection: Connection) -> None:
            self.seat.check(connection)
            if monitor.load(connection, Summary).position != position:
                raise ConflictError("The database has gone back in time, so the monitor starts again from it.")
            if unread:
                story_batches.mark_read(connection, unread, position, summary.position - self._rules.reference - BLOCK)
                shares.add(connection, unread)
            drift.save(connection, changed, serving.model_version)
            monitor.save(connection, now, summary)

        summary = _summarise(watching)
        self._database.transact(commit)
        self._monitor, self._saved = watching, now
        _log(changed if self._logs else [], taxonomy)
        return watching.state.position - position

    def _restore(self, now: Checkpoint) -> tuple[Monitor, list[Shift]]:
        """Go on from the stored state, with the windows as the serving model sees them."""
        with self._database.read() as connection:
            saved = monitor.load(connection, Checkpoint)
            window = story_batches.read_since(connection, saved.state.position - self._rules.reference - BLOCK)
        latest = self._stories(window, now.model_version) if window else None
        watching = Monitor(self._rules, saved.state, latest)
        if replace(now, state=saved.state) == saved or now.model_version is None:
            return watching, []
        watching.rebase()
        with self._database.read() as connection:
            return watching, watching.adapt(_learnt(connection, watching, now.model_version))

    def _stories(self, batches: Sequence[StoryBatch], version: int | None) -> Stories:
        return as_seen_by(self._database, self._settings, version, batches, self.seat.keep)


def follow_swap(settings: Settings, database: Database) -> None:
    """Where no daemon runs, end the events that a newly promoted model has learnt."""
    with database.read() as connection:
        if not drift.open_events(connection):
            return
    watcher = Watcher(settings, database, logs=False)
    with suppress(ConflictError, UnavailableError):  # the next daemon does it then
        try:
            watcher.turn()
        finally:
            watcher.seat.leave()


def _learnt(connection: Connection, watching: Monitor, version: int) -> list[int]:
    """The open shifts for which a model was trained on labels given since they were raised, or on their stories."""
    events = drift.open_events(connection)
    trained_on = set(models.out_of_fold(connection, version).label_ids.tolist()) if events else set()
    if not trained_on:
        return []
    query = select(true_labels.c.id, true_labels.c.article_id, label_batches.c.created_at).join(label_batches)
    could_count = true_labels.c.fingerprint.is_(None) | (
        label_batches.c.created_at >= min(e.created_at for e in events)
    )
    given = [row for row in connection.execute(query.where(could_count)) if row.id in trained_on]
    window, learnt = watching.window, []
    for event in events:
        onset = event.evidence["onset"]
        since = set(window.stories(onset).ids) if window.end > max(onset, window.start) else set()
        if sum(row.created_at >= event.created_at or row.article_id in since for row in given) >= ADAPTING_LABELS:
            learnt.append(event.id)
    return learnt


def _summarise(watching: Monitor) -> Summary:
    window = watching.window
    latest = window.stories(window.end - EXPECTED_OVER) if window.end > window.start else None
    return Summary(
        position=watching.state.position,
        shares=[(signal, *pair) for signal, pair in watching.shares().items()],
        drifting=[move.key for shift in watching.state.shifts if shift.kind != WORDS for move in shift.live],
        holding=watching.holding(),
        expected_f1=expected_f1(latest.scores, latest.chosen) if latest else None,
    )


def _log(changed: Sequence[Shift], taxonomy: Taxonomy) -> None:
    for shift in changed:
        names = [] if shift.kind == WORDS else [drift.signal_name(taxonomy, move.key) for move in shift.moves]
        state = shift.end or ("lasting" if shift.lasting else "open")
        log.info(
            "Drift", drift_event=shift.number, kind=shift.kind, state=state, position=shift.position, sectors=names
        )
