"""Loading and changing the taxonomy."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, select, update

from daemon.store import changes
from daemon.store.database import lock, overwrite
from daemon.store.tables.learning import installation, sector_names, sectors
from daemon.store.tables.views import article_labels
from daemon.taxonomy import Sector, Taxonomy


def load(connection: Connection) -> Taxonomy:
    rows = connection.execute(select(sectors).order_by(sectors.c.id))
    return Taxonomy(
        {row.id: Sector(row.id, row.name, row.title, row.parent_id, row.merged_into, row.retired) for row in rows},
        {row.key: row.sector_id for row in connection.execute(select(sector_names))},
    )


@contextmanager
def editing(connection: Connection) -> Iterator[Taxonomy]:
    """The taxonomy, to change in place. Changes are saved as the block ends, and replicas and SQL readers see them."""
    lock(connection, "taxonomy")
    taxonomy = load(connection)
    rows_before, ids_before, meanings_before = _rows(taxonomy), dict(taxonomy.ids), _meanings(taxonomy)
    yield taxonomy

    meanings = _meanings(taxonomy)
    moved = [(before, meanings[each]) for each, before in meanings_before.items() if before != meanings[each]]
    _touch(connection, {name for before, after in moved if not after for name in before})
    overwrite(connection, sectors, [row for each, row in _rows(taxonomy).items() if row != rows_before.get(each)])
    names = [{"key": key, "sector_id": each} for key, each in taxonomy.ids.items() if ids_before.get(key) != each]
    overwrite(connection, sector_names, names)
    _touch(connection, {name for _, after in moved for name in after})
    if moved:
        connection.execute(update(installation).values(taxonomy_generation=installation.c.taxonomy_generation + 1))


def _meanings(taxonomy: Taxonomy) -> dict[int, tuple[str, ...]]:
    return {sector_id: taxonomy.current_names([sector_id]) for sector_id in taxonomy.sectors}


def _rows(taxonomy: Taxonomy) -> dict[int, dict[str, Any]]:
    """`current_id` is stored so that the views need no recursion."""
    return {
        each: asdict(sector) | {"current_id": current.id if (current := taxonomy.current(each)) else None}
        for each, sector in taxonomy.sectors.items()
    }


def _touch(connection: Connection, names: set[str]) -> None:
    if names:
        changes.touch(connection, select(article_labels.c.article_id).where(article_labels.c.sector.in_(names)))
