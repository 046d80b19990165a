"""The plain records that go into training and come out of a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Progress = Callable[[str, int, int], None]
"""Told a stage's name, the steps done and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled article of the archive. Empty `labels` means that it is in no sector."""

    id: str
    title: str
    body: str
    labels: tuple[str, ...]
    published_at: datetime | None = None
    batch: int = 0
    """Rises with the time of labelling. A sector first used in a later batch may be missing from `labels`."""
    natural: bool = True
    """False for an article that was picked for review, and so is no sample of the stream."""


@dataclass(frozen=True, slots=True)
class ListedCompany:
    """A company from the operator's own list."""

    name: str
    aliases: tuple[str, ...] = ()
    sectors: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Recipe:
    """The operator's choices for training."""

    every_article_has_sector: bool = False
    ner_pipeline: str | None = None
    """A spaCy package or folder, or "builtin". None takes `en_core_web_sm` where it is installed."""
    seed: int = 0
    threads: int | None = None
    """None uses every core. The model does not depend on it."""
    companies: tuple[ListedCompany, ...] = ()
    blocked_names: tuple[str, ...] = ()
    sector_names: Mapping[str, str] = field(default_factory=dict)
    """The taxonomy's readable name for each sector code that has one."""
    without: tuple[Literal["balance", "archive", "Rote", "DRO", "combiner"], ...] = ()
    """Parts to leave out, to measure what they add. Without "archive", the SVMs learn from the pool alone."""


@dataclass(frozen=True, slots=True)
class Predictions:
    """The best candidate sectors of each of n articles, most probable first."""

    sectors: tuple[str, ...]
    candidates: NDArray[np.int32]
    """(n, k) indices into `sectors`."""
    scores: NDArray[np.float32]
    """(n, k) calibrated probabilities. Any other sector's is taken as 0."""
    chosen: NDArray[np.bool_]
    """(n, k) whether the candidate passed its sector's threshold."""
    companies: list[list[str]]
    """Each article's companies, in order of first mention. Empty lists for out-of-fold predictions."""

    def __len__(self) -> int:
        return len(self.candidates)

    def labels(self) -> list[list[tuple[str, float]]]:
        """Each article's chosen sectors with their scores, rounded to four places."""
        names = [self.sectors[index] for index in self.candidates[self.chosen].tolist()]
        pairs = list(zip(names, self.scores[self.chosen].astype(np.float64).round(4).tolist(), strict=True))
        return [pairs[start:end] for start, end in pairwise([0, *np.cumsum(self.chosen.sum(axis=1)).tolist()])]
