import gzip
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from daemon.feeds.article import MAX_MESSAGE_BYTES
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import FileError
from daemon.feeds.files import BadRecord, FileOptions, read
from daemon.feeds.jsonfiles import split_values
from daemon.feeds.settings import FeedSettings
from tests.daemon.feeds.examples import CSV, G2_ITEM, OWN, dumps, zipped

DECODER = Decoder(FeedSettings())
LINE = json.dumps(OWN) + "\n"
(STORY,) = DECODER.decode(dumps(OWN))
ROW = CSV.partition("\n")[2]

TWO_STORIES = {
    "lines.jsonl": LINE + "\n" + LINE.rstrip(),
    "lines.json": LINE * 2,
    "macintosh.jsonl": LINE.replace("\n", "\r") * 2,
    "array.json": json.dumps([OWN, OWN], indent=2),
    "array.jsonl": json.dumps([OWN, OWN]),
    "joined.json": json.dumps(OWN, indent=2) * 2,
    "response.json": json.dumps({"articles": [OWN, OWN]}, indent="\t"),
    "plain.csv": CSV + ROW,
    "tabs.tsv": (CSV + ROW).replace(",", "\t"),
    "excel.csv": "sep=;\nOur export;;\n\n" + (CSV + ",,,,\n" + ROW).replace(",", ";"),
    "joined.csv": CSV + "\ufeff" + CSV,
    "typed.csv": " ID ,Title,BODY,Published At,Labels,,\n" + ROW.replace(",", ", ") * 2,
}


@pytest.mark.parametrize("name", TWO_STORIES)
def test_file_reads_the_same_however_it_was_saved(name: str, read_saved: Callable) -> None:
    text = TWO_STORIES[name]
    windows = text.replace("\n", "\r\n")
    assert read_saved(name, text) == [STORY, STORY]
    assert read_saved("no-suffix", text) == [STORY, STORY]
    assert read_saved(name.upper(), windows.encode("utf-8-sig")) == [STORY, STORY]
    assert read_saved(f"{name}.gz", gzip.compress(text.encode())) == [STORY, STORY]
    assert read_saved(name, windows.encode("utf-16"), FileOptions(encoding="utf-16")) == [STORY, STORY]


@pytest.mark.parametrize("name", ["feed.jsonl", "feed"])
@pytest.mark.parametrize(
    "bad", [b"1", b"{", b"null", b"not json", b"[[[[", b'{"id": "\xff"}', b'{"id": "a", "title": "cut']
)
def test_bad_line_is_kept_whole_and_the_rest_are_read(name: str, bad: bytes, read_saved: Callable) -> None:
    first, story, third, last = read_saved(name, (bad + b"\n" + LINE.encode()) * 2)
    assert [(first.line, first.raw), (third.line, third.raw)] == [(1, bad), (3, bad)]
    assert story == last == STORY


def test_bad_item_of_an_array_gives_its_line(read_saved: Callable) -> None:
    first, bad, worse, last = read_saved("a.json", f'[\n{LINE},7,\n{{"id": oops}},{LINE}]')
    assert [(bad.line, bad.raw), (worse.line, worse.cause)] == [(3, b"7"), (4, "syntax")]
    assert first == last == STORY


def test_endless_line_is_refused_and_passed_over(read_saved: Callable) -> None:
    bad, story = read_saved("a.jsonl", "x" * (2 * MAX_MESSAGE_BYTES + 9) + "\n" + LINE)
    assert (bad.cause, story) == ("too_large", STORY)


UNREADABLE = {
    "cut.json": (f"[{LINE},", "never closed"),
    "endless.json": ('[{"' + "x" * (MAX_MESSAGE_BYTES + 100_000), "over the limit"),
    "mac.csv": ("title,body\r" + f"T,{'B' * 1000}\r" * 17_000, "over the limit"),
    "cut.jsonl.gz": (gzip.compress(LINE.encode())[:-9], "cut short"),
    "book.xlsx": (zipped({"[Content_Types].xml": b""}), "save it as CSV"),
    "tables.zip": (zipped({"a.csv": b""}), "unpack it"),
    "unicode.csv": (CSV.encode("utf-16"), "line 1: .* not UTF-8"),
    "empty.csv": ("", "empty"),
    "headless.csv": (ROW, "no header"),
    "other.csv": ("id,title,text\n", "line 1: there is no body, but there is 'text'"),
    "twice.csv": ("title,body,Body\n", "two columns hold the body"),
    "quote.csv": (CSV + 'a2,"open,B,,\n', "line 4: the quotes"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_file_is_named_with_its_cause(name: str, read_saved: Callable) -> None:
    content, words = UNREADABLE[name]
    with pytest.raises(FileError, match=f"{name}.*{words}"):
        read_saved(name, content)


def test_missing_file_and_unknown_encoding_are_named(tmp_path: Path, read_saved: Callable) -> None:
    with pytest.raises(FileError, match=r"gone\.csv cannot be read"):
        list(read(tmp_path / "gone.csv", DECODER))
    with pytest.raises(FileError, match="no known encoding"):
        read_saved("a.csv", CSV, FileOptions(encoding="ansi-ish"))


def test_folder_is_read_in_order_of_name(tmp_path: Path) -> None:
    with pytest.raises(FileError, match="holds no file"):
        read(tmp_path, DECODER)
    (tmp_path / "b").mkdir()
    files = {"c.csv": CSV.replace("a1", "c"), "b/x.xml": G2_ITEM.replace("a1", "b"), "a.jsonl": LINE}
    for name, content in (files | {"README.txt": "Words", "._a.jsonl": "\0"}).items():
        (tmp_path / name).write_bytes(content.encode())
    assert [record.id for record in read(tmp_path, DECODER)] == ["a1", "b", "c"]


@pytest.mark.parametrize(
    "start", [LINE, CSV, f"[{LINE}", json.dumps(OWN, indent=1)], ids=["lines", "csv", "array", "object"]
)
def test_slow_pipe_holds_no_article_back(start: str, monkeypatch: pytest.MonkeyPatch) -> None:
    reading, writing = os.pipe()
    with open(reading) as stdin, ThreadPoolExecutor() as pool, open(writing, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(start.encode())
        assert pool.submit(next, read("-", DECODER)).result(timeout=60) == STORY


def test_rows_of_one_id_can_be_one_article(read_saved: Callable) -> None:
    options = FileOptions(row_per_label=True)
    rows = CSV + "a2,T,B,,\n" + ROW.replace("Retail", "Food") + "a1,,,,RETAIL\n"
    first, second = read_saved("a.csv", rows, options)
    assert (first, second.labels) == (replace(STORY, labels=("Retail", "Food")), None)
    with pytest.raises(FileError, match="'a2' differ in their text"):
        read_saved("a.csv", rows + "a2,Other,B,,Food\n", options)


def test_bad_record_says_where_it_is() -> None:
    assert str(BadRecord("a.csv", 3, b"", "syntax", "why")) == "a.csv, line 3: why"


VALUES = st.recursive(
    st.none() | st.integers() | st.text('"\\{}[],\n é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('"\\}'), inner, max_size=3),
)


@given(st.lists(VALUES), st.integers(1, 9), st.sampled_from([None, 1]))
def test_array_is_cut_into_its_items_wherever_chunks_end(items: list, size: int, indent: int | None) -> None:
    content = json.dumps(items, indent=indent, ensure_ascii=False).encode()
    chunks = (content[start : start + size] for start in range(0, len(content), size))
    assert [json.loads(raw) for _, raw in split_values(chunks, "a.json")] == items
