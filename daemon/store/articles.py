"""The stream's articles. Each is one row with its labels, so new ones are one COPY, and revisions one upsert."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import repeat
from operator import add, attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Connection, Executable, cast, or_, select, true

from classifiers.records import Predictions
from daemon.feeds.article import Article
from daemon.store import bulk, candidates, changes, story_batches
from daemon.store.database import insert_for
from daemon.store.revisions import rank
from daemon.store.tables.stream import articles, stories

_FROM_FEED = ("id", "title", "body", "source", "status", "version", "published_at", "updated_at", "embargoed_until")
_DERIVED = ("revision", "fingerprint", "labels", "companies", "candidates", "change_id", "model_version")
_COLUMNS = (*_FROM_FEED, *_DERIVED, "received_at", "revisions")
_INCOMING = bulk.staging_table("incoming_articles", articles.c[_COLUMNS])

_feed_fields = attrgetter(*_FROM_FEED)
_encode = msgspec.json.Encoder().encode


@dataclass(frozen=True, slots=True)
class Scored:
    """Articles with all that is stored beside them."""

    articles: Sequence[Article]
    arrivals: Sequence[int]
    fingerprints: Sequence[int]
    lead_words: NDArray[np.uint16]
    predictions: Predictions
    sector_ids: NDArray[np.int64]
    """The id of each of the predictions' sectors."""
    model_version: int


@dataclass(frozen=True, slots=True)
class Written:
    new: int = 0
    revised: int = 0
    unchanged: int = 0
    """Redeliveries, and revisions that a newer one beat."""


def save(connection: Connection, scored: Scored) -> Written:
    """Store the newest revision of each article, and tell the monitor of the stories not seen before.

    Call it through `Database.transact`, which tries again when another replica inserts the same article first.
    """
    if not scored.articles:
        return Written()
    packed = candidates.pack(scored.predictions, scored.sector_ids)
    ranks = list(map(rank, scored.articles, scored.arrivals, scored.fingerprints))
    newest = _newest(scored.articles, ranks)
    rows = _rows(scored, ranks, packed, changes.begin(connection))
    statements = _statements(connection.dialect.name)

    # Rows are written in key order, so that two replicas seldom wait for each other in a circle.
    ids = sorted(newest)
    known = set(connection.scalars(statements.find_articles, {"ids": bulk.listed(ids)}).all())
    if len(known) < len(ids):
        bulk.insert(connection, articles, _COLUMNS, [rows[newest[name]] for name in ids if name not in known])
    revised = 0
    if known:
        bulk.stage(connection, _INCOMING, [rows[newest[name]] for name in known])
        revised = len(connection.execute(statements.merge_articles).all())

    usable = [index for index in newest.values() if scored.articles[index].status == "usable"]
    prints = bulk.listed(sorted([scored.fingerprints[index] for index in usable]))
    unseen = set(connection.scalars(statements.merge_stories, {"fingerprints": prints}).all())
    first_seen = []
    for index in usable:
        if (fingerprint := scored.fingerprints[index]) in unseen and scored.articles[index].id not in known:
            unseen.remove(fingerprint)
            first_seen.append(index)
    first_stories = [scored.articles[index] for index in first_seen]
    story_batches.append(
        connection, scored.model_version, first_stories, packed[first_seen], scored.lead_words[first_seen]
    )
    new = len(ids) - len(known)
    return Written(new, revised, len(scored.articles) - new - revised)


def _newest(batch: Sequence[Article], ranks: Sequence[bytes]) -> dict[str, int]:
    """The index of each id's newest revision, in stream order."""
    best: dict[str, int] = {}
    for index, article in enumerate(batch):
        if ranks[index] > ranks[best.setdefault(article.id, index)]:
            best[article.id] = index
    return best


def _rows(scored: Scored, ranks: Sequence[bytes], packed: NDArray[np.void], change_id: int) -> list[tuple[Any, ...]]:
    """The `_COLUMNS` of each article."""
    labels = replace(scored.predictions, sectors=tuple(map(str, scored.sector_ids.tolist()))).labels()
    scores, width = packed.tobytes(), packed.shape[1] * packed.itemsize
    derived = zip(
        ranks,
        scored.fingerprints,
        map(_encode, map(dict, labels)),
        map(_encode, scored.predictions.companies),
        [scores[index * width : (index + 1) * width] for index in range(len(ranks))],
        *map(repeat, (change_id, scored.model_version, datetime.now(UTC), 1)),
        strict=False,
    )
    return list(map(add, map(_feed_fields, scored.articles), derived))


class _Statements(NamedTuple):
    find_articles: Executable
    merge_articles: Executable
    merge_stories: Executable


@cache
def _statements(dialect: str) -> _Statements:
    name = bulk.each_of(dialect, "ids")
    # As a subquery of its own, this is one probe of the index an id, whatever the planner thinks of the table.
    find_articles = select(name).where(select(true()).where(articles.c.id == name).scalar_subquery())

    # SQLite's grammar needs a WHERE between a SELECT and ON CONFLICT.
    incoming = select(_INCOMING).where(true()).order_by(_INCOMING.c.id)
    insert = insert_for(dialect)(articles).from_select(_COLUMNS, incoming)
    differs = or_(*(insert.excluded[name].is_distinct_from(articles.c[name]) for name in _FROM_FEED[1:]))
    merge_articles = insert.on_conflict_do_update(
        index_elements=["id"],
        set_={name: insert.excluded[name] for name in (*_FROM_FEED[1:], *_DERIVED)}
        | {"revisions": articles.c.revisions + 1},
        where=(insert.excluded.revision > articles.c.revision) & differs,
    )

    fingerprints = select(cast(bulk.each_of(dialect, "fingerprints"), BigInteger)).where(true())
    merge_stories = insert_for(dialect)(stories).from_select(["fingerprint"], fingerprints).on_conflict_do_nothing()
    return _Statements(
        find_articles, merge_articles.returning(articles.c.id), merge_stories.returning(stories.c.fingerprint)
    )
