"""What the runs on real servers share: the servers, a fast producer, and readings of other processes. Linux only."""

import os
import signal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kafka import KafkaProducer
from prometheus_client.parser import text_string_to_metric_families

from daemon.demo.sample import write_sample
from tests.daemon.support import Daemon, Site
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres


@contextmanager
def servers() -> Iterator[tuple[Path, Kafka, Postgres]]:
    """A scratch folder, a broker and a PostgreSQL with its default settings, fsync among them."""
    with (
        tempfile.TemporaryDirectory(prefix="sectorwire-") as folder,
        Kafka(Path(folder) / "kafka") as kafka,
        Postgres(durable=True) as postgres,
    ):
        try:
            yield Path(folder), kafka, postgres
        finally:
            kafka.stop(signal.SIGKILL)


def sample_site(folder: Path, postgres: Postgres) -> Site:
    """An installation with a model of the demo's sample."""
    site = Site(folder, postgres.create_database())
    site.run("import", write_sample(folder).train)
    site.run("retrain", "--wait")
    return site


def producer(kafka: Kafka, linger_ms: int = 20) -> closing[KafkaProducer]:
    options = {"batch_size": 256 << 10, "compression_type": "lz4", "metrics_enabled": False}
    return closing(KafkaProducer(bootstrap_servers=kafka.bootstrap_servers, linger_ms=linger_ms, **options))


def publish(kafka: Kafka, topic: str, values: Iterable[bytes], partitions: int) -> None:
    with producer(kafka) as sender:
        for number, value in enumerate(values, 1):
            sender.send(topic, value, partition=number % partitions)
            if number % 20_000 == 0:
                sender.flush()
        sender.flush()


def metrics(daemon: Daemon) -> dict[str, float]:
    """By name, with the values of any labels after it."""
    families = text_string_to_metric_families(daemon.get("/metrics")[1])
    return {" ".join([each.name, *each.labels.values()]): each.value for one in families for each in one.samples}


def children(pid: int) -> list[int]:
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # the thread has ended
            found += map(int, listing.read_text().split())
    return found


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it started."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    except OSError:
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children(pid)))
