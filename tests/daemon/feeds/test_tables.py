import csv
import io
from collections.abc import Callable
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.feeds.article import Article
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import FileError
from daemon.feeds.records import FileOptions
from daemon.feeds.settings import FeedSettings
from daemon.feeds.tables import TableReader, write_table
from tests.daemon.feeds.examples import CSV


@pytest.mark.parametrize(
    ("cell", "separator", "labels"),
    [
        ("", None, None),
        ("[]", None, ()),
        ("Oil, gas; Retail ;retail;", None, ("Oil, gas", "Retail")),
        ("A|B", None, ("A", "B")),
        ("A, B", ",", ("A", "B")),
        ("Oil, gas", ";", ("Oil, gas",)),
        ('["A;B", 7]', None, ("A;B", "7")),
        ("""['A', "B's"]""", None, ("A", "B's")),
    ],
)
def test_cell_of_labels(cell: str, separator: str | None, labels: object, read_saved: Callable) -> None:
    escaped = cell.replace('"', '""')
    (article,) = read_saved("a.csv", f'title,labels\nT,"{escaped}"\n', label_separator=separator)
    assert article.labels == labels


def test_blank_means_no_sector_only_by_request_and_only_in_a_labels_column(read_saved: Callable) -> None:
    options = FileOptions(blank_is_no_sector=True)
    assert read_saved("a.csv", "title,labels\nT,\n", options)[0].labels == ()
    assert read_saved("a.csv", "title,body\nT,\n", options)[0].labels is None


def test_columns_can_be_mapped(read_saved: Callable) -> None:
    field_map = {"id": "no.", "body": "story text", "labels": "Sector"}
    content = "No.,Story Text,sector\r7,B,Retail\r"
    assert read_saved("a.csv", content, field_map=field_map) == [Article("7", "", "B", labels=("Retail",))]
    with pytest.raises(FileError, match="no column is named 'Industry'"):
        read_saved("a.csv", content, field_map=field_map | {"labels": "Industry"})


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (b"a2,Oil, gas,B,,Retail\n", "6 cells"),
        (b"a2,T\n", "2 cells"),
        (b"a2,Caf\xe9,B,,\n", "not UTF-8"),
        (b"1.23457E+15,T,B,,\n", "rounded"),
        (b"a2,T,B,03/04/2024,\n", "date_format"),
    ],
)
def test_bad_row_is_kept_whole_and_the_rest_are_read(row: bytes, words: str, read_saved: Callable) -> None:
    first, bad, last = read_saved("a.csv", CSV.encode() + row + b"a3,T,B,,\n")
    assert (first.id, bad.line, bad.raw, last.id) == ("a1", 4, row, "a3")
    assert words in bad.detail


def written(rows: list[list[object]], separator: str | None = None) -> str:
    stream = io.StringIO(newline="")
    write_table(stream, ["id", "title", "labels", "published_at"], rows, separator)
    return stream.getvalue()


CELLS = st.text("=+-@'\",;|[] \t\naé")
NAMES = CELLS.map(lambda name: " ".join(name.split())).filter(bool)


@given(CELLS, st.lists(NAMES))
def test_no_written_cell_is_a_formula(text: str, labels: list[str]) -> None:
    _, row = csv.reader(io.StringIO(written([[text, f"\r{text}", labels, None]]), newline=""))
    assert not [cell for cell in row if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@"))]


@given(
    NAMES, CELLS.map(str.strip), st.none() | st.lists(NAMES, unique=True).map(tuple), st.sampled_from([None, ",", "+"])
)
def test_written_table_reads_back(name: str, title: str, labels: tuple[str, ...] | None, separator: str | None) -> None:
    time = datetime(2024, 3, 4, tzinfo=UTC)
    content = written([[name, title, labels, time]], separator).encode()
    reader = TableReader([content], "a.csv", Decoder(FeedSettings(label_separator=separator)), FileOptions())
    assert list(reader.records()) == [Article(name, title, "", time, labels=labels)]
