"""The metrics of drift, quality and rebuilds.

They describe the whole installation, so only the replica that runs the monitor gives them values. Their sums over
replicas are therefore right.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

MOST_SECTORS = 250
"""Shares are exported for this many sectors, the largest and those in drift events first."""

Readings = Mapping[str, Mapping[tuple[str, ...], float]]
"""By a definition's name, and then by the values of its labels."""


class Definition(NamedTuple):
    name: str
    description: str
    labels: tuple[str, ...] = ()
    is_counter: bool = False


DEFINITIONS = (
    Definition("monitor_leader", "1 on the replica that runs the drift monitor, and 0 on the others."),
    Definition("monitor_stories", "Distinct stories that the monitor has read.", is_counter=True),
    Definition("sector_share", "Each sector's share of the latest 1,000 stories.", ("sector",)),
    Definition("sector_reference_share", "The share that each sector is compared with.", ("sector",)),
    Definition("sector_drifting", "1 for a sector in an open drift event, and otherwise 0.", ("sector",)),
    Definition("no_sector_share", "The share of stories with no sector: recent or reference.", ("window",)),
    Definition(
        "unsure_share", "The share of stories with a score from 0.25 to 0.75: recent or reference.", ("window",)
    ),
    Definition("drift_open_events", "Open drift events: sector, mix, no_sector, confidence or words.", ("kind",)),
    Definition("drift_lasting_events", "Open drift events that have lasted too long to be a burst."),
    Definition("drift_events", "Drift events raised.", ("kind",), is_counter=True),
    Definition("labels_needed", "1 while a rebuild was skipped, or drift lasts, for want of new labels."),
    Definition("new_labels", "True labels that no model has been trained on."),
    Definition("held_labels", "Labels that wait for a doubtful sector name to be confirmed."),
    Definition(
        "f1",
        "Micro-F1 as expected from scores, or measured on all feedback or on review's random share. "
        "`bound` is estimate, or low or high for its 95% interval.",
        ("basis", "bound"),
    ),
    Definition("f1_articles", "The articles behind each F1: expected, feedback or random.", ("basis",)),
    Definition("model_trained_timestamp_seconds", "When the serving model was trained."),
    Definition("model_held", "1 while a pin or a rollback stops automatic promotions."),
    Definition("model_pool_articles", "Articles in the serving model's balanced pool."),
    Definition("model_rare_sectors", "Sectors that the serving model treats as rare."),
    Definition("rebuilds", "Finished rebuilds: promoted, refused, held, skipped or failed.", ("outcome",), True),
    Definition("rebuild_running", "1 while a rebuild runs or waits to."),
)


class LearningMetrics(Collector):
    """Register it with a replica's registry, and replace `readings` as a whole."""

    def __init__(self) -> None:
        self.readings: Readings = {}

    def collect(self) -> Iterator[Metric]:
        readings: Readings = {"monitor_leader": {(): 0.0}, **self.readings}
        for name, description, labels, is_counter in DEFINITIONS:
            kind = CounterMetricFamily if is_counter else GaugeMetricFamily
            family = kind(f"sectorwire_{name}", description, labels=labels)
            for values, reading in readings.get(name, {}).items():
                family.add_metric(values, reading)
            yield family
