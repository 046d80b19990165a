from contextlib import closing

import pytest

from daemon.errors import InputError
from daemon.feeds.article import Article
from daemon.store import archive, labels, sectors
from daemon.store.database import Database
from daemon.store.schema import open_database
from tests.daemon.store.support import BANKS, GAS, cursors, examples, give, import_, rows, shown, store

STORY = Article("a", "oil story", "", labels=("oil",))


def test_repeating_an_import_changes_nothing(database: Database) -> None:
    given = STORY, Article("a", "oil story", "", labels=("gas",)), Article("b", "sport", "", labels=())
    first = import_(database, *given)
    assert (first.added, first.duplicates, first.conflicts, first.no_sector) == (2, 1, 1, 1)
    again = import_(database, *given)
    assert (again.batch, again.added, again.changed, again.unchanged) == (None, 0, 0, 2)
    assert rows(database, "SELECT count(*) FROM true_labels") == [(2,)]
    assert examples(database) == [("a", "oil story", ("gas",)), ("b", "sport", ())]


def test_repeating_an_import_does_not_undo_feedback(database: Database) -> None:
    import_(database, STORY)
    give(database, "a", BANKS)
    import_(database, STORY)
    assert examples(database) == [("a", "oil story", ("banks",))]


def test_names_that_differ_in_case_or_space_are_one_sector(database: Database) -> None:
    imported = import_(database, Article("a", "x", "", labels=(" OIL", "Real  Estate", "real estate")))
    assert imported.new_sectors == ["Real Estate"]
    assert examples(database) == [("a", "x", ("Real Estate", "oil"))]


def test_label_overrides_the_prediction_whether_it_comes_before_or_after(database: Database) -> None:
    give(database, "early", BANKS)
    assert examples(database) == []
    store(database, Article("early", "oil one", ""), Article("late", "oil two", ""), Article("none", "oil three", ""))
    before = cursors(database)
    give(database, "late", GAS, BANKS)
    give(database, "none")
    assert shown(database) == [("early", "banks", "person"), ("late", "banks", "person"), ("late", "gas", "person")]
    assert [name for name, cursor in sorted(cursors(database).items()) if cursor > before[name]] == ["late", "none"]
    assert examples(database) == [
        ("early", "oil one", ("banks",)),
        ("late", "oil two", ("banks", "gas")),
        ("none", "oil three", ()),
    ]


def test_revoking_goes_back_one_step_and_keeps_the_history(database: Database) -> None:
    store(database, Article("a", "oil", ""))
    first, second = give(database, "a", GAS), give(database, "a", BANKS)
    for batch, expected in ((second, ("a", "gas", "person")), (first, ("a", "oil", "model"))):
        with database.write() as connection:
            labels.revoke(connection, batch, "test")
        assert shown(database) == [expected]
    assert rows(database, "SELECT count(*) FROM true_labels") == [(2,)]
    with pytest.raises(InputError, match="no label batch"), database.write() as connection:
        labels.revoke(connection, first, "test")


def test_revoking_an_import_brings_back_the_text_that_it_replaced(database: Database) -> None:
    import_(database, STORY)
    clash = import_(database, Article("a", "another story", "", labels=("banks",)))
    assert clash.changed == 1
    with database.write() as connection:
        labels.revoke(connection, clash.batch, "test")
    assert examples(database) == [("a", "oil story", ("oil",))]


def test_import_relabels_a_stored_article_only_if_the_text_is_the_same(database: Database) -> None:
    store(database, Article("same", "oil story", ""), Article("clash", "oil story too", ""))
    import_(database, *(Article(name, "oil story", "", labels=("banks",)) for name in ("same", "clash")))
    assert shown(database) == [("clash", "oil", "model"), ("same", "banks", "person")]


def test_killed_article_leaves_training(database: Database) -> None:
    import_(database, STORY)
    store(database, Article("a", "", "", status="canceled"))
    assert examples(database) == []


def test_reading_the_archive_from_sqlite_takes_steps_in_proportion_to_its_size(tmp_path) -> None:
    def steps(size: int) -> int:
        with closing(open_database(f"sqlite:///{tmp_path / str(size)}")) as database:
            import_(database, *(Article(str(n), f"story {n}", "", labels=("oil",)) for n in range(size)))
            with database.read() as connection:
                taken = []
                connection.connection.set_progress_handler(lambda: taken.append(1), 100)
                assert len(archive.load(connection, sectors.load(connection)).examples) == size
        return len(taken)

    assert steps(800) < 5 * steps(200)
