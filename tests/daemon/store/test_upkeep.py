from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from daemon.feeds.article import Article
from daemon.store import installation, models, rejects, upkeep
from daemon.store.candidates import CANDIDATE
from daemon.store.database import Database
from daemon.store.rejects import Reject
from tests.daemon.store.support import OIL, cursors, examples, give, import_, rows, store


def expire(database: Database, before: datetime, last_cursor: int | None = None, keep: bool = False) -> None:
    while database.transact(lambda connection: upkeep.expire(connection, before, last_cursor, keep)):
        pass


def test_retention_drops_only_what_is_old_and_of_no_further_use(
    database: Database, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(upkeep, "ROWS_A_TURN", 2)
    store(database, *(Article(name, f"oil {name}", "") for name in ("one", "two", "three", "labelled", "revised")))
    store(database, Article("killed", "", "", status="canceled"))
    store(database, Article("embargoed", "oil", "", embargoed_until=datetime.now(UTC) + timedelta(days=9)))
    give(database, "labelled", OIL)
    import_(database, Article("imported", "gas", "", labels=("gas",)))
    database.transact(lambda connection: rejects.save(connection, [Reject("news", 0, 1, None, b"{", "syntax", "")]))
    training, before = examples(database), datetime.now(UTC)
    store(database, Article("new", "oil new", ""), Article("revised", "gas", "", version=2))

    expire(database, before, last_cursor=0, keep=True)
    assert (len(cursors(database)), rows(database, "SELECT count(*) FROM rejects")) == (8, [(1,)])
    expire(database, before)
    assert set(cursors(database)) == {"labelled", "revised", "killed", "embargoed", "new"}
    assert (examples(database), rows(database, "SELECT * FROM rejects")) == (training, [])


def test_retention_keeps_the_models_that_rollback_needs(database: Database) -> None:
    out_of_fold = models.OutOfFold(np.array([1]), np.zeros((1, 1), CANDIDATE))
    with database.write() as connection:
        for generation in range(9):
            version = models.save(connection, models.StoredModel(b"", {}, [OIL]), out_of_fold)
            installation.promote(connection, version, generation, "test")
    expire(database, datetime.now(UTC))
    assert rows(database, "SELECT version FROM models ORDER BY 1") == [(version,) for version in range(4, 10)]
