"""The operator's own list of companies, and the names that are never companies."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, select

from classifiers.records import ListedCompany
from daemon.store import sectors
from daemon.store.database import insert_missing, overwrite
from daemon.store.tables.learning import blocked_names, listed_companies
from daemon.taxonomy import Taxonomy


def save_listed(connection: Connection, companies: Sequence[ListedCompany], replace: bool = False) -> None:
    """Add companies, or update those of the same name. Their sectors must exist, so that a typo makes none."""
    taxonomy = sectors.load(connection)
    rows = [
        {"name": each.name, "aliases": each.aliases, "sector_ids": [taxonomy.get(name).id for name in each.sectors]}
        for each in companies
    ]
    if replace:
        connection.execute(delete(listed_companies))
    overwrite(connection, listed_companies, rows)


def listed(connection: Connection, taxonomy: Taxonomy) -> tuple[ListedCompany, ...]:
    rows = connection.execute(select(listed_companies).order_by(listed_companies.c.name))
    return tuple(ListedCompany(row.name, tuple(row.aliases), taxonomy.current_names(row.sector_ids)) for row in rows)


def block(connection: Connection, names: Iterable[str]) -> None:
    insert_missing(connection, blocked_names, [{"name": name} for name in names])


def unblock(connection: Connection, name: str) -> None:
    connection.execute(delete(blocked_names).filter_by(name=name))


def blocked(connection: Connection) -> tuple[str, ...]:
    return tuple(connection.scalars(select(blocked_names.c.name).order_by(blocked_names.c.name)))
