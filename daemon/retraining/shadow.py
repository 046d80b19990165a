"""A shadow run: what would change on the latest stories if another model served."""

from collections import Counter
from dataclasses import dataclass

from classifiers.model import Model
from daemon.store import lookup, story_batches
from daemon.store.database import Database

STORIES, EXAMPLES = 2000, 10


@dataclass(frozen=True, slots=True)
class SectorChange:
    sector: str
    before: int
    gained: int
    lost: int


@dataclass(frozen=True, slots=True)
class Difference:
    id: str
    before: list[str]
    after: list[str]


@dataclass(frozen=True, slots=True)
class Shadow:
    articles: int
    changed: int
    sectors: list[SectorChange]
    """Those that change, the most changed first."""
    examples: list[Difference]


def shadow_run(database: Database, serving: Model, other: Model, recall_bias: float) -> Shadow:
    with database.read() as connection:
        ids = [each for batch in story_batches.latest(connection, STORIES) for each in batch.article_ids][-STORIES:]
        rows = list(lookup.visible(connection, ids, "title", "body").values())
    if not rows:
        return Shadow(0, 0, [], [])
    titles, bodies = [row.title for row in rows], [row.body for row in rows]
    before, after = (
        [{name for name, _ in labels} for labels in model.predict(titles, bodies, recall_bias).labels()]
        for model in (serving, other)
    )
    changed = [(row.id, old, new) for row, old, new in zip(rows, before, after, strict=True) if old != new]
    had = Counter(name for names in before for name in names)
    gained = Counter(name for _, old, new in changed for name in sorted(new - old))
    lost = Counter(name for _, old, new in changed for name in sorted(old - new))
    return Shadow(
        articles=len(rows),
        changed=len(changed),
        sectors=[SectorChange(name, had[name], gained[name], lost[name]) for name, _ in (gained + lost).most_common()],
        examples=[Difference(name, sorted(old), sorted(new)) for name, old, new in changed[:EXAMPLES]],
    )
