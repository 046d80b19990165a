import signal
from contextlib import closing

import psycopg
import pytest
from kafka import KafkaConsumer, KafkaProducer

from tests.services.kafka import Kafka
from tests.services.postgres import Postgres


def test_broker_keeps_messages_over_a_restart(kafka: Kafka) -> None:
    topic = kafka.create_topic(partitions=2)
    with closing(KafkaProducer(bootstrap_servers=kafka.bootstrap_servers)) as producer:
        producer.send(topic, b"kept").get(30)
    kafka.restart()
    settings = {"group_id": topic, "auto_offset_reset": "earliest", "consumer_timeout_ms": 60_000}
    with closing(KafkaConsumer(topic, bootstrap_servers=kafka.bootstrap_servers, **settings)) as consumer:
        assert next(consumer).value == b"kept"


def test_database_keeps_rows_over_a_crash(postgres: Postgres, postgres_url: str) -> None:
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7")
    postgres.stop(signal.SIGQUIT)
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(postgres_url)
    postgres.start()
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute("TABLE kept").fetchall() == [(7,)]
