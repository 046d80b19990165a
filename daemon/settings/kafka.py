import re
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field, SecretStr, ValidationInfo, field_validator

from daemon.errors import SettingsError
from daemon.settings.secrets import secret

if TYPE_CHECKING:
    from ssl import SSLContext

TOPIC = r"^[A-Za-z0-9._-]{1,249}$"
_BROKER = r"\s*([\w.-]+|\[[\w:.%]+\])(:[0-9]{1,5})?\s*"


class KafkaSettings(BaseModel):
    kafka_bootstrap_servers: str = Field(
        default="localhost:9092",
        description="Brokers as `HOST:PORT`, separated by commas.",
    )
    kafka_topic: str = Field(default="news", pattern=TOPIC, description="The topic of articles.")
    kafka_start: Literal["earliest", "latest"] | datetime = Field(
        default="earliest",
        description="Where this database first starts in the topic: `earliest`, `latest`, or a time such as "
        "`2026-01-31T09:00:00Z`. Later runs go on from where the last one stopped.",
    )
    kafka_output_topic: str | None = Field(
        default=None, pattern=TOPIC, description="A topic that gets each article's labels, and every later change."
    )
    kafka_dead_letter_topic: str | None = Field(
        default=None, pattern=TOPIC, description="A topic that gets a copy of each reject."
    )
    kafka_group_id: str | None = Field(
        default=None, description="The consumer group. By default it is named after the database's own identity."
    )
    kafka_session_timeout: float = Field(
        default=10, ge=1, le=240, description="Seconds of silence after which a replica's partitions go to the others."
    )
    kafka_connect_timeout: float = Field(
        default=10, gt=0, le=100, description="Seconds with no answer from any broker that count as an outage."
    )
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_SSL", "SASL_PLAINTEXT"] | None = Field(
        default=None,
        description="By default `SASL_SSL` where a user name is set, `SSL` where a certificate is, and else "
        "`PLAINTEXT`.",
    )
    kafka_sasl_mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = Field(
        default="SCRAM-SHA-512", description="How the user signs in."
    )
    kafka_sasl_username: str | None = Field(default=None, description="The SASL user.")
    kafka_sasl_password: SecretStr | None = Field(default=None, description="The SASL user's password.")
    kafka_sasl_password_file: Path | None = Field(default=None, description="A file that holds that password.")
    kafka_ssl_ca_file: Path | None = Field(
        default=None, description="The PEM certificates that brokers are checked against. By default, the system's."
    )
    kafka_ssl_cert_file: Path | None = Field(default=None, description="The client's PEM certificate, for mutual TLS.")
    kafka_ssl_key_file: Path | None = Field(default=None, description="Its key, unless the certificate's file has it.")
    kafka_ssl_key_password: SecretStr | None = Field(default=None, description="That key's password.")
    kafka_ssl_key_password_file: Path | None = Field(default=None, description="A file that holds that password.")

    @field_validator("kafka_bootstrap_servers")
    @classmethod
    def _check_brokers(cls, brokers: str) -> str:
        if not re.fullmatch(f"{_BROKER}(,{_BROKER})*", brokers):
            raise ValueError("give HOST:PORT, or several with commas between them, and no scheme such as PLAINTEXT://")
        return brokers

    @field_validator("kafka_start", mode="before")
    @classmethod
    def _read_start(cls, value: object) -> object:
        if value in ("earliest", "latest"):
            return value
        try:
            time = datetime.fromisoformat(str(value))
        except ValueError:
            raise ValueError("give earliest, latest, or a time such as 2026-01-31T09:00:00Z") from None
        return time.replace(tzinfo=time.tzinfo or UTC)

    @field_validator("kafka_output_topic", "kafka_dead_letter_topic")
    @classmethod
    def _refuse_circle(cls, topic: str | None, info: ValidationInfo) -> str | None:
        if topic and topic == info.data.get("kafka_topic"):
            raise ValueError("it must differ from kafka_topic, or the daemon would read what it writes")
        return topic

    def kafka_client_options(self) -> dict[str, Any]:
        """What consumers and producers have in common."""
        protocol = self._protocol()
        options = {
            "bootstrap_servers": [server.strip() for server in self.kafka_bootstrap_servers.split(",")],
            "bootstrap_timeout_ms": int(self.kafka_connect_timeout * 1000),
            "client_id": "sectorwire",
            "metrics_enabled": False,
            "reconnect_backoff_max_ms": 2000,
            "security_protocol": protocol,
        }
        if protocol.endswith("SSL"):
            options["ssl_context"] = self._ssl_context()
        if protocol.startswith("SASL"):
            password = secret(self, "kafka_sasl_password")
            if not (self.kafka_sasl_username and password):
                raise SettingsError(f"{protocol} needs kafka_sasl_username, and kafka_sasl_password or its file.")
            options["sasl_mechanism"] = self.kafka_sasl_mechanism
            options |= {"sasl_plain_username": self.kafka_sasl_username, "sasl_plain_password": password}
        return options

    def _protocol(self) -> str:
        """A password goes unencrypted only where the operator asks for that."""
        if self.kafka_security_protocol:
            return self.kafka_security_protocol
        if self.kafka_sasl_username or self.kafka_sasl_password or self.kafka_sasl_password_file:
            return "SASL_SSL"
        return "SSL" if self.kafka_ssl_ca_file or self.kafka_ssl_cert_file else "PLAINTEXT"

    def _ssl_context(self) -> "SSLContext":
        import ssl

        names = "kafka_ssl_ca_file"
        try:
            context = ssl.create_default_context(cafile=self.kafka_ssl_ca_file)
            names = "kafka_ssl_cert_file, kafka_ssl_key_file and kafka_ssl_key_password"
            if self.kafka_ssl_cert_file:
                password = secret(self, "kafka_ssl_key_password") or ""  # with None, OpenSSL would prompt
                context.load_cert_chain(self.kafka_ssl_cert_file, self.kafka_ssl_key_file, password)
        except OSError as error:
            reason = "Not the expected PEM data" if isinstance(error, ssl.SSLError) else error.strerror
            raise SettingsError(f"Cannot set up TLS ({reason}): check {names}.") from None
        return context
