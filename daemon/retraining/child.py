"""The process in which a daemon trains. Its job comes as one line of JSON on standard input, which keeps secrets out
of the list of processes, and it exits as soon as the daemon closes that pipe or dies.
"""

import json
import os
import sys
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread


def main() -> None:
    os.nice(19)
    with suppress(OSError):  # if memory runs out, Linux is to kill this process and not the daemon
        Path("/proc/self/oom_score_adj").write_text("1000")
    job = json.loads(sys.stdin.readline())
    Thread(target=_exit_with_parent, daemon=True).start()

    from classifiers.errors import ClassifierError
    from classifiers.records import silent
    from daemon.errors import SectorwireError
    from daemon.retraining.rebuild import perform
    from daemon.settings import Settings
    from daemon.store.leases import Lease
    from daemon.store.rebuilds import TRAINER
    from daemon.store.schema import open_database

    settings = Settings.model_construct(**job["settings"])
    # These faults are in the rebuild's record, or else the daemon notes that it is unfinished.
    with suppress(SectorwireError, ClassifierError), closing(open_database(job["database_url"])) as database:
        perform(database, settings, Lease(TRAINER, job["epoch"]), job["rebuild"], silent)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
