"""TLS and SASL against the real broker."""

import threading
from pathlib import Path

import pytest

from daemon.errors import SettingsError
from tests.daemon.service.support import consume, ids, story
from tests.daemon.support import Site
from tests.services.secure_kafka import USER, SecureKafka, self_signed


@pytest.fixture
def secure(on_kafka: Site, kafka: SecureKafka) -> Site:
    on_kafka.write("one.jsonl", story("a").decode())
    on_kafka.configure(
        kafka_bootstrap_servers=kafka.addresses["SASL_SSL"],
        kafka_ssl_ca_file=kafka.certificate,
        kafka_sasl_username=USER,
        kafka_sasl_password_file=on_kafka.write("password", f"{kafka.password}\r\n"),
    )
    return on_kafka


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"])
def test_user_publishes_and_consumes_over_tls(secure: Site, mechanism: str) -> None:
    secure.configure(kafka_sasl_mechanism=mechanism)
    secure.run("publish", "one.jsonl")
    consume(secure, 1)
    assert ids(secure) == {"a"}


def test_client_certificate_is_enough(on_kafka: Site, kafka: SecureKafka) -> None:
    on_kafka.configure(kafka_bootstrap_servers=kafka.addresses["SSL"], kafka_ssl_ca_file=kafka.certificate)
    on_kafka.configure(kafka_ssl_cert_file=kafka.certificate, kafka_ssl_key_file=kafka.key)
    assert "Published 1 article" in on_kafka.run("publish", on_kafka.write("one.jsonl", story("a").decode())).out


def test_wrong_password_gets_one_message_without_it(secure: Site) -> None:
    secure.write("password", "hush-wrong")
    threads = threading.active_count()
    assert "refused the sign-in" in secure.refusal("publish", "one.jsonl")
    assert threading.active_count() <= threads
    with secure.daemon() as daemon:
        assert daemon.process.wait() == 1
    complaints = [line for line in daemon.log.read_text().splitlines() if '"level": "info"' not in line]
    assert len(complaints) == 1
    assert "kafka_sasl_password" in complaints[0]
    assert "hush-wrong" not in daemon.log.read_text()


def test_no_secret_reaches_debug_logs_or_metrics(secure: Site, kafka: SecureKafka) -> None:
    secure.configure(log_level="debug")
    secure.run("publish", "one.jsonl")
    with secure.daemon() as daemon:
        daemon.until(secure.count)
        assert kafka.password not in daemon.log.read_text() + daemon.get("/metrics")[1] + repr(secure.settings())


def test_stranger_s_certificate_is_refused_by_name(secure: Site, tmp_path: Path) -> None:
    secure.configure(kafka_ssl_ca_file=self_signed(tmp_path, "other")[0])
    assert "is not trusted" in secure.refusal("publish", "one.jsonl")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kafka_sasl_username": "ann"}, "needs kafka_sasl_username, and kafka_sasl_password"),
        ({"kafka_sasl_password": "hush", "kafka_sasl_password_file": "file"}, "keep one"),
        ({"kafka_sasl_password_file": "hush"}, "No such file"),
        ({"kafka_ssl_ca_file": "missing"}, "check kafka_ssl_ca_file"),
        ({"kafka_output_topic": "news"}, "must differ"),
    ],
)
def test_mistaken_settings_are_named(site: Site, settings: dict, words: str) -> None:
    site.configure(**settings)
    with pytest.raises(SettingsError, match=words) as refusal:
        site.settings().kafka_client_options()
    assert "hush" not in str(refusal.value)


def test_database_url_comes_from_a_file_and_no_part_of_its_password_is_shown(site: Site) -> None:
    site.configure(database_url="", database_url_file=site.write("url", f"{site.database_url}\n"))
    site.run("status")
    assert site.count() == 0
    site.write("url", "postgresql://ann:top@hush@127.0.0.1/news")
    assert "%40" in (message := site.refusal("status"))
    assert "hush" not in message
