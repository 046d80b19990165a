"""The changes that SQL readers follow through `article_status.change_cursor`."""

from sqlalchemy import Connection, Select, insert, update

from daemon.store.tables.stream import articles, changes


def begin(connection: Connection) -> int:
    """A new change's id. A trigger gives it a cursor, in commit order."""
    return connection.execute(insert(changes).returning(changes.c.id)).scalar_one()


def touch(connection: Connection, article_ids: Select) -> None:
    """Show the selected articles again to readers who follow the cursor."""
    connection.execute(update(articles).where(articles.c.id.in_(article_ids)).values(change_id=begin(connection)))
