from collections.abc import Callable
from pathlib import Path

import pytest

from tests.daemon.support import Site
from tests.services.kafka import Kafka


@pytest.fixture
def topic(kafka: Kafka) -> str:
    return kafka.create_topic()


@pytest.fixture
def stored(tmp_path: Path, database_url: str, give_model: Callable[[Site], Site]) -> Site:
    """With a model, on each kind of database."""
    return give_model(Site(tmp_path, database_url))


@pytest.fixture
def streaming(stored: Site, kafka: Kafka, topic: str) -> Site:
    """The same, set to read `topic`."""
    stored.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic)
    return stored


@pytest.fixture
def on_kafka(trained: Site, kafka: Kafka, topic: str) -> Site:
    """On SQLite alone, for what does not depend on the database."""
    trained.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic)
    return trained
