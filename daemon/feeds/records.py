"""What goes into reading a file, and what comes out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from daemon.feeds.article import Article
from daemon.feeds.errors import Cause, DecodeError


@dataclass(frozen=True, slots=True)
class FileOptions:
    """The flags of a command that reads files. Column names, dates and label separators are in `FeedSettings`."""

    encoding: str = "utf-8"
    """Of JSON, CSV and TSV. XML declares its own."""
    row_per_label: bool = False
    """Records with the same id are one article, with the labels of them all."""
    blank_is_no_sector: bool = False
    """An empty cell in a table's labels column means "in no sector" rather than "not labelled"."""
    split: Literal["train", "test"] | None = None
    """Which part of Reuters-21578's ModApte split to read. None reads both."""


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A part of a file that is no article. Reading goes on after it."""

    file: str
    line: int
    """Where the record starts, from 1."""
    raw: bytes
    cause: Cause
    detail: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.detail}"


Records = Iterator[Article | BadRecord]


def attempt(
    decode: Callable[[bytes], list[Article]], raw: bytes, file: str, line: int
) -> list[Article] | list[BadRecord]:
    try:
        return decode(raw)
    except DecodeError as error:
        return [BadRecord(file, line, raw, error.cause, error.detail)]
