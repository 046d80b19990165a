"""What time alone does to the store: embargoes end, and old rows expire."""

from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select

from daemon.feeds.errors import PURGED
from daemon.store import bookmarks, changes, models
from daemon.store.database import clock, lock
from daemon.store.tables import learning, stream
from daemon.store.tables.stream import articles

ROWS_A_TURN = 5000
_EMBARGOES = "embargoes"


def announce_ended_embargoes(connection: Connection) -> None:
    """The views show such articles by themselves, but readers who follow the cursor need a change."""
    lock(connection, _EMBARGOES)
    now = int(clock(connection).timestamp())
    since, until = (datetime.fromtimestamp(time, UTC) for time in (bookmarks.load(connection, _EMBARGOES), now))
    stored_at = select(stream.changes.c.created_at).where(stream.changes.c.id == articles.c.change_id)
    ended = select(articles.c.id).where(
        articles.c.embargoed_until > since,
        articles.c.embargoed_until <= until,
        articles.c.embargoed_until > stored_at.scalar_subquery(),
    )
    if connection.scalar(select(exists(ended))):
        changes.touch(connection, ended.correlate(None))
    bookmarks.save(connection, _EMBARGOES, now)


def expire(connection: Connection, before: datetime, last_cursor: int | None, keep_unforwarded: bool) -> bool:
    """Delete some of what last changed before a time, and say whether more may be left.

    Labelled articles are training data, and the row of a killed or purged one keeps a redelivery from bringing it
    back. With `last_cursor`, changes after it stay too, since the output topic has not had them.
    """
    lock(connection, "retention")
    change, rejects = stream.changes.c, stream.rejects.c
    old = [change.created_at < before, *([] if last_cursor is None else [change.change_cursor <= last_cursor])]
    last_old = connection.scalar(select(func.max(change.id)).where(*old)) or 0
    expired = [
        articles.c.change_id <= last_old,
        exists().where(change.id == articles.c.change_id, *old),
        articles.c.status.in_(("usable", "withheld")),
        func.coalesce(articles.c.embargoed_until < before, True),
        ~exists().where(learning.true_labels.c.article_id == articles.c.id),
    ]
    some = select(articles.c.id).where(*expired).limit(ROWS_A_TURN)
    gone = delete(articles).where(articles.c.id.in_(some.correlate(None)), articles.c.change_id <= last_old)
    fingerprints = connection.scalars(gone.returning(articles.c.fingerprint)).all()
    connection.execute(delete(stream.stories).where(stream.stories.c.fingerprint.in_(fingerprints)))

    stored = learning.models
    unneeded = stored.c.created_at < before, stored.c.version.not_in(models.needed(connection))
    connection.execute(delete(stored).where(*unneeded))
    deleted = [
        _delete_some(connection, stream.changes, *old, ~exists().where(articles.c.change_id == change.id)),
        _delete_some(
            connection,
            stream.rejects,
            rejects.created_at < before,
            rejects.cause != PURGED,
            *([rejects.forwarded] if keep_unforwarded else []),
        ),
    ]
    return ROWS_A_TURN in (len(fingerprints), *deleted)


def _delete_some(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> int:
    some = select(table.c.id).where(*conditions).limit(ROWS_A_TURN)
    return connection.execute(delete(table).where(table.c.id.in_(some.correlate(None)))).rowcount
