"""How the installation is doing, and what a person should do about it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, func, select

from daemon.errors import NoModelError
from daemon.learning import outlook
from daemon.settings import Settings
from daemon.store import installation, rebuilds, summary
from daemon.store.summary import Status
from daemon.store.tables import learning, stream

RECENT = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Advice:
    subject: Literal["stream", "review", "models"]
    text: str


@dataclass(frozen=True, slots=True)
class Condition(Status):
    open_drift_events: int
    advice: list[Advice]


def assess(connection: Connection, settings: Settings) -> Condition:
    status = summary.status(connection)
    open_events = connection.execute(
        select(func.count()).where(learning.drift_events.c.ended_at.is_(None))
    ).scalar_one()
    advice = [Advice("models", str(NoModelError()))]
    if status.model_version is not None:
        advice = [
            *_on_stream(connection, status),
            *_on_labels(connection, settings),
            *_on_models(connection),
        ]
    return Condition(**asdict(status), open_drift_events=open_events, advice=advice)


def _on_stream(connection: Connection, status: Status) -> Iterator[Advice]:
    since = datetime.now(UTC) - RECENT
    if not status.daemon_running:
        yield Advice("stream", "No daemon is reading the stream: `sectorwire run` starts one.")
    elif status.last_story_at and status.last_story_at < since:
        yield Advice("stream", "No new story has come for over an hour: `sectorwire doctor` checks the topic.")
    last_reject = select(stream.rejects.c.created_at).order_by(stream.rejects.c.id.desc()).limit(1)
    if (time := connection.scalar(last_reject)) and time > since:
        yield Advice("stream", "Messages were rejected in the last hour: `sectorwire rejects list` says why.")


def _on_labels(connection: Connection, settings: Settings) -> Iterator[Advice]:
    if outlook.current(connection, settings).labels_needed:
        yield Advice("review", "The news has changed, and the model needs labels to follow it: `sectorwire review`.")
    if connection.scalar(select(learning.held_labels.c.article_id).limit(1)):
        yield Advice("review", "Some labels wait for a doubtful sector name to be confirmed: `sectorwire labels held`.")


def _on_models(connection: Connection) -> Iterator[Advice]:
    state = installation.load(connection)
    if state.pinned or state.rolled_back:
        cause = "pin" if state.pinned else "rollback"
        yield Advice("models", f"A {cause} stops automatic promotions, until `sectorwire models unpin`.")
    for last in rebuilds.listed(connection, learning.rebuilds.c.finished_at.is_not(None), limit=1):
        if last.outcome == rebuilds.FAILED:
            yield Advice("models", f"The last rebuild failed. {last.reason}")
        elif last.outcome == rebuilds.REFUSED and last.model_version != state.model_version:
            yield Advice("models", f"The gate refused model {last.model_version}. {last.reason}")
