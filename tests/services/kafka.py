"""Apache Kafka in KRaft mode, run from its Maven Central jars."""

import hashlib
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from kafka import KafkaAdminClient

from tests.services.process import HOST, MissingToolError, Server, free_port

_POM = Path(__file__).with_name("pom.xml")
_TOOLS = Path(__file__).parents[2] / ".tools"
_READY = b"Kafka Server started"


def jars() -> Path:
    """The folder of the broker's jars, which Maven fills on first use."""
    folder = _TOOLS / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:8]}"
    if not folder.exists():
        if not shutil.which("mvn"):
            raise MissingToolError("Maven (mvn) is needed to fetch Kafka")
        _TOOLS.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_TOOLS) as scratch:  # so that a broken download leaves no half a broker
            fetch = ["mvn", "-q", "-B", "-f", str(_POM), "dependency:copy-dependencies"]
            subprocess.run([*fetch, f"-DoutputDirectory={scratch}/jars"], check=True)
            Path(scratch, "jars").rename(folder)
    return folder


class Kafka(Server):
    """One broker. Topics are never created by accident: use `create_topic`.

    `listeners` adds a port for each security protocol named, such as "SASL_SSL"; `addresses` has them all.
    `format_arguments` go to the storage tool, as in ["--add-scram", "SCRAM-SHA-256=[name=ann,password=secret]"].
    """

    def __init__(
        self,
        folder: Path,
        properties: Mapping[str, object] | None = None,
        listeners: Sequence[str] = (),
        format_arguments: Sequence[str] = (),
        heap: str = "384m",
    ) -> None:
        if not shutil.which("java"):
            raise MissingToolError("Java 17 or later (java) is needed to run Kafka")
        super().__init__(folder)
        self.bootstrap_servers = f"{HOST}:{self.port}"
        self.addresses = {"PLAINTEXT": self.bootstrap_servers} | {name: f"{HOST}:{free_port()}" for name in listeners}
        self._java = ["java", f"-Xmx{heap}", "-XX:+UseSerialGC", "-cp", f"{jars()}/*"]
        self._starts = 0
        self._settings = folder / "server.properties"
        settings = self._properties() | dict(properties or {})
        self._settings.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        storage = ["kafka.tools.StorageTool", "format", "--standalone", f"--cluster-id={uuid.uuid4().hex[:21]}A"]
        self.prepare([*self._java, "-XX:TieredStopAtLevel=1", *storage, "-c", str(self._settings), *format_arguments])

    def _properties(self) -> dict[str, object]:
        controller = f"{HOST}:{free_port()}"
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": f"{listeners},CONTROLLER://{controller}",
            "listener.security.protocol.map": ",".join(["CONTROLLER:PLAINTEXT", *(f"{n}:{n}" for n in self.addresses)]),
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": controller,
            "log.dirs": self.folder / "data",
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "log.cleaner.dedupe.buffer.size": 1 << 21,
            # A killed broker cannot register again until its old session has run out.
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 5000,
        }

    def command(self) -> list[str]:
        self._starts = self.log.read_bytes().count(_READY)
        return [*self._java, "kafka.Kafka", str(self._settings)]

    def is_ready(self) -> bool:
        return self.log.read_bytes().count(_READY) > self._starts

    def create_topic(
        self, name: str | None = None, partitions: int = 1, configs: Mapping[str, str] | None = None
    ) -> str:
        """Gives the topic's name, which is a fresh one by default."""
        name = name or f"news-{uuid.uuid4().hex[:12]}"
        layout = {"num_partitions": partitions, "replication_factor": 1, "configs": dict(configs or {})}
        with closing(KafkaAdminClient(bootstrap_servers=self.bootstrap_servers)) as admin:
            admin.create_topics({name: layout}, wait_for_metadata=True)
        return name
