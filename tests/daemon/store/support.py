"""Batches for the store that need no model: an article is in each sector whose name is in its title."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from sqlalchemy import text

from classifiers.encoding import utf8
from classifiers.leads import lead_words
from classifiers.records import Predictions
from classifiers.text import fingerprints
from daemon.batch import texts
from daemon.feeds.article import Article
from daemon.store import archive, articles, labels, sectors
from daemon.store.articles import Scored, Written
from daemon.store.database import Database
from daemon.store.labels import TrueLabel

SECTORS = ("oil", "gas", "banks")
OIL, GAS, BANKS = 1, 2, 3
SCORES = (0.9, 0.75, 0.6)

_arrivals = count(1)


def scored(batch: Sequence[Article], arrivals: Sequence[int] | None = None) -> Scored:
    predictions = Predictions(
        sectors=SECTORS,
        candidates=np.tile(np.arange(3, dtype=np.int32), (len(batch), 1)),
        scores=np.tile(np.array(SCORES, np.float32), (len(batch), 1)),
        chosen=np.array([[name in article.title for name in SECTORS] for article in batch]).reshape(-1, 3),
        companies=[["Acme"] if "Acme" in article.body else [] for article in batch],
    )
    return Scored(
        batch,
        arrivals or [next(_arrivals) for _ in batch],
        tuple(map(utf8, texts(batch))),
        fingerprints(*texts(batch)),
        lead_words(*texts(batch)),
        predictions,
        np.array([1, 2, 3]),
        7,
    )


def store(database: Database, *batch: Article, arrivals: Sequence[int] | None = None) -> Written:
    ready = scored(batch, arrivals)
    return database.transact(lambda connection: articles.save(connection, ready))


def import_(database: Database, *given: Article) -> archive.Imported:
    with database.write() as connection:
        return archive.add(connection, given, fingerprints(*texts(given)).tolist(), "test", "")


def give(database: Database, article_id: str, *sector_ids: int) -> int:
    with database.write() as connection:
        return labels.append(connection, [TrueLabel(article_id, sector_ids)], "operator", "test")


def examples(database: Database) -> list[tuple[str, str, tuple[str, ...]]]:
    with database.read() as connection:
        found = archive.load(connection, sectors.load(connection)).examples
    return [(example.id, example.title, example.labels) for example in found]


def rows(database: Database, query: str) -> list[tuple[Any, ...]]:
    with database.read() as connection:
        return [tuple(row) for row in connection.execute(text(query))]


def shown(database: Database) -> list[tuple[Any, ...]]:
    return sorted(rows(database, "SELECT article_id, sector, origin FROM article_labels"))


def cursors(database: Database) -> dict[str, int]:
    return dict(rows(database, "SELECT article_id, change_cursor FROM article_status"))
