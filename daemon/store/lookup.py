"""Looking up the stream's articles by id. Killed, withheld and embargoed ones are never found."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from sqlalchemy import Connection, Row, select

from daemon.store.tables.views import visible_articles

T = TypeVar("T")

IDS_A_QUERY = 1000


def in_parts(items: Sequence[T], size: int = IDS_A_QUERY) -> Iterator[Sequence[T]]:
    """Databases limit the values in one statement."""
    return (items[first : first + size] for first in range(0, len(items), size))


def visible(connection: Connection, article_ids: Iterable[str], *columns: str) -> dict[str, Row]:
    query = select(*visible_articles.c["id", *columns])
    return {
        row.id: row
        for part in in_parts(list(article_ids))
        for row in connection.execute(query.where(visible_articles.c.id.in_(part)))
    }
