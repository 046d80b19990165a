"""The review queue: the articles most worth labelling, within a daily budget."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
from sqlalchemy import Connection, exists, false, func, select, update

from daemon.errors import InputError
from daemon.learning import feedback
from daemon.learning.rescoring import as_seen_by
from daemon.learning.stories import current_scores
from daemon.settings import Settings
from daemon.store import drift, installation, labels, lookup, sectors, story_batches
from daemon.store.candidates import unpack
from daemon.store.database import Database, insert_missing, lock
from daemon.store.tables.learning import held_labels, review_picks
from daemon.store.tables.views import valid_labels, visible_articles
from daemon.taxonomy import Taxonomy
from monitoring.review import choose
from monitoring.stories import Stories

REVIEW = "review"
POOL = 5000
"""Picks are made among this many of the latest stories."""
LEAST_ROUND = 20
"""Picks that are made together are varied, so they are never made one by one."""
SHELF_LIFE = timedelta(days=7)
SUGGESTIONS = 5


@dataclass(frozen=True, slots=True)
class Suggestion:
    sector: str
    score: float
    chosen: bool


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    title: str
    body: str
    source: str | None
    published_at: datetime | None
    reason: str
    """random, drifting, rare or uncertain."""
    suggestions: list[Suggestion]


@dataclass(frozen=True, slots=True)
class Queue:
    items: list[Item]
    budget_left: int
    """How many more may be picked today."""


def queue(database: Database, settings: Settings, limit: int = 20) -> Queue:
    """The picks that wait for a label. Where fewer than `limit` do, more are picked as far as the budget allows."""
    with database.read() as connection:
        items, left = _waiting(connection, limit), _budget_left(connection, settings)
    if not (picks := _pick(database, settings, _wanted(limit - len(items), left))):
        return Queue(items, left)
    with database.write() as connection:
        lock(connection, "review")
        wanted = _wanted(limit - len(_waiting(connection, limit)), _budget_left(connection, settings))
        now = datetime.now(UTC)
        rows = [
            {"article_id": article_id, "picked_at": now, "place": place, "reason": reason, "skipped": False}
            for place, (article_id, reason) in enumerate(picks[:wanted])
        ]
        insert_missing(connection, review_picks, rows)
        return Queue(_waiting(connection, limit), _budget_left(connection, settings))


def answer(
    connection: Connection, answers: Mapping[str, Sequence[str]], actor: str, note: str, confirmed: bool = False
) -> feedback.Given:
    """Take the answers of a sheet. It may be imported again as it fills, and its old rows then undo nothing."""
    taxonomy, picked, before = sectors.load(connection), set[str](), dict[str, tuple[str, ...]]()
    label = valid_labels.c
    for part in lookup.in_parts(list(answers)):
        picked.update(connection.scalars(select(review_picks.c.article_id).where(review_picks.c.article_id.in_(part))))
        earlier = select(label.article_id, label.sector_ids).where(label.origin == REVIEW, label.article_id.in_(part))
        before |= {row[0]: taxonomy.current_names(row[1]) for row in connection.execute(earlier.order_by(label.id))}
    if strangers := [each for each in answers if each not in picked]:
        raise InputError(
            f"The article {strangers[0]!r} was never in the review queue: if a spreadsheet has changed the ids, open "
            "the export with the id column as text; for other articles, use `sectorwire import`."
        )
    fresh = {
        article_id: names
        for article_id, names in answers.items()
        if before.get(article_id) != taxonomy.translate(feedback.without_none(taxonomy, names))
    }
    return feedback.give(connection, fresh, REVIEW, actor, note, confirmed)


def skip(connection: Connection, article_id: str) -> None:
    """Take an article out of the queue without a label."""
    feedback.check(article_id, ())
    if not connection.execute(update(review_picks).filter_by(article_id=article_id).values(skipped=True)).rowcount:
        raise InputError(f"The article {article_id!r} is not in the review queue.")


def _wanted(missing: int, budget_left: int) -> int:
    return min(max(missing, LEAST_ROUND), budget_left) if missing > 0 else 0


def _waiting(connection: Connection, limit: int) -> list[Item]:
    picks, article = review_picks.c, visible_articles.c
    query = (
        select(*article["id", "title", "body", "source", "published_at", "candidates"], picks.reason)
        .join_from(review_picks, visible_articles, article.id == picks.article_id)
        .where(picks.picked_at > datetime.now(UTC) - SHELF_LIFE, picks.skipped == false())
        .where(*(~exists().where(table.c.article_id == picks.article_id) for table in (valid_labels, held_labels)))
        .order_by(picks.picked_at, picks.place)
        .limit(limit)
    )
    taxonomy = sectors.load(connection)
    return [
        Item(row.id, row.title, row.body, row.source, row.published_at, row.reason, _suggest(row.candidates, taxonomy))
        for row in connection.execute(query)
    ]


def _suggest(stored: bytes, taxonomy: Taxonomy) -> list[Suggestion]:
    candidates = zip(*(part[0].tolist() for part in current_scores(unpack(stored), taxonomy)), strict=True)
    return [
        Suggestion(taxonomy.sectors[sector_id].name, round(score, 3), chosen)
        for place, (sector_id, score, chosen) in enumerate(candidates)
        if chosen or (place < SUGGESTIONS and score >= 0.01)
    ]


def _budget_left(connection: Connection, settings: Settings) -> int:
    today = select(func.count()).where(review_picks.c.picked_at > datetime.now(UTC) - timedelta(days=1))
    return max(settings.review_daily_budget - connection.execute(today).scalar_one(), 0)


def _pick(database: Database, settings: Settings, count: int) -> list[tuple[str, str]]:
    if not count:
        return []
    with database.read() as connection:
        version, batches = installation.load(connection).model_version, story_batches.latest(connection, POOL)
    if not batches:
        return []
    stories = as_seen_by(database, settings, version, batches)[-POOL:]
    with database.read() as connection:
        stories, labelled, surging = _free(connection, stories), _labelled(connection), drift.open_signals(connection)
    picks = choose(stories, count, labelled, settings.review_random_share, np.random.default_rng(), *surging)
    return [(stories.ids[at], reason) for at, reason in picks]


def _free(connection: Connection, stories: Stories) -> Stories:
    free = set(lookup.visible(connection, stories.ids))
    for part in lookup.in_parts(list(free)):
        for table in (valid_labels, held_labels, review_picks):
            free.difference_update(connection.scalars(select(table.c.article_id).where(table.c.article_id.in_(part))))
    return stories[np.array([each in free for each in stories.ids])]


def _labelled(connection: Connection) -> Counter[int]:
    taxonomy = sectors.load(connection)
    given = Counter(each for ids in connection.scalars(select(labels.latest().c.sector_ids)) for each in ids)
    labelled: Counter[int] = Counter()
    for sector_id, size in given.items():
        if sector := taxonomy.current(sector_id):
            labelled[sector.id] += size
    return labelled
