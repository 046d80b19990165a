"""kafka-python's faults, as one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from daemon.errors import KafkaRefusalError, KafkaUnavailableError
from daemon.settings.kafka import KafkaSettings


@contextmanager
def translating_faults(settings: KafkaSettings, topic: str | None = None) -> Iterator[None]:
    brokers = settings.kafka_bootstrap_servers
    try:
        yield
    except errors.SaslAuthenticationFailedError:
        raise KafkaRefusalError(
            f"Kafka at {brokers} refused the sign-in by {settings.kafka_sasl_mechanism}: "
            "check kafka_sasl_username, kafka_sasl_password and kafka_sasl_mechanism."
        ) from None
    except errors.KafkaTimeoutError as error:
        raise KafkaUnavailableError(
            f"Kafka at {brokers} did not answer for topic {topic or settings.kafka_topic}: check that it runs and has "
            "the topic, and the settings kafka_bootstrap_servers, kafka_security_protocol and kafka_sasl_mechanism."
        ) from error
    except errors.KafkaError as error:
        raise KafkaUnavailableError(f"Cannot use Kafka at {brokers}: {str(error).rstrip('.')}.") from error
