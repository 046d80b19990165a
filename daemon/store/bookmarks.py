"""How far each background job has come."""

from sqlalchemy import Connection, select

from daemon.store.database import overwrite
from daemon.store.tables.stream import bookmarks


def load(connection: Connection, name: str) -> int:
    return connection.scalar(select(bookmarks.c.position).filter_by(name=name)) or 0


def save(connection: Connection, name: str, position: int) -> None:
    overwrite(connection, bookmarks, [{"name": name, "position": position}])
