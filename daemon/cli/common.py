"""What commands share: their options, and the way to the settings and the database."""

import getpass
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from daemon.errors import InputError

if TYPE_CHECKING:
    from daemon.settings import Settings
    from daemon.store.database import Database

ArticleFile = Annotated[str, Argument(metavar="FILE", help="A file or folder of articles, or - for standard input.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, Option("--dry-run", help="Report what would happen, and change nothing.")]
Encoding = Annotated[str, Option(help="The text encoding, such as utf-16 or cp1252.")]
FieldMap = Annotated[
    list[str] | None,
    Option("--map", metavar="FIELD=NAME", help="The column or JSON path of an article's field. May be repeated."),
]
LabelSeparator = Annotated[str | None, Option(help="What separates the labels in one cell. By default ; or |.")]
RowPerLabel = Annotated[bool, Option("--row-per-label", help="Records with one id are one article with many labels.")]
BlankIsNoSector = Annotated[
    bool, Option("--blank-is-no-sector", help="An empty labels cell means 'in no sector', not 'not labelled'.")
]
SkipBad = Annotated[bool, Option("--skip-bad", help="Go on without the records that cannot be read.")]
Split = Annotated[
    Literal["train", "test"] | None, Option(help="For Reuters-21578 as published: that part of the ModApte split.")
]
ModelVersion = Annotated[
    int | None, Option("--model", min=1, max=2**31 - 1, help="A stored model's version. By default the serving one.")
]
RecallBias = Annotated[float | None, Option(help="Above 0 for more labels, below 0 for surer ones.")]


@contextmanager
def opened(**flags: Any) -> Iterator[tuple["Settings", "Database"]]:
    from daemon.settings import load_settings
    from daemon.store.schema import open_database

    settings = load_settings(**flags)
    with closing(open_database(settings.resolved_database_url())) as database:
        yield settings, database


def actor() -> str:
    """Who runs the command, for the audit log."""
    try:
        return f"cli:{getpass.getuser()}"
    except (KeyError, OSError):  # a container's user often has no name
        return f"cli:{os.getuid()}"


def since_time(text: str) -> datetime:
    """The value of a `--since` flag. A time with no zone is in UTC."""
    try:
        if age := re.fullmatch(r"([0-9]{1,5})([hd])", text):
            return datetime.now(UTC) - timedelta(hours=int(age[1]) * (24 if age[2] == "d" else 1))
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"--since needs a time such as 2026-01-31, or an age such as 7d, not {text!r}.") from None
