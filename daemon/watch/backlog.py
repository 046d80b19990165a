"""Whether the daemon is catching up. While it is, the stream's present is not yet known, and no rebuild starts."""

import time
from collections.abc import Callable

from prometheus_client.metrics import MetricWrapperBase

from monitoring.metrics import Metrics

LAG = 1000
"""Messages left in this replica's partitions."""
KAFKA_RATE, FILE_RATE = 2000, 200
"""Stories a second. Faster than this they are not live news, though another replica, or a file, shows no lag."""
CALM_SECONDS = 3
JOINING_SECONDS = 30
"""Until a replica has partitions its lag is unknown, but it may never get any."""


class Backlog:
    def __init__(self, metrics: Metrics, on_kafka: bool, clock: Callable[[], float] = time.monotonic) -> None:
        self._metrics, self._on_kafka, self._clock = metrics, on_kafka, clock
        self._started = self._looked = self._last_behind = clock()
        self._messages = 0.0

    def look(self, stories: int) -> bool:
        """Given the stories that the monitor has read since the last call."""
        now, lags, messages = self._clock(), _values(self._metrics.lag), _values(self._metrics.messages)[0]
        rate = max(stories, messages - self._messages) / max(now - self._looked, 1)
        is_joining = self._on_kafka and not lags and now - self._started < JOINING_SECONDS
        if is_joining or sum(lags) > LAG or rate > (KAFKA_RATE if self._on_kafka else FILE_RATE):
            self._last_behind = now
        self._looked, self._messages = now, messages
        return now - self._last_behind < CALM_SECONDS


def _values(metric: MetricWrapperBase) -> list[float]:
    return [sample.value for family in metric.collect() for sample in family.samples]
