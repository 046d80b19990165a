"""What the rebuild policy needs to know, as the database has it."""

from collections import Counter
from datetime import datetime
from math import inf

from sqlalchemy import Connection, exists, func, or_, select

from daemon.store import drift, installation, models, monitor, rebuilds, sectors
from daemon.store.rebuilds import FAILED, MANUAL, SKIPPED
from daemon.store.tables import learning
from daemon.store.tables.learning import label_batches, true_labels
from daemon.store.tables.views import valid_labels, visible_articles
from monitoring.policy import Situation

LABELS_EXAMINED = 1000


def read_situation(connection: Connection) -> Situation | None:
    """None while there is no model: the first one is a person's to ask for."""
    version, newest = installation.load(connection).model_version, models.newest(connection)
    if version is None or newest is None:
        return None
    label, batch, log = valid_labels.c, label_batches.c, learning.rebuilds.c
    has_text = or_(label.fingerprint.is_not(None), exists().where(visible_articles.c.id == label.article_id))
    new = label.id > newest.last_label_id, has_text
    totals = select(func.count(label.article_id.distinct()), func.min(batch.created_at), func.max(batch.created_at))
    labels, first, last = connection.execute(
        totals.join_from(valid_labels, label_batches, batch.id == label.batch_id).where(*new)
    ).one()
    latest = select(label.sector_ids).where(*new).order_by(label.id.desc()).limit(LABELS_EXAMINED)
    given = Counter(each for ids in connection.scalars(latest) for each in ids) if labels else Counter()
    unknown = [given[each] for each in _unknown(connection, version, set(given))] if given else []

    was_used = exists().where(true_labels.c.batch_id == batch.id, true_labels.c.id <= newest.last_label_id)
    revoked = connection.scalar(select(func.max(batch.revoked_at)).where(batch.revoked_at.is_not(None), was_used))
    events = drift.open_events(connection)
    holding = monitor.load(connection, monitor.Summary).holding
    lasting = [event.lasting_at for event in events if event.id in holding]
    previous = next(iter(rebuilds.listed(connection, log.started_at.is_not(None), limit=1)), None)
    trained = select(func.max(log.started_at)).where(log.cause != MANUAL, log.model_version.is_not(None))
    completed = select(func.max(log.started_at)).where(log.outcome != FAILED)
    return Situation(
        drifting=bool(events),
        lasting_since=max(lasting).timestamp() if lasting else None,
        new_labels=labels,
        new_sector_labels=max(unknown, default=0),
        first_new_label=_seconds(first),
        last_new_label=_seconds(last),
        last_revocation=_seconds(revoked),
        last_rebuild=_seconds(previous.started_at if previous else newest.created_at),
        last_completed=_seconds(connection.scalar(completed) or newest.created_at),
        last_was_skipped=previous is not None and previous.outcome == SKIPPED,
        last_automatic_training=_seconds(connection.scalar(trained)),
    )


def _unknown(connection: Connection, version: int, sector_ids: set[int]) -> list[int]:
    taxonomy = sectors.load(connection)
    known = {"", *taxonomy.current_names(models.describe(connection, version).sector_ids)}
    return [each for each in sector_ids if "".join(taxonomy.current_names([each])) not in known]


def _seconds(time: datetime | None) -> float:
    return time.timestamp() if time else -inf
