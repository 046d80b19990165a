import os
import signal
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.deployment import children
from daemon.demo.sample import USUAL_MIX
from daemon.store import rebuilds
from daemon.store.schema import open_database
from daemon.watch.trainers import running_requests
from daemon.watch.worker import Worker
from monitoring.metrics import Metrics
from tests.daemon.learning.support import news, serving, teach
from tests.daemon.support import eventually

LABELLED = news((200, USUAL_MIX))


@contextmanager
def opened(site):
    with closing(open_database(site.database_url)) as database:
        yield database


def trainer():
    commands = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in children(os.getpid())}
    return next((pid for pid, command in commands.items() if "retraining.child" in command), None)


def outcome(site, number):
    found = site.rows(f"SELECT outcome, reason FROM rebuilds WHERE id = {number} AND finished_at IS NOT NULL")
    return found and found[0]


def test_killed_trainer_harms_nothing_and_the_next_one_promotes(trained):
    with opened(trained) as database, running_requests(trained.settings(), database):
        trained.run("retrain", "--background")
        pid = eventually(trainer)
        eventually(lambda: os.getpriority(os.PRIO_PROCESS, pid) == 19)
        os.kill(pid, signal.SIGKILL)
        assert "killed by signal 9" in eventually(lambda: outcome(trained, 1))[1]
        assert serving(trained) == 1
        trained.run("retrain", "--background")
        assert eventually(lambda: outcome(trained, 2))[0] == "promoted"
    assert serving(trained) == 2 and "failed" in trained.run("rebuilds").out


def test_rebuild_whose_replica_died_is_closed(trained):
    with opened(trained) as database:
        database.transact(lambda connection: rebuilds.start(connection, rebuilds.add(connection, "gone", "drift")))
        with running_requests(trained.settings(), database):
            assert eventually(lambda: outcome(trained, 1))[0] == "failed"


def test_labels_ask_for_one_rebuild_unless_that_is_off_and_only_the_monitor_reports_them(trained, monkeypatch):
    monkeypatch.setattr("daemon.watch.backlog.CALM_SECONDS", 0)
    monkeypatch.setattr("monitoring.policy.SETTLE_SECONDS", 0)
    teach(trained, LABELLED)
    for automatic, asked in ((False, []), (True, [("labels", "policy")])):
        trained.configure(rebuild_automatically=automatic)
        with opened(trained) as database:
            replicas = [Metrics(), Metrics()]
            workers = [Worker(trained.settings(), database, metrics, on_kafka=False) for metrics in replicas]
            for worker in workers * 2:
                worker.turn()
            assert [each.registry.get_sample_value("sectorwire_new_labels") for each in replicas] == [200, None]
            workers[0].close()
        assert trained.rows("SELECT cause, actor FROM rebuilds") == asked
