"""What the output topic is told: the present state of each article that changed, read from the public views."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from sqlalchemy import Connection, select

from daemon.store.tables.stream import articles, changes
from daemon.store.tables.views import article_companies, article_labels, article_status

CHANGES_A_TURN = 50
PAGE_ROWS = 1000


class Sector(msgspec.Struct, gc=False):
    sector: str
    score: float
    origin: str


class State(msgspec.Struct, gc=False):
    id: str
    status: str
    source: str | None
    model_version: int
    change_cursor: int
    sectors: list[Sector]
    companies: list[str]


def bookmark(topic: str) -> str:
    """Named after the topic, so that a new one gets every article."""
    return f"output {topic}"


def next_changes(connection: Connection, after: int) -> dict[int, int]:
    """The cursor of each of the next changes, by id."""
    query = select(changes.c.id, changes.c.change_cursor).where(changes.c.change_cursor > after)
    return {
        row.id: row.change_cursor for row in connection.execute(query.order_by("change_cursor").limit(CHANGES_A_TURN))
    }


def pages(connection: Connection, change_ids: Sequence[int]) -> Iterator[list[State]]:
    """One change may cover millions of articles."""
    changed = select(articles.c.id).where(articles.c.change_id.in_(change_ids))
    for ids in connection.scalars(changed, execution_options={"yield_per": PAGE_ROWS}).partitions():
        yield _states(connection, ids)


def _states(connection: Connection, ids: Sequence[str]) -> list[State]:
    sectors, companies = defaultdict(list), defaultdict(list)
    labels = select(article_labels).where(article_labels.c.article_id.in_(ids))
    for row in connection.execute(labels.order_by(article_labels.c.score.desc(), article_labels.c.sector)):
        sectors[row.article_id].append(Sector(row.sector, row.score, row.origin))
    for row in connection.execute(select(article_companies).where(article_companies.c.article_id.in_(ids))):
        companies[row.article_id].append(row.company)
    columns = article_status.c["article_id", "status", "source", "model_version", "change_cursor"]
    rows = connection.execute(select(*columns).where(article_status.c.article_id.in_(ids)).order_by("change_cursor"))
    return [State(*row, sectors[row.article_id], companies[row.article_id]) for row in rows]  # type: ignore[call-arg]
