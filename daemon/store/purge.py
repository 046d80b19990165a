"""Erasing articles' text from every table that holds it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, or_, update

from daemon.feeds.errors import PURGED
from daemon.store import audit, changes, rejects
from daemon.store.database import Database, is_postgresql
from daemon.store.lookup import in_parts
from daemon.store.rejects import Reject
from daemon.store.revisions import FINAL
from daemon.store.tables.learning import archive_texts
from daemon.store.tables.stream import articles

_IDS_A_STATEMENT = 10_000


@dataclass(frozen=True, slots=True)
class Purged:
    articles: int
    archive_texts: int
    rejects: int


def purge(
    connection: Connection, ids: Sequence[str], sources: Sequence[str], mentions: Callable[[Reject], bool], actor: str
) -> Purged:
    """A stored article keeps a blank row that no revision outranks, so that a redelivery restores nothing."""
    blanked = deleted = erased = 0
    if sources:
        of_source = articles.c.source.in_(sources)
        # An import may lack the source that the stream gave the same text.
        same = exists().where(
            of_source,
            articles.c.id == archive_texts.c.article_id,
            articles.c.fingerprint == archive_texts.c.fingerprint,
        )
        deleted += _delete_texts(connection, or_(archive_texts.c.source.in_(sources), same))
        blanked += _blank_articles(connection, of_source)
    for some in in_parts(ids, _IDS_A_STATEMENT):
        deleted += _delete_texts(connection, archive_texts.c.article_id.in_(some))
        blanked += _blank_articles(connection, articles.c.id.in_(some))
    for reject_id, reject in rejects.scan(connection):
        if mentions(reject):
            rejects.erase(connection, reject_id)
            erased += 1
    if blanked or deleted or erased:
        counts = {"articles": blanked, "archive_texts": deleted, "rejects": erased}
        audit.record(connection, actor, "purge", ids=list(ids), sources=list(sources), **counts)
    return Purged(blanked, deleted, erased)


def scrub(database: Database) -> None:
    """After a purge's commit: drop the old row versions that still hold the text."""
    with database.outside_transaction() as connection:
        tables = "VACUUM articles, archive_texts, rejects"
        connection.exec_driver_sql(tables if is_postgresql(connection) else "PRAGMA wal_checkpoint(TRUNCATE)")


def _delete_texts(connection: Connection, chosen: ColumnElement[bool]) -> int:
    return connection.execute(delete(archive_texts).where(chosen)).rowcount


def _blank_articles(connection: Connection, chosen: ColumnElement[bool]) -> int:
    blank = {"title": "", "body": "", "labels": {}, "companies": [], "status": PURGED, "revision": FINAL}
    blanking = update(articles).where(and_(chosen, articles.c.status != PURGED))
    return connection.execute(blanking.values(**blank, change_id=changes.begin(connection))).rowcount
