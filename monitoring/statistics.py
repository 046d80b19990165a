"""Tests of whether a share has changed. Each works on numbers or on arrays of them."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

# The core of `river.drift.ADWIN`. That package imports scipy.stats, at a cost of 64 MB and a second in a live daemon.
from river._river_rust.drift import AdaptiveWindowing

from monitoring.stories import Array


@dataclass(frozen=True, slots=True)
class Size:
    """How large a change must be to matter."""

    change: float
    ratio: float

    def reached(self, before: Any, after: Any) -> Any:
        low, high = np.minimum(before, after), np.maximum(before, after)
        return (high - low >= self.change) & (high * (1 - low) >= self.ratio * low * (1 - high))


def log_likelihood(hits: Any, total: Any, share: Any) -> Any:
    share = np.minimum(np.maximum(share, 1e-9), 1 - 1e-9)
    return hits * np.log(share) + (total - hits) * np.log1p(-share)


def g_statistic(hits: Any, total: Any, other_hits: Any, other_total: Any) -> Any:
    """Twice the log-likelihood ratio of two shares against one. With no change it is χ² with one degree of freedom."""
    apart = log_likelihood(hits, total, hits / total) + log_likelihood(
        other_hits, other_total, other_hits / other_total
    )
    hits, total = hits + other_hits, total + other_total
    return 2 * (apart - log_likelihood(hits, total, hits / total))


def joint_evidence(g: Array, counts: Array) -> Array:
    """The log Bayes factor, along the last axis, that many shares have changed at once.

    Each share is given one chance in four of having moved, by a log-ratio with unit variance; `counts` is then the
    precision of its measured log-ratio. A share's part is capped, so that sectors which come together, as wheat and
    grain do, cannot decide alone.
    """
    one = np.minimum(g / 2 * counts / (1 + counts) - np.log1p(counts) / 2, 6)
    return np.log(0.75 + 0.25 * np.exp(one)).sum(axis=-1)


def adaptive_onset(shown: Array) -> int | None:
    """Where a series of booleans last changed, if river's ADWIN finds that it did.

    It takes single stories: given means of batches it finds nothing. It is run afresh over the stored window each
    time, so it has no state of its own to save, or to rescore after a change of model.
    """
    onset = adwin_cut(shown)
    if onset is None or onset >= len(shown) - 1:
        return None
    # ADWIN drops only as much of the past as it must, so the likeliest point of change is at its cut or after.
    hits, splits = shown.cumsum(), np.arange(max(onset, 1), len(shown))
    return int(splits[g_statistic(hits[splits - 1], splits, hits[-1] - hits[splits - 1], len(shown) - splits).argmax()])


def adwin_cut(shown: Array) -> int | None:
    """Where ADWIN's window began at its last alarm. It starts afresh after each."""
    fresh = partial(AdaptiveWindowing, delta=0.002, clock=32, max_buckets=5, min_window_length=5, grace_period=10)
    detector, cut = fresh(), None
    for seen, value in enumerate(shown.astype(np.float64).tolist(), 1):
        if detector.update(value):
            detector, cut = fresh(), seen - int(detector.get_width())
    return cut
