"""The views. They hold no data, so a revision that changes one drops it and creates it again."""

from alembic import op

DIALECTS = {
    "postgresql": {"now": "now()", "pairs": "json_each_text", "items": "json_array_elements_text"},
    "sqlite": {"now": "strftime('%Y-%m-%d %H:%M:%f', 'now')", "pairs": "json_each", "items": "json_each"},
}

VIEWS = {
    "valid_labels": """
        SELECT label.*, batch.origin
        FROM true_labels label JOIN label_batches batch ON batch.id = label.batch_id
        WHERE batch.revoked_at IS NULL
    """,
    "visible_articles": """
        SELECT * FROM articles
        WHERE status = 'usable' AND (embargoed_until IS NULL OR embargoed_until <= {now})
    """,
    # A label that was imported with its text applies only to an article with that text, since ids of
    # different feeds can collide.
    "article_labels": """
        SELECT article.id AS article_id, sector.name AS sector, max(CAST(pair.value AS DOUBLE PRECISION)) AS score,
               'model' AS origin, article.model_version
        FROM visible_articles article
        CROSS JOIN {pairs}(article.labels) pair
        JOIN sectors given ON given.id = CAST(pair.key AS INTEGER)
        JOIN sectors sector ON sector.id = given.current_id
        WHERE NOT EXISTS (
            SELECT 1 FROM valid_labels label
            WHERE label.article_id = article.id
              AND coalesce(label.fingerprint, article.fingerprint) = article.fingerprint
        )
        GROUP BY article.id, sector.name, article.model_version
        UNION ALL
        SELECT DISTINCT article.id, sector.name, CAST(1 AS DOUBLE PRECISION), 'person', CAST(NULL AS INTEGER)
        FROM valid_labels label
        JOIN visible_articles article
          ON article.id = label.article_id AND coalesce(label.fingerprint, article.fingerprint) = article.fingerprint
        CROSS JOIN {items}(label.sector_ids) item
        JOIN sectors given ON given.id = CAST(item.value AS INTEGER)
        JOIN sectors sector ON sector.id = given.current_id
        WHERE NOT EXISTS (
            SELECT 1 FROM valid_labels later
            WHERE later.article_id = label.article_id AND later.id > label.id
              AND coalesce(later.fingerprint, article.fingerprint) = article.fingerprint
        )
    """,
    "article_companies": """
        SELECT article.id AS article_id, item.value AS company
        FROM visible_articles article CROSS JOIN {items}(article.companies) item
    """,
    "article_status": """
        SELECT article.id AS article_id,
               CASE WHEN article.status = 'usable' AND article.embargoed_until > {now} THEN 'embargoed'
                    ELSE article.status END AS status,
               article.source, article.version, article.published_at, article.updated_at, article.embargoed_until,
               article.received_at, changes.created_at AS changed_at, article.model_version, changes.change_cursor
        FROM articles article JOIN changes ON changes.id = article.change_id
    """,
}


def create_views() -> None:
    words = DIALECTS[op.get_bind().dialect.name]
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query.format(**words)}")
