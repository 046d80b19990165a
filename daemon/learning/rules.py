"""The monitor's rules and the rebuild policy, from the settings. The daemon and the backtest share them."""

from daemon.settings.learning import LearningSettings
from monitoring.drift import Rules
from monitoring.policy import Policy
from monitoring.statistics import Size

HOUR = 3600
ADAPTING_LABELS = 10
"""A model has learnt a shift when it was trained on this many labels from after its onset."""


def drift_rules(settings: LearningSettings) -> Rules:
    size = Size(settings.drift_min_change, settings.drift_min_ratio)
    return Rules(settings.drift_reference_stories, size, settings.drift_persistence_days)


def rebuild_policy(settings: LearningSettings) -> Policy:
    return Policy(
        cooldown=settings.rebuild_cooldown_hours * HOUR,
        repeat=settings.rebuild_repeat_hours * HOUR,
        schedule=settings.rebuild_every_hours and settings.rebuild_every_hours * HOUR,
        labels=settings.rebuild_after_labels,
        urgent_labels=settings.rebuild_after_urgent_labels,
    )
