import re
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import inspect

from daemon.feeds.article import Article
from daemon.store.database import Database
from tests.daemon.store.support import rows, store

PAGE = (Path(__file__).parents[3] / "docs" / "sql.md").read_text()


def test_every_example_finds_rows(database: Database) -> None:
    store(database, Article("a", "oil", "Acme", datetime(2025, 1, 6, tzinfo=UTC)), Article("b", "sport", ""))
    queries = re.findall(r"```sql\n(.*?)```", PAGE.replace("'Banking'", "'oil'"), re.DOTALL)
    assert [len(rows(database, query)) for query in queries] == [1, 1, 1, 1, 2]


def test_every_table_and_every_column_of_the_label_views_is_named(database: Database) -> None:
    schema = inspect(database.engine)
    columns = [column["name"] for view in ("article_labels", "article_status") for column in schema.get_columns(view)]
    assert [name for name in (*schema.get_table_names(), *columns) if f"`{name}`" not in PAGE] == ["alembic_version"]
