"""kafka-python's faults, as one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from daemon.errors import KafkaRefusalError, KafkaUnavailableError
from daemon.settings.kafka import KafkaSettings

_SIGN_IN = errors.SaslAuthenticationFailedError, errors.UnsupportedSaslMechanismError
_UNTRUSTED = "CERTIFICATE_VERIFY_FAILED"


def is_refusal(error: Exception) -> bool:
    return isinstance(error, _SIGN_IN) or _UNTRUSTED in str(error)


@contextmanager
def translating_faults(settings: KafkaSettings, topic: str | None = None) -> Iterator[None]:
    brokers = settings.kafka_bootstrap_servers
    try:
        yield
    except _SIGN_IN:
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
        if _UNTRUSTED in str(error):
            reason = str(error).rpartition("failed: ")[2].partition(" (")[0].rstrip(".")
            raise KafkaRefusalError(
                f"The certificate of Kafka at {brokers} is not trusted ({reason}): "
                "check kafka_ssl_ca_file and the broker's name."
            ) from None
        raise KafkaUnavailableError(f"Cannot use Kafka at {brokers}: {str(error).rstrip('.')}.") from error
