"""Connects kafka-python's clients by the settings, or says in one sentence why it cannot."""

import socket
import ssl
from collections.abc import Callable
from typing import Any, TypeVar

from kafka import KafkaConsumer, KafkaProducer
from kafka.cluster import ClusterMetadata, collect_hosts
from kafka.errors import KafkaTimeoutError
from kafka.net.compat import KafkaNetClient

from daemon.errors import KafkaRefusalError
from daemon.feeds.article import MAX_MESSAGE_BYTES
from daemon.feeds.kafka_errors import translating_faults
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
    options = settings.kafka_client_options() | options
    networks: list[KafkaNetClient] = []

    def network(**configuration: Any) -> KafkaNetClient:
        networks.append(KafkaNetClient(**configuration))
        return networks[-1]

    with translating_faults(settings):
        try:
            return kind(**options, kafka_client=network), networks[0].cluster
        except BaseException as error:
            for each in networks:  # a constructor that fails leaves its thread and sockets behind
                each.close()
            if isinstance(error, KafkaTimeoutError) and "ssl_context" in options:
                _check_handshake(options["bootstrap_servers"], options["ssl_context"])
            raise


def _check_handshake(servers: list[str], context: ssl.SSLContext) -> None:
    """The client reports a certificate that it does not trust as a mere timeout."""
    host, port, _ = collect_hosts(servers)[0]
    try:
        with socket.create_connection((host, port), 2) as plain, context.wrap_socket(plain, server_hostname=host):
            pass
    except ssl.SSLCertVerificationError as error:
        raise KafkaRefusalError(
            f"The certificate of Kafka at {host}:{port} is not trusted ({error.verify_message.rstrip('.')}): "
            "check kafka_ssl_ca_file and the broker's name."
        ) from None
    except OSError:
        pass  # the timeout says all that is known
