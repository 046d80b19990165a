"""The stream's articles. Each is one row with its labels, so new ones are one COPY, and revisions one upsert."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import filterfalse, repeat
from operator import attrgetter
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

_AS_DECODED = ("id", "source", "status", "version", "published_at", "updated_at", "embargoed_until")
_FROM_FEED = (*_AS_DECODED, "title", "body")
_DERIVED = ("revision", "fingerprint", "labels", "companies", "candidates", "change_id", "model_version")
_COLUMNS = (*_FROM_FEED, *_DERIVED, "received_at", "revisions")
_INCOMING = bulk.staging_table("incoming_articles", articles.c[_COLUMNS])

_encode = msgspec.json.Encoder().encode


class Scored:
    """Articles with all that is stored beside them, worked out before the transaction so that it is short."""

    def __init__(
        self,
        batch: Sequence[Article],
        arrivals: Sequence[int],
        texts: tuple[Sequence[bytes], Sequence[bytes]],
        fingerprints: NDArray[np.int64],
        lead_words: NDArray[np.uint16],
        predictions: Predictions,
        sector_ids: NDArray[np.int64],
        model_version: int,
    ) -> None:
        """`texts` are the titles and bodies in UTF-8, and `sector_ids` those of the predictions' sectors."""
        self.articles, self.fingerprints, self.model_version = batch, fingerprints, model_version
        self.lead_words, self.packed = lead_words, candidates.pack(predictions, sector_ids)
        prints, scores, width = fingerprints.tolist(), self.packed.tobytes(), self.packed[:1].nbytes
        ranks = list(map(rank, batch, arrivals, prints))
        self.newest = _newest(batch, ranks)
        """The index of each id's newest revision, in stream order."""
        self._own = (
            *texts,
            ranks,
            prints,
            list(map(_encode, stored_labels(predictions, sector_ids))),
            list(map(_encode, predictions.companies)),
            [scores[index * width : (index + 1) * width] for index in range(len(batch))],
        )

    def rows(self, ids: Iterable[str], change_id: int) -> Iterator[tuple[Any, ...]]:
        """The `_COLUMNS` of these articles' newest revisions."""
        places = list(map(self.newest.__getitem__, ids))
        chosen = list(map(self.articles.__getitem__, places))
        return zip(
            *(map(attrgetter(name), chosen) for name in _AS_DECODED),
            *(map(column.__getitem__, places) for column in self._own),
            *map(repeat, (change_id, self.model_version, datetime.now(UTC), 1)),
            strict=False,
        )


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
    change_id, statements = changes.begin(connection), _statements(connection.dialect.name)

    # Rows are written in key order, so that two replicas seldom wait for each other in a circle.
    ids = sorted(scored.newest)
    known = set(connection.scalars(statements.find_articles, {"ids": bulk.listed(ids)}).all())
    if len(known) < len(ids):
        bulk.insert(connection, articles, _COLUMNS, scored.rows(filterfalse(known.__contains__, ids), change_id))
    revised = 0
    if known:
        bulk.stage(connection, _INCOMING, scored.rows(known, change_id))
        revised = len(connection.execute(statements.merge_articles).all())

    first = _first_seen(connection, scored, known)
    new_stories = list(map(scored.articles.__getitem__, first.tolist()))
    story_batches.append(connection, scored.model_version, new_stories, scored.packed[first], scored.lead_words[first])
    new = len(ids) - len(known)
    return Written(new, revised, len(scored.articles) - new - revised)


def stored_labels(predictions: Predictions, sector_ids: NDArray[np.int64]) -> Iterator[dict[str, float]]:
    """The `labels` column of each article."""
    return map(dict, replace(predictions, sectors=tuple(map(str, sector_ids.tolist()))).labels())


def _newest(batch: Sequence[Article], ranks: Sequence[bytes]) -> dict[str, int]:
    best: dict[str, int] = {}
    for index, article in enumerate(batch):
        if ranks[index] > ranks[best.setdefault(article.id, index)]:
            best[article.id] = index
    return best


def _first_seen(connection: Connection, scored: Scored, known: set[str]) -> NDArray[np.intp]:
    """Record the batch's stories, and give the first new article of each story that is new, in stream order."""
    usable = np.array([at for at in scored.newest.values() if scored.articles[at].status == "usable"], np.intp)
    prints, merge = scored.fingerprints[usable], _statements(connection.dialect.name).merge_stories
    unseen = connection.scalars(merge, {"fingerprints": bulk.listed(np.sort(prints).tolist())}).all()
    new = np.isin(prints, np.array(unseen, np.int64)) & ~np.isin(usable, [scored.newest[name] for name in known])
    return usable[new][np.sort(np.unique(prints[new], return_index=True)[1])]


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
