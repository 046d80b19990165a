"""The metrics of a replica's service loop."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
DELAY_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300, 1800, 3600, 21600, 86400)


class Metrics:
    """Counters and histograms cover this replica alone, so their sums over replicas are right."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.messages = self.counter("messages", "Messages or file records handled, good or bad.")
        self.articles = self.counter("articles", "Articles handled: new, revised or unchanged.", "outcome")
        self.rejects = self.counter("rejects", "Messages stored as rejects.", "cause")
        self.stage_seconds = self.histogram(
            "stage_seconds", "Time that a batch spends in each stage: decode, label, store and acknowledge.", "stage"
        )
        self.delay_seconds = self.histogram(
            "end_to_end_seconds",
            "Time from the Kafka timestamp of a batch's oldest message to the commit of the batch.",
            buckets=DELAY_SECONDS,
        )
        self.last_message = self.gauge(
            "last_message_timestamp_seconds", "When a message was last handled, or else when the replica started."
        )
        self.last_message.set_to_current_time()
        self.last_step = self.gauge("last_step_timestamp_seconds", "When the loop last completed a turn.")
        self.model_version = self.gauge("model_version", "The version of the model in use, or 0.")
        self.model_load_failures = self.counter("model_load_failures", "Promoted models that could not be loaded.")
        self.lag = self.gauge("kafka_lag_messages", "Messages left in each assigned partition.", "topic", "partition")
        self.commit_failures = self.counter("kafka_commit_failures", "Offset commits that failed. Nothing is lost.")
        self.expired = self.counter("kafka_expired_messages", "Messages that Kafka deleted before they were read.")
        self.null_values = self.counter("kafka_null_messages", "Messages with no value, which were passed over.")
        self.up = self.gauge("dependency_up", "0 while the database or Kafka is waited for, else 1.", "dependency")
        self.outages = self.counter("outages", "Times that the database or Kafka became unusable.", "dependency")
        self.relayed = self.counter("relayed_messages", "Messages sent on: labels or dead_letters.", "output")

    def counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"sectorwire_{name}", description, labels, registry=self.registry)

    def gauge(self, name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"sectorwire_{name}", description, labels, registry=self.registry)

    def histogram(self, name: str, description: str, *labels: str, buckets: Sequence[float] = SECONDS) -> Histogram:
        return Histogram(f"sectorwire_{name}", description, labels, buckets=buckets, registry=self.registry)
