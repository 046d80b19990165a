"""kafka-python's faults, as one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka.errors import KafkaError, KafkaTimeoutError

from daemon.errors import UnavailableError
from daemon.settings.kafka import KafkaSettings


@contextmanager
def translating_faults(settings: KafkaSettings) -> Iterator[None]:
    brokers = settings.kafka_bootstrap_servers
    try:
        yield
    except KafkaTimeoutError as error:
        raise UnavailableError(
            f"Kafka at {brokers} did not answer for topic {settings.kafka_topic}: "
            "check that it runs, and the settings kafka_bootstrap_servers and kafka_topic."
        ) from error
    except KafkaError as error:
        raise UnavailableError(f"Cannot use Kafka at {brokers}: {str(error).rstrip('.')}.") from error
