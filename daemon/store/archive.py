"""The training archive: imported texts, and every true label joined to its text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from sqlalchemy import Connection, Select, and_, case, exists, func, select

from classifiers.records import Example
from daemon.feeds.article import Article
from daemon.feeds.errors import PURGED
from daemon.store import audit, labels, sectors
from daemon.store.database import overwrite
from daemon.store.labels import TrueLabel
from daemon.store.tables.learning import archive_texts
from daemon.store.tables.stream import articles
from daemon.store.tables.views import valid_labels, visible_articles
from daemon.taxonomy import Taxonomy

IMPORT = "import"


@dataclass(frozen=True, slots=True)
class Imported:
    batch: int | None
    """None when nothing changed."""
    added: int
    changed: int
    """Imported before, with other sectors or another text."""
    unchanged: int
    duplicates: int
    """Records whose id comes again later in the input. The last one counts."""
    conflicts: int
    """Those of the duplicates whose sectors or text differ from the next one's."""
    no_sector: int
    sector_counts: dict[str, int]
    new_sectors: list[str]


@dataclass(frozen=True, slots=True)
class Archive:
    examples: list[Example]
    label_ids: list[int]
    """The row of `true_labels` behind each example."""


def add(connection: Connection, given: Sequence[Article], prints: Sequence[int], actor: str, note: str) -> Imported:
    """Import labelled articles with their fingerprints. Doing it again changes nothing, nor undoes later feedback."""
    with sectors.editing(connection) as taxonomy:
        known = len(taxonomy.sectors)
        ids = {name: taxonomy.ensure(name).id for name in dict.fromkeys(n for a in given for n in a.labels or ())}
    last: dict[str, tuple[Article, TrueLabel]] = {}
    conflicts = 0
    for article, fingerprint in zip(given, prints, strict=True):
        sector_ids = sorted({ids[name] for name in article.labels or ()})
        label = TrueLabel(article.id, sector_ids, fingerprint if article.title or article.body else None)
        conflicts += article.id in last and last[article.id][1] != label
        last[article.id] = article, label

    rows = connection.execute(select(labels.latest(valid_labels.c.origin == IMPORT)))
    before = {row.article_id: TrueLabel(row.article_id, row.sector_ids, row.fingerprint) for row in rows}
    fresh = [(article, label) for article, label in last.values() if before.get(article.id) != label]
    batch = _store(connection, fresh, actor, note) if fresh else None

    changed = sum(article.id in before for article, _ in fresh)
    names = [taxonomy.current_names(label.sector_ids) for _, label in last.values()]
    return Imported(
        batch=batch,
        added=len(fresh) - changed,
        changed=changed,
        unchanged=len(last) - len(fresh),
        duplicates=len(given) - len(last),
        conflicts=conflicts,
        no_sector=names.count(()),
        sector_counts=dict(Counter(name for each in names for name in each).most_common()),
        new_sectors=[sector.name for sector in taxonomy.sectors.values() if sector.id > known],
    )


def load(connection: Connection, taxonomy: Taxonomy) -> Archive:
    """Each labelled article that has a text, with today's sector names, in order of labelling."""
    archive, names_of = Archive([], []), cache(taxonomy.current_names)
    for row in connection.execute(_labelled_texts(), execution_options={"yield_per": 2000}):
        names = names_of(tuple(row.sector_ids))
        example = Example(row.article_id, row.title, row.body, names, row.published_at, row.batch_id, row.sampled)
        archive.examples.append(example)
        archive.label_ids.append(row.id)
    return archive


def _store(connection: Connection, fresh: Sequence[tuple[Article, TrueLabel]], actor: str, note: str) -> int:
    texts = [
        {"article_id": article.id, "fingerprint": label.fingerprint, "title": article.title, "body": article.body}
        | {"published_at": article.published_at, "source": article.source}
        for article, label in fresh
        if label.fingerprint is not None
    ]
    overwrite(connection, archive_texts, texts)
    batch = labels.append(connection, [label for _, label in fresh], IMPORT, actor, note)
    audit.record(connection, actor, "import labels", batch=batch, articles=len(fresh))
    return batch


def _labelled_texts() -> Select:
    """A label that came with a text has that one. Any other has the stream's, or else the last imported."""
    label, imported = labels.latest(), labels.latest(valid_labels.c.fingerprint.is_not(None))
    streamed, archived = visible_articles.c, archive_texts.c
    text = [
        case((streamed.id.is_not(None), streamed[name]), else_=archived[name]).label(name)
        for name in ("title", "body", "published_at")
    ]
    killed = exists().where(articles.c.id == label.c.article_id, articles.c.status.in_(("canceled", PURGED)))
    return (
        select(label, *text)
        .outerjoin(visible_articles, and_(streamed.id == label.c.article_id, label.c.fingerprint.is_(None)))
        .outerjoin(imported, imported.c.article_id == label.c.article_id)
        .outerjoin(
            archive_texts,
            and_(archived.article_id == imported.c.article_id, archived.fingerprint == imported.c.fingerprint),
        )
        .where(func.coalesce(streamed.id, archived.article_id).is_not(None), ~killed)
        .order_by(label.c.id)
    )
