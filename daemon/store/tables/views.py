"""The views."""

from sqlalchemy import (
    column,
    table,
)

from daemon.store.tables.learning import true_labels
from daemon.store.tables.stream import articles

valid_labels = table("valid_labels", *(column(each.name, each.type) for each in true_labels.c), column("origin"))
visible_articles = table("visible_articles", *(column(each.name, each.type) for each in articles.c))
article_labels = table("article_labels", *map(column, ("article_id", "sector", "score", "origin", "model_version")))
