"""Faults that a user can mend. Each message is one sentence with its remedy."""


class ClassifierError(Exception):
    """Base of the faults below."""


class TrainingError(ClassifierError):
    """The archive cannot give a model."""


class PipelineError(ClassifierError):
    """The spaCy pipeline is missing or cannot find entities."""


class ModelFormatError(ClassifierError):
    """The bytes are not a model that this release can read."""
