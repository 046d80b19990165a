from pydantic import BaseModel, Field

from daemon.settings.kafka import TOPIC


class LearningSettings(BaseModel):
    """Drift, rebuilds, feedback and review."""

    drift_reference_stories: int = Field(
        default=10_000,
        ge=2000,
        le=200_000,
        description="How many of the latest stories the monitor remembers. Choose a week of news or more.",
    )
    drift_min_change: float = Field(
        default=0.02, gt=0, lt=1, description="The least change in a share that counts as drift: 0.02 is 2 points."
    )
    drift_min_ratio: float = Field(
        default=2, gt=1, le=100, description="The least factor by which a share's odds must rise or fall."
    )
    drift_persistence_days: int = Field(
        default=2, ge=0, le=60, description="News days in a row that a shift must last before it starts a rebuild."
    )
    rebuild_automatically: bool = Field(default=True, description="With false, only people start rebuilds.")
    rebuild_cooldown_hours: float = Field(
        default=6, ge=0, le=100_000, description="The least time between two automatic rebuilds that train."
    )
    rebuild_repeat_hours: float = Field(
        default=168, gt=0, le=100_000, description="While drift lasts, a rebuild is asked for again after this long."
    )
    rebuild_every_hours: float | None = Field(
        default=None, gt=0, le=100_000, description="A schedule: rebuild when the last rebuild is this old."
    )
    rebuild_after_labels: int = Field(default=200, ge=1, description="This many new labels start a rebuild.")
    rebuild_after_urgent_labels: int = Field(
        default=20,
        ge=1,
        description="This many are enough for a sector that the model lacks, or while any drift event is open.",
    )
    models_kept: int | None = Field(
        default=None,
        ge=1,
        description="After a rebuild, delete all but this many of the newest models, the serving one and the five that "
        "served before it. By default all are kept.",
    )
    kafka_feedback_topic: str | None = Field(
        default=None,
        pattern=TOPIC,
        description='A topic of true labels, each `{"id": ..., "labels": [...]}`. By default none is read.',
    )
    review_daily_budget: int = Field(
        default=100, ge=0, le=10_000, description="The most articles that are picked for review in 24 hours."
    )
    review_random_share: float = Field(
        default=0.1, ge=0, le=1, description="The share of them that is drawn at random, for unbiased scores."
    )
