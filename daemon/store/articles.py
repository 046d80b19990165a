"""The stream's articles. Each is one row with its predicted labels, so a batch is one COPY and one upsert."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Executable, Integer, bindparam, literal, or_, select, true

from classifiers.records import Predictions
from daemon.feeds.article import Article
from daemon.store import candidates, changes, staging, story_batches
from daemon.store.database import insert_for
from daemon.store.revisions import rank
from daemon.store.tables.stream import articles, stories

_FROM_FEED = ("id", "title", "body", "source", "status", "version", "published_at", "updated_at", "embargoed_until")
_DERIVED = ("revision", "fingerprint", "labels", "companies", "candidates")
_INCOMING = staging.staging_table("incoming_articles", articles.c[*_FROM_FEED, *_DERIVED])

_feed_fields = attrgetter(*_FROM_FEED)
_encode = msgspec.json.Encoder().encode


@dataclass(frozen=True, slots=True)
class Scored:
    """Articles with all that is stored beside them."""

    articles: Sequence[Article]
    arrivals: Sequence[int]
    fingerprints: Sequence[int]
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
    """Store the newest revision of each article, and tell the monitor of the stories not seen before."""
    if not scored.articles:
        return Written()
    packed = candidates.pack(scored.predictions, scored.sector_ids)
    ranks = list(map(rank, scored.articles, scored.arrivals, scored.fingerprints))
    newest = _newest(scored.articles, ranks)
    staging.fill(connection, _INCOMING, _rows(scored, ranks, packed, newest))

    merge_articles, merge_stories = _statements(connection.dialect.name)
    constants = {"change": changes.begin(connection), "now": datetime.now(UTC), "model": scored.model_version}
    written = connection.execute(merge_articles, constants).all()
    new_ids = {article_id for article_id, revisions in written if revisions == 1}
    unseen = set(connection.scalars(merge_stories).all())

    first_seen = []
    for index in newest:
        article, fingerprint = scored.articles[index], scored.fingerprints[index]
        if fingerprint in unseen and article.id in new_ids and article.status == "usable":
            unseen.remove(fingerprint)
            first_seen.append(index)
    first_stories = [scored.articles[index] for index in first_seen]
    story_batches.append(connection, scored.model_version, first_stories, packed[first_seen])
    return Written(len(new_ids), len(written) - len(new_ids), len(scored.articles) - len(written))


def _newest(batch: Sequence[Article], ranks: Sequence[bytes]) -> list[int]:
    """The index of each id's newest revision, in stream order. PostgreSQL's upsert takes an id only once."""
    best: dict[str, int] = {}
    for index, article in enumerate(batch):
        if ranks[index] > ranks[best.setdefault(article.id, index)]:
            best[article.id] = index
    return list(best.values())


def _rows(scored: Scored, ranks: Sequence[bytes], packed: NDArray[np.void], indices: list[int]) -> Iterator[Any]:
    labels = replace(scored.predictions, sectors=tuple(map(str, scored.sector_ids.tolist()))).labels()
    companies, fingerprints = scored.predictions.companies, scored.fingerprints
    scores, width = packed.tobytes(), packed.shape[1] * packed.itemsize
    for index in indices:
        yield (
            *_feed_fields(scored.articles[index]),
            ranks[index],
            fingerprints[index],
            _encode(dict(labels[index])),
            _encode(companies[index]),
            scores[index * width : (index + 1) * width],
        )


@cache
def _statements(dialect: str) -> tuple[Executable, Executable]:
    """Both write in key order, so that two replicas never wait for each other's rows in a circle."""
    constants = {
        "change_id": bindparam("change", type_=articles.c.change_id.type),
        "received_at": bindparam("now", type_=articles.c.received_at.type),
        "model_version": bindparam("model", type_=Integer),
        "revisions": literal(1),
    }
    # SQLite's grammar needs a WHERE between a SELECT and ON CONFLICT.
    incoming = select(_INCOMING, *constants.values()).where(true()).order_by(_INCOMING.c.id)
    insert = insert_for(dialect)(articles).from_select([*_INCOMING.c.keys(), *constants], incoming)
    differs = or_(*(insert.excluded[name].is_distinct_from(articles.c[name]) for name in _FROM_FEED[1:]))
    replaced = {name: insert.excluded[name] for name in (*_FROM_FEED[1:], *_DERIVED, "change_id", "model_version")}
    merge_articles = insert.on_conflict_do_update(
        index_elements=["id"],
        set_=replaced | {"revisions": articles.c.revisions + 1},
        where=(insert.excluded.revision > articles.c.revision) & differs,
    ).returning(articles.c.id, articles.c.revisions)

    usable = select(_INCOMING.c.fingerprint).filter_by(status="usable").order_by(_INCOMING.c.fingerprint)
    merge_stories = insert_for(dialect)(stories).from_select(["fingerprint"], usable).on_conflict_do_nothing()
    return merge_articles, merge_stories.returning(stories.c.fingerprint)
