"""Scoring stored articles again with the serving model."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, Row, bindparam, func, select, update

from classifiers.records import Progress
from daemon.feeds.article import Article
from daemon.serving import Labeller, load_labeller
from daemon.settings.model import ModelSettings
from daemon.store import audit, candidates, changes
from daemon.store.articles import stored_labels
from daemon.store.database import Database
from daemon.store.purge import PURGED
from daemon.store.tables.stream import articles

PART = 1000


@dataclass(frozen=True, slots=True)
class Relabelled:
    model_version: int
    articles: int
    changed: int
    """Those whose set of sectors is now another."""


def relabel(database: Database, settings: ModelSettings, since: datetime, actor: str, progress: Progress) -> Relabelled:
    """Rescore what another model labelled, in short transactions. After an interruption, running it again goes on."""
    labeller, column = load_labeller(database, settings), articles.c
    stale = (
        select(*column["id", "title", "body", "revision", "labels"])
        .where(func.coalesce(column.published_at, column.received_at) >= since)
        .where(column.model_version != labeller.version, column.status.in_(("usable", "withheld")))
        .order_by(column.id)
        .limit(PART)
    )
    with database.write() as connection:
        audit.record(connection, actor, "relabel articles", since=since.isoformat(), version=labeller.version)
    last, done, changed = "", 0, 0
    while True:
        with database.read() as connection:
            rows = connection.execute(stale.where(column.id > last)).all()
        if not rows:
            return Relabelled(labeller.version, done, changed)
        values = _rescore(labeller, list(rows))
        database.transact(partial(_save, values, labeller.version))
        changed += sum(row.labels.keys() != new["labels"].keys() for row, new in zip(rows, values, strict=True))
        last, done = rows[-1].id, done + len(rows)
        progress("Relabelling", done, 0)


def _rescore(labeller: Labeller, rows: list[Row]) -> list[dict]:
    predictions = labeller.predict([Article(row.id, row.title, row.body) for row in rows])
    given = stored_labels(predictions, labeller.sector_ids)
    packed = candidates.pack(predictions, labeller.sector_ids)
    return [
        {"article": row.id, "seen": row.revision, "companies": companies, "candidates": scores.tobytes()}
        | {"labels": labels}
        for row, labels, companies, scores in zip(rows, given, predictions.companies, packed, strict=True)
    ]


def _save(values: list[dict], version: int, connection: Connection) -> None:
    """A revision or a purge that came meanwhile is left alone."""
    column = articles.c
    same = column.id == bindparam("article"), column.revision == bindparam("seen"), column.status != PURGED
    connection.execute(
        update(articles).where(*same).values(model_version=version, change_id=changes.begin(connection)), values
    )
