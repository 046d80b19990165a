"""Times one article over HTTP, with its token check, against a running daemon.

    python -m benchmarks.http_latency [--corpus NAME] [--requests N] [--rate N] [--sqlite]

One client sends a corpus's articles in turn on a kept connection: first to an idle daemon, and then while that daemon
labels and stores a stream.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import msgspec
import numpy as np

from benchmarks import corpora
from benchmarks.deployment import cpu_seconds
from daemon.feeds.article import Article
from tests.daemon.support import Daemon, Site
from tests.services.postgres import Postgres

WARM_UP = 100


def messages(corpus: str) -> Iterator[bytes]:
    """A corpus without end, as JSON lines. Each has a scattered id and a word of its own, so none is a copy."""
    for number, text in enumerate(cycle(corpora.read(corpus))):
        name = f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}"
        word = name.translate(str.maketrans("0123456789", "ghijklmnop"))
        yield msgspec.json.encode(Article(name, text.title, f"{text.body} Filed as {word}.")) + b"\n"


@contextmanager
def running(sqlite: bool) -> Iterator[tuple[Site, Daemon, str, str]]:
    """A daemon with a model of Reuters that reads its standard input, with its address and an editor's token."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = (
            f"sqlite:///{folder}/sectorwire.db"
            if sqlite
            else stack.enter_context(Postgres(durable=True)).create_database()
        )
        site = Site(folder, url)
        site.configure(rebuild_automatically=False)
        site.run("import", corpora.write(corpora.read("reuters-train"), folder / "train.jsonl"))
        site.run("retrain", "--wait")
        token = site.run("tokens", "create", "benchmark", "--role=editor").out.strip()
        daemon = site.start("--from", "-")
        stack.callback(daemon.stop)
        daemon.until(lambda: daemon.get("/readyz")[0] == 200)
        yield site, daemon, daemon.logged("Listening")["address"], token


def report(title: str, address: str, token: str, bodies: list[bytes]) -> None:
    seconds = []
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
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
        os.write(pipe, b"".join(islice(stream, max(rate // 50, 1))))
        due += 0.02
        time.sleep(max(due - time.perf_counter(), 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", default="reuters-test", help="or finance-2017-2020, for long articles")
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--rate", type=int, default=1000, help="articles a second in the stream of the second run")
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    arguments = parser.parse_args()
    stream, count = messages(arguments.corpus), arguments.requests + WARM_UP
    with running(arguments.sqlite) as (_, daemon, address, token):
        bodies, before = list(islice(stream, count)), cpu_seconds(daemon.process.pid)
        report("Idle daemon", address, token, bodies)
        print(f"  the daemon's CPU: {(cpu_seconds(daemon.process.pid) - before) / count * 1000:.1f} ms a request")
        bodies = list(islice(stream, count))
        feeder = get_context("fork").Process(target=feed, args=(daemon.process.stdin.fileno(), stream, arguments.rate))
        feeder.start()
        try:
            report(f"While storing {arguments.rate:,} articles a second", address, token, bodies)
        finally:
            feeder.terminate()
            feeder.join()


if __name__ == "__main__":
    main()
