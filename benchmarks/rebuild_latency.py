"""Latency from publishing to a committed row at 500 articles a second, while the daemon rebuilds and swaps its model.

python -m benchmarks.rebuild_latency [--seconds 60]
"""

import argparse
import time
from contextlib import closing
from threading import Event, Thread

import msgspec
import numpy as np

from benchmarks import corpora, deployment
from benchmarks.kafka_to_postgres import Bench
from daemon.feeds.article import Article
from daemon.store import rebuilds
from daemon.store.database import Database
from tests.daemon.support import Site, eventually

RATE = 500
CALM_SECONDS = 10


class RebuildingBench(Bench):
    """Asks the daemon for one rebuild after another, once it has served for a while."""

    def site(self, topic: str) -> Site:
        self.current, self.done = super().site(topic), Event()
        self.asker = Thread(target=self._ask, daemon=True)
        self.asker.start()
        return self.current

    def _ask(self) -> None:
        with closing(Database(self.current.database_url)) as database:
            eventually(lambda: time.sleep(0.1) or self.current.count("articles"))
            self.started = time.time()
            self.done.wait(CALM_SECONDS)
            while not self.done.wait(1):
                with database.write() as connection:
                    if not rebuilds.unfinished(connection):
                        rebuilds.request(connection, "benchmark")

    def train_on_reuters(self) -> None:
        site = Site(self.folder, self._trained)
        site.run("import", corpora.write(corpora.read("reuters-train"), self.folder / "train.jsonl"))
        site.run("retrain", "--wait")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    count, test = RATE * parser.parse_args().seconds, corpora.read("reuters-test")
    drawn = np.random.default_rng(0).integers(len(test), size=count)
    values = [
        msgspec.json.encode(Article(f"n{n}", test[at].title, f"{test[at].body} {n}")) for n, at in enumerate(drawn)
    ]
    with deployment.servers() as running:
        bench = RebuildingBench(*running)
        bench.train_on_reuters()
        delays = bench.latency(values, RATE)
        bench.done.set()
        bench.asker.join()
        spells = bench.current.rows("SELECT started_at, finished_at, outcome FROM rebuilds WHERE actor = 'benchmark'")
    due, during = bench.started + np.arange(count) / RATE, np.zeros(count, bool)
    for start, end, _ in spells:
        if start:  # three seconds more take in the swap, and the monitor's rescoring
            during |= (due >= start.timestamp()) & (due <= (end.timestamp() + 3 if end else np.inf))
    print(f"{sum(outcome == 'promoted' for *_, outcome in spells)} rebuilds were promoted")
    for name, part in (("Before", delays[RATE : RATE * CALM_SECONDS]), ("During rebuilds", delays[during])):
        print(f"{name}, {len(part):,} articles: median {np.median(part):.0f} ms, ", end="")
        print(f"p99 {np.percentile(part, 99):.0f} ms, worst {part.max():.0f} ms")


if __name__ == "__main__":
    main()
