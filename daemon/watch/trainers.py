"""Runs requested rebuilds, each in a process of its own. The trainer's lease lets one replica at a time."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

import structlog

from daemon.errors import ConflictError
from daemon.retraining.holding import holding
from daemon.service.chores import repeating
from daemon.settings import Settings
from daemon.settings.learning import LearningSettings
from daemon.settings.model import ModelSettings
from daemon.store import leases, rebuilds
from daemon.store.database import Database
from daemon.store.leases import Lease
from daemon.store.rebuilds import FAILED, PROMOTED, REQUESTED, TRAINER

log = structlog.get_logger(__name__)

PAUSE_SECONDS = 1


@contextmanager
def running_requests(settings: Settings, database: Database) -> Iterator[None]:
    stop = Event()
    with repeating("trainer", lambda: _turn(settings, database, stop), PAUSE_SECONDS):
        try:
            yield
        finally:
            stop.set()


def _turn(settings: Settings, database: Database, stop: Event) -> None:
    with database.read() as connection:
        if not rebuilds.unfinished(connection):
            return

    def leave_it() -> None:
        raise ConflictError

    with suppress(ConflictError), holding(database, TRAINER, leave_it) as lease:
        with database.write() as connection:
            leases.check(connection, lease)
            rebuilds.abandon(connection)
            job = next((each for each in rebuilds.unfinished(connection)[::-1] if each.outcome == REQUESTED), None)
            if job is None or not rebuilds.start(connection, job.id):
                return
        log.info("Rebuilding", rebuild=job.id, cause=job.cause)
        ending = _run_child(settings, lease, job.id, stop)
        with database.write() as connection:
            rebuilds.finish(connection, job.id, FAILED, ending)
            done = rebuilds.get(connection, job.id)
        say = log.info if done.outcome == PROMOTED else log.warning
        say(
            "Rebuild ended", rebuild=done.id, outcome=done.outcome, model_version=done.model_version, reason=done.reason
        )


def _run_child(settings: Settings, lease: Lease, rebuild_id: int, stop: Event) -> str:
    """Return how it ended, for the case that it could not say so itself."""
    job = {
        "database_url": settings.resolved_database_url(),
        "settings": settings.model_dump(
            mode="json", include={*ModelSettings.model_fields, *LearningSettings.model_fields}
        ),
        "epoch": lease.epoch,
        "rebuild": rebuild_id,
    }
    # -P keeps the working folder off the import path, and the process group keeps Ctrl-C for the daemon.
    # A session of its own would not do: Linux shares the processor equally among sessions, whatever their priority.
    command = [sys.executable, "-P", "-m", "daemon.retraining.child"]
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0) as child:
        assert child.stdin
        with suppress(BrokenPipeError):
            child.stdin.write(json.dumps(job).encode() + b"\n")
        while child.poll() is None:
            if stop.wait(0.1):
                child.kill()
                return "The daemon was stopped during the rebuild."
    if child.returncode < 0:
        return f"The trainer was killed by signal {-child.returncode}: if nobody did that, it needs more memory."
    return f"The trainer exited with status {child.returncode} before it finished."
