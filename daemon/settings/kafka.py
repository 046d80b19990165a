from typing import Any

from pydantic import BaseModel, Field


class KafkaSettings(BaseModel):
    kafka_bootstrap_servers: str = Field(
        default="localhost:9092",
        pattern=r"^\s*[^\s,/@]+\s*(,\s*[^\s,/@]+\s*)*$",
        description="Brokers as `HOST:PORT`, separated by commas.",
    )
    kafka_topic: str = Field(default="news", pattern=r"^[A-Za-z0-9._-]{1,249}$", description="The topic of articles.")
    kafka_group_id: str | None = Field(
        default=None, description="The consumer group. By default it is named after the database's own identity."
    )
    kafka_session_timeout: float = Field(
        default=10, ge=1, le=240, description="Seconds of silence after which a replica's partitions go to the others."
    )
    kafka_connect_timeout: float = Field(default=15, gt=0, description="Seconds to wait for a broker at the start.")

    def kafka_client_options(self) -> dict[str, Any]:
        """What consumers and producers have in common."""
        return {
            "bootstrap_servers": [server.strip() for server in self.kafka_bootstrap_servers.split(",")],
            "bootstrap_timeout_ms": int(self.kafka_connect_timeout * 1000),
            "client_id": "sectorwire",
            "metrics_enabled": False,
        }
