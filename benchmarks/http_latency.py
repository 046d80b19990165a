"""Times one article over HTTP, with its token check, against a running daemon.

    python -m benchmarks.http_latency TRAIN_FILE TEXT_FILE [--requests N] [--rate N] [--sqlite]

One client sends TEXT_FILE's articles in turn on a kept connection: first to an idle daemon, and then while that daemon
labels and stores a stream.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.kafka_to_postgres import COMMAND, messages
from tests.services.postgres import Postgres
from tests.services.process import HOST, free_port

WARM_UP = 100


@contextmanager
def installation(train: Path, sqlite: bool) -> Iterator[dict[str, str]]:
    """The environment of a new installation that has a model."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        url = (
            f"sqlite:///{folder}/sectorwire.db"
            if sqlite
            else stack.enter_context(Postgres(durable=True)).create_database()
        )
        settings = {"DATABASE_URL": url, "HTTP_HOST": HOST, "HTTP_PORT": str(free_port()), "LOG_LEVEL": "warning"}
        environment = os.environ | {f"SECTORWIRE_{name}": value for name, value in settings.items()}
        for command in (["import", str(train)], ["retrain", "--wait"]):
            subprocess.run([*COMMAND, *command], env=environment, check=True, stdout=sys.stderr)
        yield environment


@contextmanager
def serving(environment: dict[str, str], *command: str) -> Iterator[tuple[subprocess.Popen, dict[str, str]]]:
    """A daemon that is ready, and a new token with its link."""
    made = subprocess.check_output(
        [*COMMAND, "tokens", "create", f"benchmark-{time.time_ns()}", "--role=editor", "--json"], env=environment
    )
    with subprocess.Popen([*COMMAND, *command], env=environment, stdin=subprocess.PIPE) as daemon:
        try:
            while not _is_ready(environment):
                if daemon.poll() is not None:
                    raise SystemExit("The daemon stopped.")
                time.sleep(0.2)
            yield daemon, json.loads(made)
        finally:
            daemon.terminate()


def _connect(environment: dict[str, str]) -> closing[HTTPConnection]:
    return closing(HTTPConnection(HOST, int(environment["SECTORWIRE_HTTP_PORT"])))


def _is_ready(environment: dict[str, str]) -> bool:
    try:
        with _connect(environment) as connection:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
    except OSError:
        return False


def report(title: str, environment: dict[str, str], token: str, bodies: list[bytes]) -> None:
    seconds = []
    with _connect(environment) as connection:
        for body in bodies:
            start = time.perf_counter()
            connection.request("POST", "/api/v1/classify", body, {"authorization": f"Bearer {token}"})
            answer = json.load(connection.getresponse())
            seconds.append(time.perf_counter() - start)
            if "sectors" not in answer:
                raise SystemExit(answer)
    median, p99 = np.percentile(seconds[WARM_UP:], [50, 99]) * 1000
    print(f"{title}: median {median:.1f} ms, p99 {p99:.1f} ms")


def feed(pipe: int, stream: Iterator[bytes], rate: int) -> None:
    """A fiftieth of the rate every 20 ms, until stopped."""
    due = time.perf_counter()
    while True:
        os.write(pipe, b"".join(line + b"\n" for line in islice(stream, max(rate // 50, 1))))
        due += 0.02
        time.sleep(max(due - time.perf_counter(), 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path, help="labelled articles to train on")
    parser.add_argument("texts", type=Path, help="articles to send")
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--rate", type=int, default=1000, help="articles a second in the stream of the second run")
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    arguments = parser.parse_args()
    stream, count = messages(arguments.texts), arguments.requests + WARM_UP
    with (
        installation(arguments.train, arguments.sqlite) as environment,
        serving(environment, "run", "--from", "-") as (daemon, made),
    ):
        report("Idle daemon", environment, made["token"], list(islice(stream, count)))
        bodies = list(islice(stream, count))
        feeder = get_context("fork").Process(target=feed, args=(daemon.stdin.fileno(), stream, arguments.rate))
        feeder.start()
        try:
            report(f"While storing {arguments.rate:,} articles a second", environment, made["token"], bodies)
        finally:
            feeder.terminate()
            feeder.join()


if __name__ == "__main__":
    main()
