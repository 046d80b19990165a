"""The one shape that every format is decoded into, and the limits on it."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

MAX_MESSAGE_BYTES = 16 * 1024 * 1024
MAX_TEXT_CHARACTERS = 1_000_000
MAX_MARKUP_CHARACTERS = 5_000_000
MAX_NAME_CHARACTERS = 512
"""Of an id or a source. At four bytes each they still fit in a PostgreSQL index entry."""
MAX_LABELS = 1000

Status = Literal["usable", "withheld", "canceled"]


class Article(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """One revision of a story. A decoded one has plain text with no NUL or lone surrogate, and times in UTC."""

    id: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_CHARACTERS)]
    title: str
    body: str
    published_at: datetime | None = None
    """None where the feed gave no time, or one that cannot be true."""
    source: str | None = None
    labels: tuple[str, ...] | None = None
    """None means not labelled. Empty means labelled, and in no sector."""
    version: Annotated[int, msgspec.Meta(ge=0, lt=10**18)] | None = None
    updated_at: datetime | None = None
    status: Status = "usable"
    """A kill may be the id and this alone, with no text, version or time."""
    embargoed_until: datetime | None = None
