from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from threading import Barrier

import numpy as np
import pytest
from sqlalchemy import Connection, update

from daemon.errors import ConflictError, CorruptModelError, UnavailableError
from daemon.store import candidates, installation, leases, models, positions, rejects, verdicts
from daemon.store.database import Database, lock
from daemon.store.positions import Position
from daemon.store.rejects import Reject
from daemon.store.schema import open_database
from daemon.store.tables import learning
from tests.daemon.store.support import rows
from tests.services.process import free_port

MODEL = models.StoredModel(b"weights", {"notices": []}, [2, 1])
SCORES = np.array([[(2, 0.5, True)], [(1, 0.25, False)]], candidates.CANDIDATE)


def save_model(database: Database) -> int:
    with database.write() as connection:
        return models.save(connection, MODEL, models.OutOfFold(np.array([4, 9]), SCORES))


def test_one_of_many_rivals_gets_the_lease(database: Database) -> None:
    with ThreadPoolExecutor() as pool:
        got = list(pool.map(database.transact, [lambda connection: leases.acquire(connection, "trainer")] * 4))
    assert sum(lease is not None for lease in got) == 1


def test_holder_whose_lease_was_taken_can_neither_write_nor_release(database: Database) -> None:
    with database.write() as connection:
        stale = leases.acquire(connection, "trainer", timedelta(0))
        current = leases.acquire(connection, "trainer")
        assert current.epoch == stale.epoch + 1
        with pytest.raises(ConflictError):
            leases.check(connection, stale)
        leases.release(connection, stale)
        assert leases.acquire(connection, "trainer") is None
        leases.release(connection, current)
        assert leases.acquire(connection, "trainer")


def test_promotion_on_an_old_generation_is_refused(database: Database) -> None:
    first, second = save_model(database), save_model(database)
    with database.write() as connection:
        installation.promote(connection, first, 0, "ann")
        with pytest.raises(ConflictError):
            installation.promote(connection, second, 0, "bob")
        assert installation.load(connection).model_version == first
    assert rows(database, "SELECT actor, action FROM audit_log") == [("ann", "promote model")]


def test_model_comes_back_whole_or_not_at_all(database: Database) -> None:
    version = save_model(database)
    with database.write() as connection:
        assert models.load(connection, version) == MODEL
        scores = models.out_of_fold(connection, version)
        assert (scores.label_ids.tolist(), scores.candidates.tolist()) == ([4, 9], SCORES.tolist())
        connection.execute(update(learning.models).values(weights=b"weighty"))
        with pytest.raises(CorruptModelError):
            models.load(connection, version)


def test_reject_is_kept_whole_and_once_but_a_reused_offset_is_another(database: Database) -> None:
    reject = Reject("news", 0, 5, b"\xff", b"\0\xfe{", "syntax", "bad \0 and \ud83d")
    with database.write() as connection:
        assert rejects.save(connection, [reject, reject]) == ["syntax"]
        assert rejects.save(connection, [reject, reject._replace(payload=b"", cause="encoding")]) == ["encoding"]
    assert rows(database, "SELECT payload FROM rejects ORDER BY id") == [(b"\0\xfe{",), (b"",)]


def test_positions_can_go_back(database: Database) -> None:
    with database.write() as connection:
        positions.move(connection, [Position("g", "news", 0, 900), Position("other", "news", 1, 5)])
        positions.move(connection, [Position("g", "news", 0, 3)])
        assert positions.load(connection, "g", "news") == {0: Position("g", "news", 0, 3)}


def test_verdicts_keep_all_64_bits(database: Database) -> None:
    judged = {-(2**63): True, 0: False, 2**63 - 1: True}
    with database.write() as connection:
        verdicts.save(connection, judged)
        verdicts.save(connection, judged)
        assert verdicts.load(connection) == judged


def test_victim_of_a_deadlock_tries_again(postgres_url: str) -> None:
    both_hold_one, attempts = Barrier(2), []

    def take(names: str) -> str:
        def work(connection: Connection) -> str:
            attempts.append(names)
            lock(connection, names[0])
            if attempts.count(names) == 1:
                both_hold_one.wait()
            lock(connection, names[1])
            return names

        return database.transact(work)

    with closing(open_database(postgres_url)) as database, ThreadPoolExecutor() as pool:
        assert list(pool.map(take, ["ab", "ba"])) == ["ab", "ba"]
    assert len(attempts) >= 3


def test_unreachable_database_is_named_without_its_password() -> None:
    with pytest.raises(UnavailableError, match=r"ann:\*\*\*@127.0.0.1") as caught:
        open_database(f"postgresql://ann:hunter2@127.0.0.1:{free_port()}/news?password=hunter2")
    assert "hunter2" not in str(caught.value)
