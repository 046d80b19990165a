"""The metrics of a replica's service loop."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    """Counters and histograms cover this replica alone, so their sums over replicas are right."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.messages = self.counter("messages", "Messages or file records handled, good or bad.")
        self.articles = self.counter("articles", "Articles handled: new, revised or unchanged.", "outcome")
        self.rejects = self.counter("rejects", "Messages stored as rejects.", "cause")
        self.stage_seconds = Histogram(
            "sectorwire_stage_seconds",
            "Time that a batch spends in each stage: label, store and acknowledge.",
            ["stage"],
            buckets=SECONDS,
            registry=self.registry,
        )
        self.last_step = self.gauge("last_step_timestamp_seconds", "When the loop last completed a turn.")
        self.model_version = self.gauge("model_version", "The version of the model in use, or 0.")
        self.model_load_failures = self.counter("model_load_failures", "Promoted models that could not be loaded.")
        self.lag = self.gauge("kafka_lag_messages", "Messages left in each assigned partition.", "topic", "partition")
        self.commit_failures = self.counter("kafka_commit_failures", "Offset commits that failed. Nothing is lost.")
        self.expired = self.counter("kafka_expired_messages", "Messages that Kafka deleted before they were read.")

    def counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"sectorwire_{name}", description, labels, registry=self.registry)

    def gauge(self, name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"sectorwire_{name}", description, labels, registry=self.registry)
