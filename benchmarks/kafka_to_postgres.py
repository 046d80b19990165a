"""Times the daemon from a real Kafka to a real, durable PostgreSQL, all on this machine.

    python -m benchmarks.kafka_to_postgres TRAIN_FILE TEXT_FILE [--articles N]

Throughput is measured on a backlog, and latency on a steady stream. The stream is made from TEXT_FILE's articles,
each with a fresh id and a sentence of its own, so that none is a copy of another.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from threading import Thread
from urllib.request import ProxyHandler, build_opener

import msgspec
import numpy as np
import psycopg
from kafka import KafkaProducer
from prometheus_client.parser import text_string_to_metric_families

from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.feeds.files import read
from daemon.feeds.settings import FeedSettings
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres
from tests.services.process import HOST, free_port

COMMAND = [sys.executable, "-m", "daemon"]
PARTITIONS = 4


def messages(path: Path) -> Iterator[bytes]:
    texts = [record for record in read(path, Decoder(FeedSettings())) if isinstance(record, Article)]
    for number, text in enumerate(cycle(texts)):
        # Ids and words are scattered, since ascending ids would flatter the indexes.
        name = f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}"
        word = name.translate(str.maketrans("0123456789", "ghijklmnop"))
        yield msgspec.json.encode(Article(name, text.title, f"{text.body} Filed as {word}.", text.published_at))


def stored(connection: psycopg.Connection) -> int:
    """Messages committed to the database."""
    return int(next(connection.execute("SELECT coalesce(sum(next_offset), 0) FROM kafka_positions"))[0])


def watch(connection: psycopg.Connection, daemon: subprocess.Popen, total: int, pause: float) -> np.ndarray:
    """(n, 2): each time that the count was seen to rise, and the count."""
    seen, count = [], stored(connection)
    while count < total:
        if daemon.poll() is not None:
            raise SystemExit("The daemon stopped.")
        time.sleep(pause)
        if (now := stored(connection)) > count:
            seen.append((time.perf_counter(), count := now))
    return np.array(seen)


def send_steadily(producer: KafkaProducer, topic: str, values: list[bytes], rate: int, times: list[float]) -> None:
    """Latency counts from when a message was due, so a stalled sender hides nothing."""
    start = time.perf_counter()
    for number, value in enumerate(values):
        times.append(start + number / rate)
        time.sleep(max(times[-1] - time.perf_counter(), 0))
        producer.send(topic, value, partition=0)


def own_metrics(port: int) -> dict[str, float]:
    with build_opener(ProxyHandler({})).open(f"http://{HOST}:{port}/metrics") as response:
        families = text_string_to_metric_families(response.read().decode())
    return {each.name + each.labels.get("stage", ""): each.value for family in families for each in family.samples}


@contextmanager
def running(environment: dict[str, str]) -> Iterator[subprocess.Popen]:
    with subprocess.Popen([*COMMAND, "run"], env=environment) as daemon:
        try:
            yield daemon
        finally:
            daemon.terminate()


def measure(kafka: Kafka, url: str, arguments: argparse.Namespace) -> None:
    topic, port, total = kafka.create_topic(partitions=PARTITIONS), free_port(), arguments.articles
    settings = {"DATABASE_URL": url, "KAFKA_BOOTSTRAP_SERVERS": kafka.bootstrap_servers, "KAFKA_TOPIC": topic}
    settings |= {"HTTP_PORT": str(port), "LOG_LEVEL": "warning"}
    environment = os.environ | {f"SECTORWIRE_{name}": value for name, value in settings.items()}
    for command in (["import", arguments.train], ["retrain", "--wait"]):
        subprocess.run([*COMMAND, *command], env=environment, check=True, stdout=sys.stderr)

    stream = messages(arguments.texts)
    options = {"bootstrap_servers": kafka.bootstrap_servers, "batch_size": 256 << 10, "compression_type": "lz4"}
    with closing(KafkaProducer(**options, linger_ms=2)) as producer, psycopg.connect(url, autocommit=True) as sql:
        for number, value in enumerate(islice(stream, total)):
            producer.send(topic, value, partition=number % PARTITIONS)
        producer.flush()
        with running(environment) as daemon:
            (start, first), *_, (end, last) = watch(sql, daemon, total, pause=0.02)
            spent = own_metrics(port)
            print(f"Backlog of {total:,}: {(last - first) / (end - start):,.0f} articles a second")
            for stage in ("label", "store", "acknowledge"):
                print(f"  {stage}: {spent['sectorwire_stage_seconds_sum' + stage] / total * 1e6:.1f} µs an article")
            print(f"  resident: {spent['process_resident_memory_bytes'] / 2**20:.0f} MB")

            values, due = list(islice(stream, arguments.rate * arguments.seconds)), list[float]()
            Thread(target=send_steadily, args=(producer, topic, values, arguments.rate, due)).start()
            times, counts = watch(sql, daemon, total + len(values), pause=0.002).T
            committed = times[np.searchsorted(counts - total, np.arange(len(values)), side="right")]
            median, p99 = np.percentile(committed - due, [50, 99]) * 1000
            print(f"Publish to committed row at {arguments.rate:,} a second: median {median:.0f} ms, p99 {p99:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path, help="labelled articles to train on")
    parser.add_argument("texts", type=Path, help="articles to make the stream from")
    parser.add_argument("--articles", type=int, default=200_000, help="size of the backlog; 20,000 or more")
    parser.add_argument("--rate", type=int, default=1000, help="articles a second in the latency run")
    parser.add_argument("--seconds", type=int, default=10, help="length of the latency run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Kafka(Path(folder)) as kafka, Postgres(durable=True) as postgres:
        measure(kafka, postgres.create_database(), arguments)


if __name__ == "__main__":
    main()
