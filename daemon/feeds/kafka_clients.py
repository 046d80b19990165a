"""Connects kafka-python's clients by the settings, or says in one sentence why it cannot."""

from collections.abc import Callable
from typing import Any, TypeVar

from kafka import KafkaConsumer, KafkaProducer
from kafka.cluster import ClusterMetadata
from kafka.errors import SaslAuthenticationFailedError
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector

from daemon.feeds.article import MAX_MESSAGE_BYTES
from daemon.feeds.kafka_errors import is_refusal, translating_faults
from daemon.settings.kafka import KafkaSettings

Client = TypeVar("Client")


def consumer(settings: KafkaSettings, **options: Any) -> KafkaConsumer:
    """One that commits only when told to, sees no aborted transaction and creates no topic."""
    return consumer_and_cluster(settings, **options)[0]


def consumer_and_cluster(settings: KafkaSettings, **options: Any) -> tuple[KafkaConsumer, ClusterMetadata]:
    """With what it knows of brokers and topics."""
    safe = {"enable_auto_commit": False, "isolation_level": "read_committed", "allow_auto_create_topics": False}
    return _connect(KafkaConsumer, settings, safe | {"auto_offset_reset": "earliest"} | options)


def producer(settings: KafkaSettings, **options: Any) -> KafkaProducer:
    usual = {"acks": "all", "compression_type": "lz4", "linger_ms": 5, "batch_size": 256 << 10}
    limits = {"max_request_size": MAX_MESSAGE_BYTES, "max_block_ms": int(settings.kafka_connect_timeout * 1000)}
    return _connect(KafkaProducer, settings, usual | limits | options)[0]


def _connect(
    kind: Callable[..., Client], settings: KafkaSettings, options: dict[str, Any]
) -> tuple[Client, ClusterMetadata]:
    networks: list[KafkaNetClient] = []

    def network(**configuration: Any) -> KafkaNetClient:
        selector = NetworkSelector(**configuration)
        networks.append(KafkaNetClient(selector, _Connections(selector, **configuration)))
        return networks[-1]

    with translating_faults(settings):
        try:
            return kind(**settings.kafka_client_options() | options, kafka_client=network), networks[0].cluster
        except BaseException:
            for each in networks:  # a constructor that fails leaves its thread and sockets behind
                each.close()
            raise


class _Connections(KafkaConnectionManager):
    """Gives up at the first refusal. Left to itself, the client tries a wrong password until it times out."""

    _refusal: Exception | None = None
    _hang_ups = 0

    def get_connection(self, node_id: object, **options: Any) -> Any:
        if self._refusal:
            raise self._refusal
        connection = super().get_connection(node_id, **options)
        if not self.bootstrapped:
            connection.init_future.add_errback(self._note)
        return connection

    def _note(self, error: Exception) -> None:
        if is_refusal(error):
            self._refusal = error
        # A broker hangs up after its refusal, and the client drops an answer that it reads along with the hang-up.
        elif self.config["sasl_mechanism"] and self.broker_version and "disconnected" in str(error):
            self._hang_ups += 1
            if self._hang_ups > 1:
                self._refusal = SaslAuthenticationFailedError()
