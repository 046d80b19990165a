"""What a source hands to the service loop."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from daemon.feeds.article import Article
from daemon.store.positions import Advance
from daemon.store.rejects import Reject

_COUNTER_BITS = 20
_LAST_MILLISECOND = (1 << 44) - 1


@dataclass(slots=True)
class Batch:
    articles: list[Article] = field(default_factory=list)
    arrivals: list[int] = field(default_factory=list)
    """Each article's `arrival`."""
    rejects: list[Reject] = field(default_factory=list)
    advances: list[Advance] = field(default_factory=list)
    messages: int = 0
    """All that were read, with those that held no article."""
    sent_at: float = 0
    """When the oldest was sent, in Unix time."""


def arrival(milliseconds: int, counter: int) -> int:
    """Orders revisions that have no version or time to tell them apart. A redelivered message keeps its value."""
    if not 0 <= milliseconds <= _LAST_MILLISECOND:
        milliseconds = 0
    return milliseconds << _COUNTER_BITS | counter & (1 << _COUNTER_BITS) - 1


def texts(articles: Sequence[Article]) -> tuple[list[str], list[str]]:
    """The titles and the bodies, as the classifiers take them."""
    return [article.title for article in articles], [article.body for article in articles]


class Source(Protocol):
    def poll(self) -> Batch | None:
        """What has come, within a fraction of a second: perhaps nothing. None at the end of the input."""

    def acknowledge(self, batch: Batch) -> None:
        """Told once the batch is safe in the database."""

    def rewind(self) -> None:
        """After a fault: all that is not safe in the database is to come again."""

    def close(self) -> None: ...
