from datetime import UTC, datetime, timedelta

import pytest

from daemon.feeds.dates import Calendar
from daemon.feeds.errors import DecodeError

NOW = datetime(2025, 6, 1, tzinfo=UTC)


def past(value: object, pattern: str | None = None) -> datetime | None:
    return Calendar(pattern, lambda: NOW).past("published_at", value)


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-04T10:00:00Z",
        "2024-03-04 10:00",
        "2024-03-04T05:00:00.000-05:00",
        "2024-03-04 10:00:00 UTC",
        "2024/03/04 10:00",
        "04.03.2024 10:00",
        "March 4, 2024 5:00 AM EST",
        "Mon, 04 Mar 2024 11:00:00 +0100",
        1709546400,
        "1709546400000",
        1709546400000000000,
    ],
)
def test_spellings_of_one_time_agree(value: object) -> None:
    moment = past(value)
    assert moment and moment.isoformat() == "2024-03-04T10:00:00+00:00"


@pytest.mark.parametrize(
    "value", ["0001-01-01T00:00:00+05:00", "2126-01-01", "9999-12-31T23:59:59-12:00", 0, -62135596800, "0000-00-00"]
)
def test_impossible_time_is_not_trusted(value: object) -> None:
    assert past(value) is None


@pytest.mark.parametrize(
    "value", ["03/04/2024", "45355", "45355.5", 202403041000, "2024", "March 4", "4 Mar 2024 10:00 IST", True, "x"]
)
def test_doubtful_time_is_never_guessed(value: object) -> None:
    with pytest.raises(DecodeError, match="date_format"):
        past(value)


def test_pattern_settles_the_order_of_day_and_month() -> None:
    assert past("03/04/2024", "%d/%m/%Y") == past("2024-04-03", "%d/%m/%Y") == datetime(2024, 4, 3, tzinfo=UTC)
    with pytest.raises(DecodeError):
        past("04/25/2024", "%d/%m/%Y")


def test_horizon_moves_with_the_clock() -> None:
    later = NOW + timedelta(days=365)
    calendar = Calendar(None, iter([NOW, NOW, later]).__next__)
    assert [calendar.past("published_at", later) for _ in range(2)] == [None, later]
