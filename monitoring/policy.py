"""When to rebuild. Times are seconds on a clock that the caller chooses."""

from dataclasses import dataclass
from math import inf

DRIFT, LABELS, REVOKED, SCHEDULE = "drift", "labels", "revoked", "schedule"
SETTLE_SECONDS, LONGEST_WAIT_SECONDS = 3, 60
"""Labels come in runs, so a rebuild waits for a pause in them, though not for ever."""
RETRY_SECONDS = 900


@dataclass(frozen=True, slots=True)
class Situation:
    catching_up: bool = False
    drifting: bool = False
    """Some drift event is open."""
    lasting_since: float | None = None
    """The latest time at which a shift that still holds was found to last."""
    new_labels: int = 0
    new_sector_labels: int = 0
    """The most of those that name one sector which the serving model lacks."""
    first_new_label: float = -inf
    last_new_label: float = -inf
    last_revocation: float = -inf
    last_rebuild: float = -inf
    """When the last one began, whatever came of it."""
    last_completed: float = -inf
    """When the last one that did not fail began."""
    last_was_skipped: bool = False
    last_automatic_training: float = -inf


@dataclass(frozen=True, slots=True)
class Policy:
    cooldown: float
    repeat: float
    schedule: float | None
    labels: int
    urgent_labels: int

    def decide(self, now: float, situation: Situation) -> str | None:
        """The cause for which to rebuild now, if there is one."""
        s = situation
        if s.catching_up:
            return None
        may_retry = now - s.last_rebuild >= RETRY_SECONDS

        def is_unanswered(time: float) -> bool:
            return time > s.last_rebuild or (time > s.last_completed and may_retry)

        if is_unanswered(s.last_revocation):  # the serving model may have learnt bad labels, which cannot wait
            return REVOKED
        if now - s.last_automatic_training < self.cooldown:
            return None
        if self._has_enough_labels(s):
            settled = now - s.last_new_label >= SETTLE_SECONDS or now - s.first_new_label >= LONGEST_WAIT_SECONDS
            was_skipped = s.last_was_skipped and s.last_new_label < s.last_rebuild
            was_fruitless = was_skipped or s.last_completed < s.last_rebuild
            if settled and (may_retry or not was_fruitless):
                return LABELS
        if s.lasting_since is not None and (is_unanswered(s.lasting_since) or now - s.last_rebuild >= self.repeat):
            return DRIFT
        if self.schedule is not None and now - s.last_rebuild >= self.schedule:
            return SCHEDULE
        return None

    def _has_enough_labels(self, s: Situation) -> bool:
        urgent = s.new_labels if s.drifting else s.new_sector_labels
        return s.new_labels >= self.labels or urgent >= self.urgent_labels
