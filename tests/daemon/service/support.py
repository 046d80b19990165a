"""Messages in and out of a real topic, and the service loop stepped in this process."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import msgspec
from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from daemon.batch import Source
from daemon.feeds.kafka_source import KafkaSource
from daemon.service.health import Health
from daemon.service.loop import Loop
from daemon.service.model_follower import ModelFollower
from daemon.store.schema import open_database
from monitoring.metrics import Metrics
from tests.daemon.support import Site, eventually
from tests.services.kafka import Kafka


def story(name: object, title: str = "Bank raises rates", **fields: object) -> bytes:
    return msgspec.json.encode({"id": str(name), "title": title, "body": f"Story {name}."} | fields)


def produce(kafka: Kafka, topic: str, values: Sequence[bytes | None], partitions: int = 1, **options: Any) -> None:
    settings = {"linger_ms": 20, "compression_type": "lz4", "max_request_size": 1 << 24, "batch_size": 1 << 18}
    with closing(KafkaProducer(bootstrap_servers=kafka.bootstrap_servers, **settings)) as producer:
        sent = [producer.send(topic, value, partition=at % partitions, **options) for at, value in enumerate(values)]
        for future in sent:
            future.get(60)


def read_topic(kafka: Kafka, topic: str) -> list[Any]:
    """All the records of a topic that has one partition."""
    partition, records = TopicPartition(topic, 0), []
    with closing(KafkaConsumer(bootstrap_servers=kafka.bootstrap_servers, fetch_max_wait_ms=50)) as consumer:
        consumer.assign([partition])
        consumer.seek(partition, 0)
        end = consumer.end_offsets([partition])[partition]
        while len(records) < end:
            records += consumer.poll(200, 10_000).get(partition, [])
    return records


def ids(site: Site) -> set[str]:
    return {name for (name,) in site.rows("SELECT article_id FROM article_status")}


def offsets_in_sql(site: Site) -> int:
    return site.rows("SELECT coalesce(sum(next_offset), 0) FROM kafka_positions")[0][0]


class Replica:
    """A daemon's loop with no process of its own, which saves its start and lets a test act between steps."""

    def __init__(self, site: Site, source: Source | None = None) -> None:
        self.settings, self.metrics, self.health = site.settings(), Metrics(), Health(600)
        self.database = open_database(site.database_url)
        self.source = source or KafkaSource(self.settings, self.database, self.metrics)
        self.waits: list[float] = []
        follower = ModelFollower(self.database, self.settings, self.metrics)
        self.loop = Loop(self.source, self.database, follower, self.metrics, self.health, self._wait)

    def until(self, condition: Callable[[], object]) -> None:
        eventually(lambda: (self.loop.step(), condition())[1])
        self.loop.finish()

    def metric(self, name: str, **labels: str) -> float | None:
        return self.metrics.registry.get_sample_value(f"sectorwire_{name}", labels)

    def _wait(self, seconds: float) -> None:
        self.waits.append(seconds)
        time.sleep(min(seconds, 0.02))


@contextmanager
def replica(site: Site, source: Source | None = None) -> Iterator[Replica]:
    running = Replica(site, source)
    with closing(running.database), closing(running.source):
        yield running


def consume(site: Site, offsets: int) -> Replica:
    with replica(site) as running:
        running.until(lambda: offsets_in_sql(site) == offsets)
    return running
