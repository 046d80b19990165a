"""The views."""

from sqlalchemy import (
    column,
    table,
)

from daemon.store.tables.base import Time
from daemon.store.tables.learning import true_labels
from daemon.store.tables.stream import articles

valid_labels = table("valid_labels", *(column(each.name, each.type) for each in true_labels.c), column("origin"))
visible_articles = table("visible_articles", *(column(each.name, each.type) for each in articles.c))
article_labels = table("article_labels", *map(column, ("article_id", "sector", "score", "origin", "model_version")))
article_companies = table("article_companies", column("article_id"), column("company"))
article_status = table(
    "article_status",
    *map(column, ("article_id", "status", "source", "version", "model_version", "change_cursor")),
    *(column(name, Time) for name in ("published_at", "updated_at", "embargoed_until", "received_at", "changed_at")),
)
