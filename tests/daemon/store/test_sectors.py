from collections.abc import Callable

from daemon.feeds.article import Article
from daemon.store import installation, sectors
from daemon.store.database import Database
from daemon.taxonomy import Taxonomy
from tests.daemon.store.support import GAS, OIL, cursors, examples, give, import_, rows, shown, store


def edit(database: Database, change: Callable[[Taxonomy], object]) -> set[str]:
    """Return the articles that a follower of the cursor would see again."""
    before = cursors(database)
    with database.write() as connection, sectors.editing(connection) as taxonomy:
        change(taxonomy)
    return {name for name, cursor in cursors(database).items() if cursor > before[name]}


def fill(database: Database) -> None:
    store(database, Article("both", "oil gas", ""), Article("bank", "banks", ""), Article("told", "sport", ""))
    give(database, "told", OIL, GAS)


def test_rename_reaches_predictions_labels_and_later_imports(database: Database) -> None:
    fill(database)
    assert edit(database, lambda taxonomy: taxonomy.rename(taxonomy.get("oil"), "Crude")) == {"both", "told"}
    import_(database, Article("old name", "text", "", labels=("oil",)))
    assert {sector for _, sector, _ in shown(database)} == {"Crude", "gas", "banks"}
    assert [labels for *_, labels in examples(database)] == [("Crude", "gas"), ("Crude",)]


def test_merge_gives_one_row_with_the_best_score_and_can_be_undone(database: Database) -> None:
    fill(database)
    before = shown(database)
    assert edit(database, lambda taxonomy: taxonomy.merge(taxonomy.get("oil"), taxonomy.get("gas"))) == {"both", "told"}
    assert rows(database, "SELECT article_id, sector, score FROM article_labels ORDER BY 1") == [
        ("bank", "banks", 0.6),
        ("both", "gas", 0.9),
        ("told", "gas", 1.0),
    ]
    assert examples(database) == [("told", "sport", ("gas",))]
    assert edit(database, lambda taxonomy: taxonomy.restore(taxonomy.get("oil"))) == {"both", "told"}
    assert shown(database) == before


def test_retiring_hides_labels_and_tells_followers(database: Database) -> None:
    fill(database)
    assert edit(database, lambda taxonomy: taxonomy.retire(taxonomy.get("banks"))) == {"bank"}
    assert "bank" not in {name for name, *_ in shown(database)}


def test_replicas_are_told_of_changed_meanings_but_not_of_new_sectors(database: Database) -> None:
    generations = []
    for change in (lambda taxonomy: taxonomy.ensure("new"), lambda taxonomy: taxonomy.retire(taxonomy.get("new"))):
        edit(database, change)
        with database.read() as connection:
            generations.append(installation.load(connection).taxonomy_generation)
    assert generations == [0, 1]
