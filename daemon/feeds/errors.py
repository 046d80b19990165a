"""Faults of input. Trying the same bytes again with the same settings never helps."""

from typing import Literal, get_args

Cause = Literal[
    "encoding", "syntax", "unsupported_format", "not_an_article", "invalid_field", "too_large", "too_deep", "unsafe_xml"
]
CAUSES: tuple[Cause, ...] = get_args(Cause)
PURGED = "purged"
"""The status of an article, or the cause of a reject, whose text was erased. The row stays, to stop a redelivery."""


class DecodeError(Exception):
    """One message or record is no article. `cause` is fit for a metric label, and `detail` for a database."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class FileError(Exception):
    """A file, or the rest of it, cannot be read. The message is one sentence that names the file."""


def quoted(value: object) -> str:
    """A value for a message: short, and with NUL and lone surrogates escaped."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:59] + "…"


def too_large(subject: str, limit: int, unit: str) -> DecodeError:
    return DecodeError("too_large", f"{subject} is over the limit of {limit:,} {unit}")
