from pydantic import BaseModel


class LearningSettings(BaseModel):
    """Drift, rebuilds, feedback and review."""
