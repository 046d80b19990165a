"""Drift events. They hold article ids and word keys; what people read is looked up among the visible articles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Connection, Row, func, select, update

from daemon.store import lookup, sectors
from daemon.store.database import insert_missing
from daemon.store.tables.learning import drift_events
from daemon.taxonomy import Taxonomy
from monitoring.drift import KINDS, WORDS, Shift
from monitoring.stories import NO_SECTOR, UNSURE

HEADLINES, COMPANIES = 5, 8
SIGNAL_NAMES = {NO_SECTOR: "(no sector)", UNSURE: "(unsure)"}


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    """Of a sector or a word, or one of `SIGNAL_NAMES`."""
    before: float
    after: float


@dataclass(frozen=True, slots=True)
class Headline:
    id: str
    title: str


@dataclass(frozen=True, slots=True)
class DriftEvent:
    id: int
    kind: str
    """sector, mix, no_sector, confidence or words."""
    sectors: list[str]
    position: int
    """The distinct stories seen when it was raised."""
    onset: int
    """The position at which the shift seems to have begun."""
    raised_at: datetime
    news_time: datetime
    """When the stories that raised it were published."""
    model_version: int | None
    changes: list[Change]
    words: list[Change]
    companies: list[str]
    headlines: list[Headline]
    lasting_at: datetime | None
    """When it had lasted long enough to be drift and not a burst."""
    ended_at: datetime | None
    end_reason: str | None
    """returned, adapted or faded."""


def save(connection: Connection, shifts: Sequence[Shift], model_version: int | None) -> None:
    """Store new shifts as events, and bring the events of the others up to date."""
    now, event = datetime.now(UTC), drift_events.c
    for shift in shifts:
        moves = [
            {"key": move.key, "before": round(move.before, 5), "after": round(move.after, 5)} for move in shift.moves
        ]
        words, signals = (moves, []) if shift.kind == WORDS else ([], moves)
        evidence = {"onset": shift.onset, "signals": signals, "words": words, "article_ids": shift.article_ids}
        raised = {"id": shift.number, "created_at": now, "kind": shift.kind, "position": shift.position}
        raised |= {"news_time": datetime.fromtimestamp(shift.news_time, UTC), "model_version": model_version}
        raised |= {"evidence": evidence, "sector_ids": [move["key"] for move in signals if move["key"] > NO_SECTOR]}
        insert_missing(connection, drift_events, [raised])
        changing = update(drift_events).filter_by(id=shift.number)
        if shift.kind == WORDS:  # words join an event after it is raised
            connection.execute(changing.values(evidence=evidence))
        if shift.lasting:
            connection.execute(changing.where(event.lasting_at.is_(None)).values(lasting_at=now))
        if shift.end:
            connection.execute(changing.values(ended_at=now, end_reason=shift.end))


def open_events(connection: Connection) -> Sequence[Row]:
    return connection.execute(select(drift_events).filter_by(ended_at=None)).all()


def totals(connection: Connection) -> dict[str, int]:
    counts = dict(connection.execute(select(drift_events.c.kind, func.count()).group_by(drift_events.c.kind)).all())
    return {kind: counts.get(kind, 0) for kind in KINDS}


def events(connection: Connection, open_only: bool = False, limit: int | None = None) -> list[DriftEvent]:
    """The latest events, oldest first."""
    query = select(drift_events).order_by(drift_events.c.id.desc()).limit(limit)
    rows = connection.execute(query.filter_by(ended_at=None) if open_only else query).all()
    taxonomy = sectors.load(connection)
    return [_explain(connection, taxonomy, row) for row in reversed(rows)]


def open_signals(connection: Connection) -> tuple[set[int], set[int]]:
    """The signals that are up in open events, and the keys of the words that are."""
    found = [event.evidence for event in open_events(connection)]
    signals, words = (
        {move["key"] for evidence in found for move in evidence[part] if move["after"] > move["before"]}
        for part in ("signals", "words")
    )
    return signals, words


def signal_name(taxonomy: Taxonomy, signal: int) -> str:
    return SIGNAL_NAMES.get(signal) or (taxonomy.current(signal) or taxonomy.sectors[signal]).name


def _explain(connection: Connection, taxonomy: Taxonomy, row: Row) -> DriftEvent:
    evidence = row.evidence
    columns = ("title", "companies", "body") if evidence["words"] else ("title", "companies")
    found = lookup.visible(connection, evidence["article_ids"], *columns)
    behind = [found[each] for each in evidence["article_ids"] if each in found]
    mentions = Counter(name for article in behind for name in article.companies)

    name = partial(signal_name, taxonomy)
    return DriftEvent(
        id=row.id,
        kind=row.kind,
        sectors=list(dict.fromkeys(map(name, row.sector_ids))),
        position=row.position,
        onset=evidence["onset"],
        raised_at=row.created_at,
        news_time=row.news_time,
        model_version=row.model_version,
        changes=[Change(name(move["key"]), move["before"], move["after"]) for move in evidence["signals"]],
        words=_spelt(evidence["words"], behind),
        companies=[company for company, _ in mentions.most_common(COMPANIES)],
        headlines=[Headline(article.id, article.title) for article in behind if article.title][:HEADLINES],
        lasting_at=row.lasting_at,
        ended_at=row.ended_at,
        end_reason=row.end_reason,
    )


def _spelt(moves: list[dict], behind: list[Row]) -> list[Change]:
    if not moves or not behind:
        return []
    from classifiers.leads import spell  # numba is a slow import

    words = spell([move["key"] for move in moves], [each.title for each in behind], [each.body for each in behind])
    return [Change(words[move["key"]], move["before"], move["after"]) for move in moves if move["key"] in words]
