"""Looks up one article's text."""

from sqlalchemy import Connection, exists, select

from daemon.store.tables.learning import archive_texts
from daemon.store.tables.stream import articles
from daemon.store.tables.views import visible_articles


def find_text(connection: Connection, article_id: str) -> tuple[str, str] | None:
    """The title and body from the stream, or else from an import. A story that the stream hides has none."""
    if not article_id.isprintable():
        return None
    streamed = select(visible_articles.c.title, visible_articles.c.body).filter_by(id=article_id)
    imported = select(archive_texts.c.title, archive_texts.c.body).filter_by(article_id=article_id)
    imported = imported.where(~exists().where(articles.c.id == article_id))
    row = connection.execute(streamed).first() or connection.execute(imported).first()
    return row and (row.title, row.body)
