"""The stream's articles with their current labels, newest first. Withheld, killed and embargoed ones are left out."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Text, cast, func, or_, select, tuple_

from daemon.errors import InputError
from daemon.store import sectors
from daemon.store.database import Database
from daemon.store.tables import stream
from daemon.store.tables.views import article_labels, valid_labels, visible_articles

SEARCHED = 40_000
"""About the most articles that one call looks at, which bounds the time of a search that finds little."""

_Key = tuple[datetime, datetime, str]
_EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
_article = visible_articles.c
_ORDER = (_article.received_at, func.coalesce(_article.published_at, _article.received_at), _article.id)
_ROWS = select(*_article["id", "title", "body", "source", "published_at", "received_at", "model_version", "companies"])


@dataclass(frozen=True, slots=True)
class CurrentLabel:
    sector: str
    score: float
    origin: Literal["model", "person"]


@dataclass(frozen=True, slots=True)
class StoredArticle:
    id: str
    title: str
    body: str
    source: str | None
    published_at: datetime | None
    received_at: datetime
    model_version: int
    companies: list[str]
    sectors: list[CurrentLabel]


@dataclass(frozen=True, slots=True)
class Filter:
    sector: str | None = None
    company: str | None = None
    """Any part of a company's name."""
    headline: str | None = None
    since: datetime | None = None


@dataclass(frozen=True, slots=True)
class ArticlePage:
    """`next` is the cursor of the older articles, and null at the end. A page may be short, or empty, before then."""

    articles: list[StoredArticle]
    next: str | None


def get(connection: Connection, article_id: str) -> StoredArticle | None:
    rows = connection.execute(_ROWS.where(_article.id == article_id)).all()
    return next(iter(_with_labels(connection, rows)), None)


def page(connection: Connection, wanted: Filter, limit: int, cursor: str | None = None) -> ArticlePage:
    conditions, sector = _conditions(connection, wanted)
    received = stream.articles.c.received_at
    window = select(received).order_by(received.desc()).offset(SEARCHED).limit(1)
    if cursor:
        key = _decode(cursor)
        conditions += [_article.received_at <= key[0], tuple_(*_ORDER) < key]
        window = window.where(received < key[0])
    if floor := connection.scalar(window):
        conditions.append(_article.received_at >= floor)
    # Keys first, so that no text is carried through the sort.
    newest = select(*_ORDER).where(*conditions).order_by(*(part.desc() for part in _ORDER)).limit(limit + 1)
    keys = connection.execute(newest).all()
    places = {key.id: place for place, key in enumerate(keys[:limit])}
    rows = sorted(connection.execute(_ROWS.where(_article.id.in_(places))), key=lambda row: places[row.id])
    articles = _with_labels(connection, rows)
    if sector:
        articles = [each for each in articles if any(label.sector == sector for label in each.sectors)]
    if len(keys) > limit:
        return ArticlePage(articles, _encode(tuple(keys[limit - 1])))
    ended = floor is None or (wanted.since is not None and floor < wanted.since)
    return ArticlePage(articles, None if ended else _encode((floor, _EARLIEST, "")))


def walk(database: Database, wanted: Filter) -> Iterator[StoredArticle]:
    """Every page, each in a transaction of its own, so that a slow reader holds nothing."""
    cursor = None
    while True:
        with database.read() as connection:
            found = page(connection, wanted, 4000, cursor)
        yield from found.articles
        if not (cursor := found.next):
            return


def _conditions(connection: Connection, wanted: Filter) -> tuple[list[ColumnElement[bool]], str | None]:
    """For a sector they pass every article that may be in it. `article_labels` has the last word."""
    conditions: list[ColumnElement[bool]] = []
    if wanted.company:
        as_stored = json.dumps(wanted.company, ensure_ascii=False)[1:-1]
        conditions.append(cast(_article.companies, Text).icontains(as_stored, autoescape=True))
    if wanted.headline:
        conditions.append(_article.title.icontains(wanted.headline, autoescape=True))
    if wanted.since:
        conditions.append(_article.received_at >= wanted.since)
    if not wanted.sector:
        return conditions, None
    taxonomy = sectors.load(connection)
    asked = taxonomy.get(wanted.sector)
    sector = taxonomy.current(asked.id) or asked
    ids = [each for each in taxonomy.sectors if each == sector.id or taxonomy.current(each) is sector]
    predicted = [cast(_article.labels, Text).contains(f'"{each}":') for each in ids]
    given = cast(valid_labels.c.sector_ids, Text)
    named = [given.contains(f"{left}{each}{right}") for each in ids for left in "[ ," for right in ",]"]
    by_people = select(valid_labels.c.article_id).where(or_(*named))
    return [*conditions, or_(*predicted, _article.id.in_(by_people))], sector.name


def _with_labels(connection: Connection, rows: Sequence[Row]) -> list[StoredArticle]:
    labels: dict[str, list[CurrentLabel]] = defaultdict(list)
    current = select(article_labels).where(article_labels.c.article_id.in_([row.id for row in rows]))
    for label in sorted(connection.execute(current), key=lambda label: (-label.score, label.sector)):
        labels[label.article_id].append(CurrentLabel(label.sector, label.score, label.origin))
    return [StoredArticle(**row._asdict(), sectors=labels[row.id]) for row in rows]


def _encode(key: object) -> str:
    return urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")


def _decode(cursor: str) -> _Key:
    try:
        received, published, article_id = msgspec.json.decode(urlsafe_b64decode(f"{cursor}=="), type=_Key)
        return received.astimezone(UTC), published.astimezone(UTC), article_id
    except (ValueError, OverflowError):
        raise InputError("The cursor is not valid: pass the `next` of an earlier page.") from None
