from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from daemon.feeds.article import Article
from daemon.store import articles, candidates, sectors, story_batches
from daemon.store.articles import Written
from daemon.store.database import Database
from daemon.store.schema import open_database
from daemon.store.tables import stream
from tests.daemon.store.support import SCORES, cursors, rows, scored, shown, store

NOON = datetime(2025, 1, 6, 12, tzinfo=UTC)
reusing_the_database = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
fresh_ids = map(str, count())


def claimed_ids(database: Database) -> list[list[str]]:
    """Reads the new batches, as the monitor would."""
    with database.write() as connection:
        if batches := story_batches.unread(connection):
            story_batches.mark_read(connection, batches, 0, 0)
    return [batch.article_ids for batch in batches]


def test_views_show_labels_companies_and_articles_with_no_sector(database: Database) -> None:
    assert store(database, Article("a", "oil and gas", "Acme", source="wire"), Article("b", "sport", "")) == Written(2)
    assert rows(database, "SELECT * FROM article_labels ORDER BY sector") == [
        ("a", "gas", 0.75, "model", 7),
        ("a", "oil", 0.9, "model", 7),
    ]
    assert rows(database, "SELECT * FROM article_companies") == [("a", "Acme")]
    assert rows(database, "SELECT article_id, status, source FROM article_status ORDER BY 1") == [
        ("a", "usable", "wire"),
        ("b", "usable", None),
    ]


def test_redelivery_changes_nothing(database: Database) -> None:
    article = Article("a", "oil", "body", NOON)
    store(database, article)
    before = rows(database, "SELECT * FROM article_status"), rows(database, "SELECT id FROM story_batches")
    assert store(database, article, article) == Written(unchanged=2)
    assert (rows(database, "SELECT * FROM article_status"), rows(database, "SELECT id FROM story_batches")) == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"version": 9}, {"version": 10}),
        ({"version": 1, "updated_at": NOON}, {"version": 2}),
        ({"published_at": NOON}, {"published_at": NOON, "updated_at": NOON + timedelta(microseconds=1)}),
    ],
)
def test_old_revision_that_comes_late_loses(database: Database, old: dict, new: dict) -> None:
    store(database, Article("a", "gas", "", **new))
    assert store(database, Article("a", "oil", "", **old)) == Written(unchanged=1)
    assert shown(database) == [("a", "gas", "model")]


def test_correction_with_no_version_wins_and_outlasts_a_replay(database: Database) -> None:
    store(database, Article("a", "oil", ""), arrivals=[1])
    assert store(database, Article("a", "gas", ""), arrivals=[2]) == Written(revised=1)
    store(database, Article("a", "oil", ""), arrivals=[1])
    assert shown(database) == [("a", "gas", "model")]


@reusing_the_database
@given(st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=4), min_size=1, max_size=4))
def test_newest_version_wins_in_any_order_and_counts_once(database: Database, batches: list[list[int]]) -> None:
    name = next(fresh_ids)
    for versions in batches:
        store(database, *(Article(name, f"{name} v{version}", "", version=version) for version in versions))
    assert rows(database, f"SELECT title FROM articles WHERE id = '{name}'") == [(f"{name} v{max(map(max, batches))}",)]
    assert claimed_ids(database) == [[name]]


@reusing_the_database
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.datetimes(timezones=st.just(UTC)))
def test_any_text_and_time_come_back_as_they_went_in(database: Database, text: str, time: datetime) -> None:
    name = f"{next(fresh_ids)}'; --{text}"
    store(database, Article(name, text, f"\\N\t{text}\n\\.", embargoed_until=time))
    with database.read() as connection:
        row = connection.execute(select(stream.articles).filter_by(id=name)).one()
    assert (row.title, row.body, row.embargoed_until) == (text, f"\\N\t{text}\n\\.", time)


def test_killed_withheld_and_embargoed_articles_show_no_labels(database: Database) -> None:
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    store(database, Article("killed", "oil", "Acme", version=3))
    store(
        database,
        Article("killed", "", "", status="canceled"),
        Article("withheld", "oil", "Acme", status="withheld"),
        Article("embargoed", "oil", "Acme", embargoed_until=tomorrow),
        Article("released", "oil", "", embargoed_until=NOON),
    )
    store(database, Article("killed", "oil", "Acme", version=4))
    assert shown(database) == [("released", "oil", "model")]
    assert rows(database, "SELECT * FROM article_companies") == []
    assert dict(rows(database, "SELECT article_id, status FROM article_status")) == {
        "killed": "canceled",
        "withheld": "withheld",
        "embargoed": "embargoed",
        "released": "usable",
    }


def test_monitor_gets_each_story_once_in_stream_order(database: Database) -> None:
    store(database, Article("z", "oil up", ""), Article("copy", "OIL UP", ""), Article("a", "gas down", ""))
    store(database, Article("late copy", "Gas down!", ""), Article("z", "oil corrected", ""), Article("b", "new", ""))
    with database.write() as connection:
        first, second = story_batches.unread(connection)
    assert (first.article_ids, second.article_ids, first.model_version) == (["z", "a"], ["b"], 7)
    assert first.candidates["chosen"].tolist() == [[True, False, False], [False, True, False]]


def test_candidate_scores_are_kept_with_the_article(database: Database) -> None:
    store(database, Article("a", "oil", ""), Article("b", "banks", ""))
    (stored,) = candidates.unpack(rows(database, "SELECT candidates FROM articles WHERE id = 'b'")[0][0])
    assert stored["sector_id"].tolist() == [1, 2, 3]
    assert stored["score"].tolist() == pytest.approx(SCORES, abs=1e-3)
    assert stored["chosen"].tolist() == [False, False, True]


def test_batch_that_fails_leaves_nothing_behind(database: Database) -> None:
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        articles.save(connection, scored([Article("lost", "oil", "")]))
        raise ZeroDivisionError
    store(database, Article("kept", "oil", ""))
    assert shown(database) == [("kept", "oil", "model")]


def test_writers_in_opposite_order_store_and_count_each_article_once(database: Database) -> None:
    batch = [Article(f"{number}", f"oil {number}", "") for number in range(5000)]
    with ThreadPoolExecutor() as pool:
        written = list(pool.map(lambda order: store(database, *order), [batch, batch[::-1], batch]))
    assert sum(each.new for each in written) == sum(map(len, claimed_ids(database))) == 5000


def test_cursor_follows_commit_order_not_start_order(postgres_url: str) -> None:
    with closing(open_database(postgres_url)) as database:
        with database.write() as slow:
            with sectors.editing(slow) as taxonomy:
                taxonomy.ensure("oil")
            articles.save(slow, scored([Article("slow", "oil one", "")]))
            store(database, Article("quick", "oil two", ""))
            assert list(cursors(database)) == ["quick"]
        assert cursors(database)["slow"] > cursors(database)["quick"]
