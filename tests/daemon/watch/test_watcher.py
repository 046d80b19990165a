import time
from contextlib import closing

import pytest
from msgspec.structs import replace
from sqlalchemy import text

from daemon.demo.sample import USUAL_MIX
from daemon.errors import ConflictError, UnavailableError
from daemon.learning.rules import rebuild_policy
from daemon.learning.situation import read_situation
from daemon.store import story_batches
from daemon.store.schema import open_database
from daemon.watch.watcher import Watcher
from tests.daemon.conftest import sqlite_site
from tests.daemon.learning.support import SURGE, events, news, stream, teach
from tests.daemon.support import Site

NEWS = news((1200, USUAL_MIX), (630, SURGE))


def essence(site):
    return [
        {name: e[name] for name in ("kind", "sectors", "position", "changes", "words", "headlines")}
        for e in events(site)
    ]


@pytest.fixture(scope="module")
def in_one_go(tmp_path_factory, give_model):
    site = give_model(sqlite_site(tmp_path_factory.mktemp("watched")))
    stream(site, NEWS)
    return site


def test_event_names_the_sector_with_its_companies_and_headlines(in_one_go):
    event = next(each for each in events(in_one_go) if "Mining" in each["sectors"])
    assert 1200 < event["position"] <= 1400 and event["lasting_at"] and not event["ended_at"]
    mining = {each.id for each in NEWS if "Mining" in each.labels}
    assert event["companies"] and {each["id"] for each in event["headlines"]} <= mining
    shown = in_one_go.run("drift")
    assert "Mining: " in shown.out and "needs new labels" in shown.err
    assert in_one_go.rows("SELECT * FROM rebuilds") == []


def test_shares_over_time_and_by_source_equal_a_recount(in_one_go):
    for by in ("day", "hour", "source"):
        rows = in_one_go.run("shares", "--by", by, "--json").json()["shares"]
        assert len(rows) > 1 and sum(row["stories"] for row in rows) == len(NEWS)
        mining = sum(row["sectors"].get("Mining", 0) * row["stories"] for row in rows)
        assert mining == pytest.approx(in_one_go.count("article_labels WHERE sector = 'Mining'"))


def test_batches_restarts_copies_and_corrections_change_no_event(in_one_go, tmp_path, database_url, give_model):
    site = give_model(Site(tmp_path, database_url))
    site.configure(batch_size=37)
    copies = [replace(each, id=f"copy-{each.id}", title="Copy") for each in NEWS[:600]]
    stream(site, NEWS[:1277] + copies)
    stream(site, [replace(each, body=f"{each.body} Corrected.", version=2) for each in NEWS[:300]] + NEWS[900:])
    assert essence(site) == essence(in_one_go) != []


def test_killed_story_leaves_the_headlines(trained):
    stream(trained, NEWS)
    shown = {each["id"] for event in events(trained) for each in event["headlines"]}
    stream(trained, [replace(each, status="canceled") for each in NEWS if each.id in shown])
    assert shown and shown.isdisjoint(each["id"] for event in events(trained) for each in event["headlines"])


def test_swap_to_a_model_that_labels_otherwise_neither_causes_nor_hides_drift(trained):
    stream(trained, NEWS[:900])
    teach(trained, [replace(e, labels=(*e.labels, "Finance")) for e in NEWS[:300] if "Banking" in e.labels])
    assert trained.run("retrain", "--wait", "--json").json()["outcome"] == "promoted"
    stream(trained, NEWS[900:])
    assert trained.count("article_labels WHERE sector = 'Finance'") > 50
    assert min(each["position"] for each in events(trained)) > 1200
    assert [name for each in events(trained) for name in each["sectors"]] == ["Mining"]


def test_event_ends_only_with_a_model_trained_on_later_labels(trained):
    stream(trained, NEWS[:1700])
    trained.run("retrain", "--wait")
    stream(trained, NEWS[1700:1750])
    assert {each["end_reason"] for each in events(trained)} == {None}
    teach(trained, NEWS[1600:1700])
    trained.run("retrain", "--wait")
    assert {each["end_reason"] for each in events(trained)} == {"adapted"}
    stream(trained, NEWS[1750:])
    assert {each["end_reason"] for each in events(trained)} == {"adapted"}


def test_read_batches_are_not_kept_for_ever(trained):
    trained.configure(drift_reference_stories=2000, batch_size=100)
    articles = news((2700, USUAL_MIX))
    stream(trained, articles)
    assert 2000 <= trained.rows("SELECT sum(stories) FROM story_batches")[0][0] < 2200


@pytest.fixture
def unwatched(trained, monkeypatch):
    """With stories that no monitor has read."""
    with monkeypatch.context() as patch:
        patch.setattr("daemon.watch.worker.Worker.turn", lambda self: False)
        patch.setattr("daemon.watch.worker.Worker.drain", lambda self: None)
        stream(trained, NEWS)
    with closing(open_database(trained.database_url)) as database:
        yield database


def test_turn_cut_short_by_an_outage_is_done_again_and_counted_once(trained, unwatched, in_one_go, monkeypatch):
    def fail(*_):
        raise UnavailableError("Away.")

    watcher = Watcher(trained.settings(), unwatched)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr("daemon.store.monitor.save", fail)
        watcher.turn()
    assert [watcher.turn(), watcher.turn()] == [len(NEWS), 0]
    assert essence(trained) == essence(in_one_go)
    assert trained.rows("SELECT sum(stories) FROM story_counts") == [(len(NEWS),)]


def test_monitor_that_lost_its_lease_writes_nothing(trained, unwatched):
    stale, successor = (Watcher(trained.settings(), unwatched) for _ in range(2))
    assert stale.seat.keep() and successor.turn() is None
    unwatched.transact(lambda connection: connection.execute(text("UPDATE leases SET expires_at = '2000-01-01'")))
    assert successor.seat.keep()
    with pytest.raises(ConflictError):
        stale.turn()
    with unwatched.read() as connection:
        assert story_batches.unread(connection)
    assert (stale.turn(), successor.turn()) == (None, len(NEWS))


def test_lasting_shift_is_a_cause_to_rebuild(in_one_go):
    with closing(open_database(in_one_go.database_url)) as database, database.read() as connection:
        situation = read_situation(connection)
    assert rebuild_policy(in_one_go.settings()).decide(time.time(), situation) == "drift"
