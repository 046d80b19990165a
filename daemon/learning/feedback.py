"""True labels from people, by any channel. A name that looks like a typo is held until someone confirms it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches

from sqlalchemy import Connection, delete, func, select

from daemon.errors import InputError
from daemon.feeds.article import MAX_LABELS, MAX_NAME_CHARACTERS
from daemon.store import audit, labels, sectors
from daemon.store.database import overwrite
from daemon.store.labels import TrueLabel
from daemon.store.lookup import in_parts
from daemon.store.tables.learning import held_labels, label_batches, review_picks, true_labels
from daemon.taxonomy import Taxonomy, checked_name, name_key
from monitoring.review import RANDOM

NONE = "none"
"""Alone, it says "in no sector" where an empty list cannot be written, unless a sector has this name."""
CLOSE = 0.75


@dataclass(frozen=True, slots=True)
class Given:
    batch: int | None
    """None when no label took effect."""
    labelled: int
    new_sectors: list[str]
    held: dict[str, str]
    """Each doubtful name, with the sector that it resembles."""
    held_articles: int


@dataclass(frozen=True, slots=True)
class Held:
    name: str
    resembles: str | None
    articles: int


@dataclass(frozen=True, slots=True)
class LabelBatch:
    id: int
    created_at: datetime
    origin: str
    actor: str
    note: str
    revoked_at: datetime | None
    labels: int


@dataclass(frozen=True, slots=True)
class PastLabel:
    batch: int
    created_at: datetime
    origin: str
    actor: str
    revoked_at: datetime | None
    sectors: tuple[str, ...]


def check(article_id: str, names: Sequence[str]) -> None:
    """Raise for a label that cannot be stored."""
    if not 0 < len(article_id.strip()) <= MAX_NAME_CHARACTERS or any(
        each == "\0" or "\ud800" <= each <= "\udfff" for each in article_id
    ):
        raise InputError(f"An article's id needs 1 to {MAX_NAME_CHARACTERS} characters, unlike {article_id[:60]!r}.")
    if len(names) > MAX_LABELS:
        raise InputError(f"An article can have at most {MAX_LABELS:,} sectors.")
    for name in names:
        checked_name(name)


def give(
    connection: Connection,
    given: Mapping[str, Sequence[str]],
    origin: str,
    actor: str,
    note: str = "",
    confirmed: bool = False,
) -> Given:
    """Replace each article's whole set of sectors, as one batch. The articles need not have arrived yet."""
    for article_id, names in given.items():
        check(article_id, names)
    with sectors.editing(connection) as taxonomy:
        known = len(taxonomy.sectors)
        wanted = {article_id.strip(): without_none(taxonomy, names) for article_id, names in given.items()}
        doubtful: dict[str, str] = {}
        for name in dict.fromkeys(name for names in wanted.values() for name in names):
            if not confirmed and (close := _resembled(taxonomy, name)):
                doubtful[name] = close
            else:
                taxonomy.ensure(name)
    held = {article_id: names for article_id, names in wanted.items() if not doubtful.keys().isdisjoint(names)}
    targeted = _settle(connection, list(wanted))
    rows = [
        {"article_id": article_id, "created_at": datetime.now(UTC), "names": names, "origin": origin, "actor": actor}
        for article_id, names in held.items()
    ]
    overwrite(connection, held_labels, rows)
    true = [
        TrueLabel(article_id, sorted({taxonomy.get(name).id for name in names}), sampled=article_id not in targeted)
        for article_id, names in wanted.items()
        if article_id not in held
    ]
    batch = labels.append(connection, true, origin, actor, note) if true else None
    if wanted:
        audit.record(connection, actor, "give labels", batch=batch, articles=len(true), held=len(held), origin=origin)
    new = [sector.name for sector in taxonomy.sectors.values() if sector.id > known]
    return Given(batch, len(true), new, doubtful, len(held))


def held(connection: Connection) -> list[Held]:
    taxonomy, found = sectors.load(connection), dict[str, list[str]]()
    for names in connection.scalars(select(held_labels.c.names)):
        unknown = [name for name in names if not taxonomy.find(name)]
        for name in unknown or names:  # a sector of that name may have been made meanwhile
            found.setdefault(name_key(name), []).append(name)
    return [Held(each[0], _resembled(taxonomy, each[0]), len(each)) for _, each in sorted(found.items())]


def confirm(connection: Connection, name: str, actor: str, meant: str | None = None) -> Given:
    """Release the labels held for a name: as a new sector, or as the existing one that was meant."""
    waiting = _waiting(connection, name)
    with sectors.editing(connection) as taxonomy:
        if meant is None:
            meant = taxonomy.ensure(name).name
        elif name_key(meant) != NONE:
            meant = taxonomy.get(meant).name
    mended = {
        article_id: [meant if name_key(each) == name_key(name) else each for each in names]
        for article_id, names in waiting.items()
    }
    return give(connection, mended, "confirmation", actor, f"{name} is {meant}")


def discard(connection: Connection, name: str, actor: str) -> int:
    """Drop the labels held for a name, and return how many there were."""
    waiting = _waiting(connection, name)
    _settle(connection, list(waiting))
    audit.record(connection, actor, "discard held labels", name=name, articles=len(waiting))
    return len(waiting)


def batches(connection: Connection, limit: int = 50) -> list[LabelBatch]:
    """The newest first. `daemon.store.labels.revoke` undoes one."""
    size = select(func.count()).where(true_labels.c.batch_id == label_batches.c.id).scalar_subquery()
    query = select(label_batches, size.label("labels")).order_by(label_batches.c.id.desc()).limit(limit)
    return [LabelBatch(**row._asdict()) for row in connection.execute(query)]


def history(connection: Connection, article_id: str) -> list[PastLabel]:
    """The oldest first."""
    check(article_id, ())
    taxonomy = sectors.load(connection)
    query = select(label_batches, true_labels.c.sector_ids).join(true_labels).filter_by(article_id=article_id)
    return [
        PastLabel(row.id, row.created_at, row.origin, row.actor, row.revoked_at, taxonomy.current_names(row.sector_ids))
        for row in connection.execute(query.order_by(true_labels.c.id))
    ]


def without_none(taxonomy: Taxonomy, names: Sequence[str]) -> list[str]:
    if taxonomy.find(NONE) or NONE not in map(name_key, names):
        return list(names)
    return [name for name in names if name_key(name) != NONE]


def _resembled(taxonomy: Taxonomy, name: str) -> str | None:
    """The sector that an unknown name may be a typo of, or the title of."""
    if taxonomy.find(name):
        return None
    names = {NONE: NONE, "no sector": NONE}
    names |= {name_key(sector.title): sector.name for sector in taxonomy.sectors.values() if sector.title}
    names |= {key: taxonomy.sectors[sector_id].name for key, sector_id in taxonomy.ids.items()}
    close = get_close_matches(name_key(name), names, n=1, cutoff=CLOSE)
    return names[close[0]] if close else None


def _waiting(connection: Connection, name: str) -> dict[str, list[str]]:
    rows = connection.execute(select(held_labels).order_by(held_labels.c.created_at))
    if waiting := {row.article_id: row.names for row in rows if name_key(name) in map(name_key, row.names)}:
        return waiting
    raise InputError(f"No label is held for the name {name!r}: see `sectorwire labels held`.")


def _settle(connection: Connection, article_ids: list[str]) -> set[str]:
    """Drop these articles' held labels, and return the ids of those that review picked on purpose."""
    targeted: set[str] = set()
    picks = select(review_picks.c.article_id).where(review_picks.c.reason != RANDOM)
    for part in in_parts(article_ids):
        connection.execute(delete(held_labels).where(held_labels.c.article_id.in_(part)))
        targeted.update(connection.scalars(picks.where(review_picks.c.article_id.in_(part))))
    return targeted
