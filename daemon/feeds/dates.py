"""Reads times as feeds and spreadsheets write them, and judges whether they can be true."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial

from dateutil import parser

from daemon.feeds.errors import DecodeError, quoted

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EARLIEST = datetime(1900, 1, 2, tzinfo=UTC)
LATEST = datetime(9000, 1, 1, tzinfo=UTC)
"""Far enough from year 9999 that a database can show it in any time zone."""
LEEWAY = timedelta(days=7)

_LONGEST = 64
# Twelve digits that start like a year may be 202403041000 rather than milliseconds.
_UNIX_TIME = re.compile(r"(?:0|-?\d{9,11}|(?!19|20)\d{12}|\d{13}|\d{16}|\d{19})(?:\.\d+)?")
_RFC_822 = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT|UTC?)")
_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "JST": 9}
_now = partial(datetime.now, UTC)


class Calendar:
    """Knows the feed's date format and today's date."""

    def __init__(self, pattern: str | None, clock: Callable[[], datetime] = _now) -> None:
        self._pattern = pattern
        self._clock = clock
        self.horizon = clock() + LEEWAY
        """No later than a week from now. It is moved on only when a time passes it, which spares the clock."""

    def past(self, field: str, value: object) -> datetime | None:
        """The time of something that has happened, or None if it cannot be true."""
        moment = self.any(field, value)
        if moment is None or moment == EPOCH or moment <= EARLIEST:  # what programs write for "no date"
            return None
        if moment > self.horizon:
            self.horizon = self._clock() + LEEWAY
        return moment if moment <= self.horizon else None

    def any(self, field: str, value: object) -> datetime | None:
        """The time in UTC, held between `EARLIEST` and `LATEST`. One with no zone is taken to be in UTC."""
        if value is None:
            return None
        try:
            moment = self._parsed(value)
        except (ValueError, ArithmeticError, re.error):
            raise DecodeError(
                "invalid_field",
                f"{field} is {quoted(value)}, which is no date or could be read two ways; "
                "write it as 2024-01-31T09:30:00Z, or set date_format to a pattern such as %d/%m/%Y",
            ) from None
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC)
        return min(max(moment, EARLIEST), LATEST).astimezone(UTC)

    def _parsed(self, value: object) -> datetime:
        if isinstance(value, datetime):
            return value
        if not isinstance(value, str | int | float) or len(text := str(value).strip()) > _LONGEST:
            raise ValueError
        if self._pattern:
            with suppress(ValueError):
                return datetime.strptime(text, self._pattern)
        if _UNIX_TIME.fullmatch(text):
            seconds = float(text)
            while seconds >= 1e11:  # milliseconds, microseconds or nanoseconds
                seconds /= 1000
            return EPOCH + timedelta(seconds=seconds)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if text.startswith("0000-"):  # as MySQL writes "no date"
            return EARLIEST
        if self._pattern:
            raise ValueError
        return parsedate_to_datetime(text) if _RFC_822.fullmatch(text) else _unambiguous(text)


def _unambiguous(text: str) -> datetime:
    """Reads the text as an American and as a European would, filling gaps differently. They must agree."""
    year_first, day_first = text[:4].isdigit(), bool(_DAY_FIRST.match(text))
    first = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first, tzinfos=_zone_offset)
    second = parser.parse(text, default=datetime(2004, 3, 3), dayfirst=not year_first, tzinfos=_zone_offset)
    is_number = not day_first and text.replace(".", "").isdigit()  # perhaps a spreadsheet's count of days
    if first != second or is_number:
        raise ValueError
    first.utcoffset()  # raises for an offset of a day or more
    return first


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
