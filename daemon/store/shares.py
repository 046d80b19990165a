"""Each sector's share of the stories, over time and by source. Only the monitor writes it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar

import numpy as np
from sqlalchemy import Connection, Row, func, select

from daemon.store import sectors
from daemon.store.database import overwrite
from daemon.store.lookup import in_parts
from daemon.store.story_batches import StoryBatch
from daemon.store.tables.learning import story_counts
from monitoring.stories import NO_SECTOR

Key = TypeVar("Key")

HOUR, DAY = 3600, 86_400
HOURLY_WITHIN = 7 * DAY
"""A story that is older than this when it arrives is counted at the start of its day, which keeps a replay cheap."""


@dataclass(frozen=True, slots=True)
class Shares:
    period: datetime | None
    source: str | None
    stories: int
    no_sector: float
    sectors: dict[str, float]
    """The largest first. A story may be in several, so they need not add up to 1."""


def add(connection: Connection, batches: Sequence[StoryBatch]) -> None:
    """Count stories under the labels that they were given on arrival."""
    stories, labels = _tally(batches)
    periods = sorted({datetime.fromtimestamp(period, UTC) for period, _ in stories})
    for part in in_parts(periods):
        for row in connection.execute(select(story_counts).where(story_counts.c.period.in_(part))):
            if (key := (int(row.period.timestamp()), row.source)) in stories:
                stories[key] += row.stories
                labels[key].update(row.sectors)
    rows = [
        {"period": datetime.fromtimestamp(key[0], UTC), "source": key[1], "stories": count, "sectors": labels[key]}
        for key, count in stories.items()
    ]
    overwrite(connection, story_counts, rows)


def over_time(
    connection: Connection, days: float = 30, step: Literal["hour", "day"] = "day", source: str | None = None
) -> list[Shares]:
    """The periods that have stories, oldest first, over so many days up to the newest story."""
    rows = [row for row in _recent(connection, days) if source is None or row.source == source]
    groups = _grouped(rows, lambda row: row.period if step == "hour" else row.period.replace(hour=0))
    summarise = _summariser(connection)
    return [summarise(period, source, groups[period]) for period in sorted(groups)]


def by_source(connection: Connection, days: float = 30) -> list[Shares]:
    """The largest source first."""
    groups, summarise = _grouped(_recent(connection, days), lambda row: row.source), _summariser(connection)
    return sorted(
        (summarise(None, name or None, rows) for name, rows in groups.items()), key=lambda each: -each.stories
    )


def _tally(batches: Sequence[StoryBatch]) -> tuple[Counter[tuple[int, str]], dict[tuple[int, str], Counter[str]]]:
    stories: Counter[tuple[int, str]] = Counter()
    labels: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for batch in batches:
        step = np.where(batch.created_at.timestamp() - batch.times > HOURLY_WITHIN, DAY, HOUR)
        periods = (batch.times // step * step).astype(np.int64).tolist()
        keys = list(zip(periods, [source or "" for source in batch.sources], strict=True))
        stories.update(keys)
        chosen = batch.candidates["chosen"]
        bare = np.flatnonzero(~chosen.any(axis=1)).tolist()
        rows = chosen.nonzero()[0].tolist() + bare
        given = batch.candidates["sector_id"][chosen].tolist() + [NO_SECTOR] * len(bare)
        for (key, sector_id), count in Counter(zip(map(keys.__getitem__, rows), given, strict=True)).items():
            labels[key][str(sector_id)] += count
    return stories, labels


def _recent(connection: Connection, days: float) -> Sequence[Row]:
    newest = connection.scalar(select(func.max(story_counts.c.period)))
    if newest is None:
        return []
    since = newest - timedelta(min(days, 36_500))
    return connection.execute(select(story_counts).where(story_counts.c.period > since)).all()


def _grouped(rows: Sequence[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _summariser(connection: Connection) -> Callable[[datetime | None, str | None, list[Row]], Shares]:
    taxonomy = sectors.load(connection)
    names = {str(each): sector.name for each in taxonomy.sectors if (sector := taxonomy.current(each))}

    def summarise(period: datetime | None, source: str | None, rows: list[Row]) -> Shares:
        stories, counts = sum(row.stories for row in rows), Counter[str]()
        for row in rows:
            for sector_id, count in row.sectors.items():
                if sector_id in names:
                    counts[names[sector_id]] += count
        bare = sum(row.sectors.get(str(NO_SECTOR), 0) for row in rows)
        shares = {name: min(count / stories, 1.0) for name, count in counts.most_common()}
        return Shares(period, source, stories, bare / stories, shares)

    return summarise
