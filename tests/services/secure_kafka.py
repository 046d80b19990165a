"""A broker that also listens with TLS, for a user with a password and for a client with a certificate."""

import secrets
import shutil
import subprocess
from pathlib import Path

from tests.services.kafka import Kafka
from tests.services.process import HOST, MissingToolError

USER = "ann"


def self_signed(folder: Path, name: str) -> tuple[Path, Path]:
    """A new certificate for the loopback address, and its key."""
    if not shutil.which("openssl"):
        raise MissingToolError("OpenSSL (openssl) is needed to make the broker's certificate")
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    kind = ["-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{HOST}"]
    subprocess.run(
        ["openssl", "req", *kind, *names, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return certificate, key


class SecureKafka(Kafka):
    """`addresses["SASL_SSL"]` takes `USER` and `password`; `addresses["SSL"]` takes `certificate` and `key`."""

    def __init__(self, folder: Path) -> None:
        self.password = secrets.token_hex(12)
        self.certificate, self.key = self_signed(folder, "broker")
        (folder / "keystore.pem").write_bytes(self.key.read_bytes() + self.certificate.read_bytes())
        scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        plain = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USER}="{self.password}";'
        properties = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "keystore.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.certificate,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": plain,
            "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram,
        }
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={self.password}]" for bits in (256, 512)]
        super().__init__(folder, properties, ["SASL_SSL", "SSL"], users)
