"""Times the daemon from a real Kafka to a real, durable PostgreSQL, beside its peers, all on this machine.

    python -m benchmarks.kafka_to_postgres [--peer-python PYTHON]

Each system works off the same backlog in turn, into a new database. Its rate is taken from its committed offsets,
between the first commit and the last, so that its start does not count. The articles are `corpora.synthetic`'s, in 200
sectors, and no text comes twice. PYTHON has `quixstreams[postgresql]`, `fasttext-community` and `msgspec`.
"""

import argparse
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Thread

import msgspec
import numpy as np
import psycopg
from kafka import KafkaAdminClient

from benchmarks import corpora, deployment
from benchmarks.deployment import cpu_seconds
from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.feeds.files import read
from daemon.feeds.settings import FeedSettings
from tests.daemon.support import Daemon, Site, megabytes
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres

PARTITIONS = 4
SPACY_ARTICLES = 600
WARM_UP_SECONDS = 2
"""Of the latency run, and not counted: the group settles and the first statements are compiled."""
PLAIN_TABLE = """
    CREATE TABLE plain_articles (
        id text COLLATE "C" PRIMARY KEY, title text, body text COMPRESSION lz4, published_at timestamptz, labels jsonb
    )
"""


@dataclass(frozen=True)
class Run:
    rate: float
    own_cpu: float
    """Microseconds an article, like `database_cpu`."""
    database_cpu: float
    peak_megabytes: float


def messages(count: int, seed: int) -> list[bytes]:
    """Ids are scattered, since ascending ones would flatter the indexes."""
    return [
        msgspec.json.encode(
            Article(uuid.uuid5(uuid.NAMESPACE_URL, each.id).hex, each.title, each.body, each.published_at)
        )
        for each in corpora.synthetic(count, seed=seed)
    ]


class Bench:
    def __init__(self, folder: Path, kafka: Kafka, postgres: Postgres) -> None:
        self.folder, self.kafka, self.postgres = folder, kafka, postgres
        self.fasttext = folder / "fasttext.bin"
        self._trained = postgres.create_database()

    def train(self, articles: int) -> None:
        from benchmarks.peers import train_fasttext

        examples, site = corpora.synthetic(articles), Site(self.folder, self._trained)
        site.run("import", corpora.write(examples, self.folder / "train.jsonl"))
        site.run("retrain", "--wait")
        train_fasttext(examples, threads=2, epochs=10).save_model(str(self.fasttext))

    def backlog(self, values: Sequence[bytes]) -> str:
        topic = self.kafka.create_topic(partitions=PARTITIONS)
        deployment.publish(self.kafka, topic, values, PARTITIONS)
        return topic

    def site(self, topic: str) -> Site:
        """A new database with the model, under default settings, but for rebuilds."""
        site = Site(self.folder, self.postgres.create_database(self._trained))
        site.configure(kafka_bootstrap_servers=self.kafka.bootstrap_servers, kafka_topic=topic)
        site.configure(kafka_group_id=uuid.uuid4().hex, kafka_session_timeout=10, rebuild_automatically=False)
        return site

    def ours(self, site: Site, total: int) -> tuple[Run, dict[str, float]]:
        """With the daemon's metrics, and its seconds from start to ready."""
        before = site.count("articles")
        with self._daemon(site) as (daemon, ready_seconds):
            run = self._watch(daemon.process, site.settings().kafka_group_id, total)
            metrics = deployment.metrics(daemon) | {"ready": ready_seconds}
        assert site.count("articles") == before + total
        return run, metrics

    def other(self, command: list[str], topic: str, total: int, *rest: object) -> Run:
        url, group = self.postgres.create_database(), uuid.uuid4().hex
        with psycopg.connect(url, autocommit=True) as sql:
            sql.execute(PLAIN_TABLE)
            sql.execute("CHECKPOINT")
            arguments = [*command, self.kafka.bootstrap_servers, topic, group, url, *map(str, rest)]
            with subprocess.Popen(arguments, cwd=Path(__file__).parents[1]) as process:
                try:
                    run = self._watch(process, group, total)
                finally:
                    process.kill()
            assert next(sql.execute("SELECT count(*) FROM plain_articles")) == (total,)
        self.postgres.drop_database(url)
        return run

    def latency(self, values: Sequence[bytes], rate: int) -> np.ndarray:
        """Each message's milliseconds from when it was due to be sent, so a stalled sender hides nothing."""
        site = self.site(topic := self.kafka.create_topic(partitions=PARTITIONS))
        seen, due = [(0.0, *[0] * PARTITIONS)], np.arange(len(values)) / rate

        def send() -> None:
            for number, value in enumerate(values):
                if (early := start + due[number] - time.perf_counter()) > 0:
                    time.sleep(early)
                producer.send(topic, value, partition=number % PARTITIONS)

        with (
            self._daemon(site) as (daemon, _),
            deployment.producer(self.kafka, linger_ms=5) as producer,
            psycopg.connect(site.database_url, autocommit=True) as sql,
        ):
            daemon.logged("Consuming")
            producer.partitions_for(topic)
            start = time.perf_counter()
            Thread(target=send, daemon=True).start()
            while sum(seen[-1][1:]) < len(values):
                assert daemon.process.poll() is None, daemon.log.read_text()
                time.sleep(0.004)
                offsets = sql.execute("SELECT next_offset FROM kafka_positions ORDER BY partition_id").fetchall()
                seen.append((time.perf_counter() - start, *(offset for (offset,) in offsets)))
        times, *offsets = np.array(seen).T
        stored = [times[np.searchsorted(offsets[n % PARTITIONS], n // PARTITIONS, "right")] for n in range(len(values))]
        return (stored - due) * 1000

    @contextmanager
    def _daemon(self, site: Site) -> Iterator[tuple[Daemon, float]]:
        with psycopg.connect(site.database_url, autocommit=True) as sql:
            sql.execute("CHECKPOINT")  # so that no run pays for the one before
        started, daemon = time.perf_counter(), site.start()
        with daemon.process:
            try:
                daemon.until(lambda: daemon.get("/readyz")[0] == 200)
                yield daemon, time.perf_counter() - started
            finally:
                daemon.process.terminate()

    def _watch(self, process: subprocess.Popen, group: str, total: int) -> Run:
        readings, done = [], 0
        with closing(KafkaAdminClient(bootstrap_servers=self.kafka.bootstrap_servers)) as admin:
            while done < total:
                assert process.poll() is None, f"{process.args} has stopped"
                time.sleep(0.04)
                if (now := sum(each.offset for each in admin.list_group_offsets(group)[group].values())) > done:
                    spent = cpu_seconds(process.pid), cpu_seconds(self.postgres.process.pid)
                    readings.append((time.perf_counter(), done := now, *spent))
        seconds, articles, own, database = np.subtract(readings[-1], readings[0])
        return Run(articles / seconds, own / articles * 1e6, database / articles * 1e6, megabytes(process.pid, "VmHWM"))


def fill(source: Site, target: Site, count: int) -> None:
    """Give `target` so many whole articles: those of `source` again and again, under other ids and fingerprints."""
    with psycopg.connect(source.database_url) as origin, psycopg.connect(target.database_url, autocommit=True) as sql:
        sql.execute("CREATE TEMPORARY TABLE some_articles (LIKE articles)")
        with (
            origin.cursor().copy("COPY (SELECT * FROM articles LIMIT 20000) TO STDOUT (FORMAT BINARY)") as rows,
            sql.cursor().copy("COPY some_articles FROM STDIN (FORMAT BINARY)") as copy,
        ):
            for data in rows:
                copy.write(data)
        names = [column.name for column in sql.execute("SELECT * FROM articles LIMIT 0").description]
        fresh = {"id": "md5(id || copy)", "fingerprint": "hashtextextended(id, copy)", "change_id": "0"}
        columns = ", ".join(fresh.get(name, name) for name in names)
        copies = f"generate_series(1, {count} / (SELECT count(*) FROM some_articles)) copy"
        sql.execute(f"INSERT INTO articles SELECT {columns} FROM {copies}, some_articles")
        sql.execute(f"INSERT INTO stories SELECT {fresh['fingerprint']} FROM {copies}, some_articles")
        sql.execute("VACUUM ANALYZE")


def reading_rate(values: Sequence[bytes], folder: Path) -> float:
    """Articles a CPU-second out of a JSON Lines file."""
    (file := folder / "backlog.jsonl").write_bytes(b"\n".join(values))
    started = time.process_time()
    return sum(1 for _ in read(file, Decoder(FeedSettings()))) / (time.process_time() - started)


def show(name: str, runs: Sequence[Run], ours: float) -> None:
    rate, own, database = (median(getattr(run, part) for run in runs) for part in ("rate", "own_cpu", "database_cpu"))
    spread = f"{min(run.rate for run in runs):,.0f} to {max(run.rate for run in runs):,.0f}" if runs[1:] else ""
    peak = max(run.peak_megabytes for run in runs)
    print(f"{name:<38}{rate:>9,.0f}{spread:>20}{ours / rate:>9.2f}{own:>9.0f}{database:>9.0f}{peak:>9.0f}", flush=True)


def measure(bench: Bench, arguments: argparse.Namespace) -> None:
    total, steady = arguments.articles, arguments.rate * (WARM_UP_SECONDS + arguments.seconds)
    values = messages(total + steady, seed=1)
    topic = bench.backlog(values[:total])
    ours, metrics, quix, floor = [], [], [], []
    for _ in range(arguments.rounds):
        run, own_metrics = bench.ours(site := bench.site(topic), total)
        bench.postgres.drop_database(site.database_url)  # or its vacuuming would fall into another run
        ours.append(run)
        metrics.append(own_metrics)
        quix.append(
            bench.other([arguments.peer_python, "-m", "benchmarks.pipeline_quix"], topic, total, bench.fasttext)
        )
        floor.append(bench.other([sys.executable, "-m", "benchmarks.pipeline_floor"], topic, total))
    rate = median(run.rate for run in ours)
    print(f"Backlog of {total:,} articles of {sum(map(len, values)) // len(values):,} bytes; CPU in µs an article")
    print(f"{'':<38}{'a second':>9}{'range':>20}{'ours ÷':>9}{'own CPU':>9}{'SQL CPU':>9}{'peak MB':>9}")
    show("sectorwire", ours, rate)
    show("Quix Streams, fastText", quix, rate)
    show("Kafka and SQL alone", floor, rate)

    slow = bench.site(bench.backlog(values[:SPACY_ARTICLES]))
    slow.configure(ner_on_every_article=True, ner_pipeline="en_core_web_sm", batch_size=50)
    show("sectorwire, spaCy on each article", [bench.ours(slow, SPACY_ARTICLES)[0]], rate)
    delays = bench.latency(values[total:], arguments.rate)[WARM_UP_SECONDS * arguments.rate :]
    if arguments.stored:
        bench.ours(site := bench.site(topic), total)
        fill(site, full := bench.site(topic), arguments.stored)
        show(f"sectorwire, {full.count('articles'):,} stored", [run := bench.ours(full, total)[0]], rate)
        print(f"With those stored: {run.rate / rate:.0%} of the empty database's rate")

    def middle(name: str) -> float:
        return median(each[name] for each in metrics)

    stages = ("decode", "label", "store", "acknowledge")
    spent = [f"{stage} {middle(f'sectorwire_stage_seconds_sum {stage}') / total * 1e6:.1f}" for stage in stages]
    print(f"Elapsed µs an article, on three threads at once: {', '.join(spent)}")
    print(f"Publish to committed row at {arguments.rate:,} a second: median {np.median(delays):.0f} ms, ", end="")
    print(f"p99 {np.percentile(delays, 99):.0f} ms")
    resident = middle("process_resident_memory_bytes") / 2**20
    print(f"A replica: ready in {middle('ready'):.1f} s, {resident:.0f} MB resident after the backlog")
    print(f"Reading JSON Lines: {reading_rate(values, bench.folder):,.0f} articles a CPU-second")


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--peer-python", default=sys.executable, help="an interpreter that has Quix Streams")
    options.add_argument("--train", type=int, default=20_000, help="articles to train on")
    options.add_argument("--articles", type=int, default=100_000, help="size of the backlog; 20,000 or more")
    options.add_argument("--rounds", type=int, default=5, help="runs of each of the first three systems")
    options.add_argument("--stored", type=int, default=2_000_000, help="articles in the full database; 0 skips it")
    options.add_argument("--rate", type=int, default=1000, help="articles a second in the latency run")
    options.add_argument("--seconds", type=int, default=10, help="length of the latency run")
    return options


def main() -> None:
    arguments = parser().parse_args()
    if subprocess.run([arguments.peer_python, "-c", "import quixstreams, psycopg2, fasttext, msgspec"]).returncode:
        raise SystemExit("Install quixstreams[postgresql], fasttext-community and msgspec, or pass --peer-python.")
    with deployment.servers() as running:
        bench = Bench(*running)
        bench.train(arguments.train)
        measure(bench, arguments)


if __name__ == "__main__":
    main()
