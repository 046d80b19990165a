"""True labels: an append-only log, in batches that can be revoked. A label needs no stored article."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Subquery, func, insert, select, update

from daemon.errors import InputError
from daemon.store import audit, changes
from daemon.store.tables.learning import label_batches, true_labels
from daemon.store.tables.views import valid_labels


class TrueLabel(NamedTuple):
    """An article's whole set of sectors. An empty set says that it is in none."""

    article_id: str
    sector_ids: Sequence[int]
    fingerprint: int | None = None
    """Ties the label to one text. With None it holds for whatever text has the id."""
    sampled: bool = True
    """False for an article that was picked for review, and so is no fair sample of the stream."""


def append(connection: Connection, labels: Sequence[TrueLabel], origin: str, actor: str, note: str = "") -> int:
    """Log one or more labels as a new batch, and return its id. An article's last label is the one in force."""
    opening = insert(label_batches).values(origin=origin, actor=actor, note=note).returning(label_batches.c.id)
    batch_id = connection.execute(opening).scalar_one()
    connection.execute(insert(true_labels), [label._asdict() | {"batch_id": batch_id} for label in labels])
    _touch(connection, batch_id)
    return batch_id


def revoke(connection: Connection, batch_id: int, actor: str) -> None:
    """Put each of the batch's articles back to its previous label, or to the model's prediction."""
    revoking = update(label_batches).filter_by(id=batch_id, revoked_at=None).values(revoked_at=datetime.now(UTC))
    if not connection.execute(revoking).rowcount:
        raise InputError(f"There is no label batch {batch_id} in force.")
    _touch(connection, batch_id)
    audit.record(connection, actor, "revoke labels", batch=batch_id)


def latest(*conditions: ColumnElement[bool]) -> Subquery:
    """Each article's last label among the rows of `valid_labels` that meet the conditions."""
    last_id = func.max(valid_labels.c.id).label("id")
    last = select(last_id).where(*conditions).group_by(valid_labels.c.article_id).subquery()
    # With IN, SQLite would try every id of the list for each row that this is joined to.
    return select(true_labels).join(last, last.c.id == true_labels.c.id).subquery()


def article_ids(connection: Connection) -> dict[int, str]:
    """The article of every label, by the label's id."""
    return dict(connection.execute(select(true_labels.c.id, true_labels.c.article_id)).all())


def _touch(connection: Connection, batch_id: int) -> None:
    changes.touch(connection, select(true_labels.c.article_id).filter_by(batch_id=batch_id))
