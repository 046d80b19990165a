"""CSV and TSV, as spreadsheets save them and safe for spreadsheets to open."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import TextIO

import msgspec

from daemon.feeds.article import MAX_MESSAGE_BYTES, Article
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError, FileError, quoted, too_large
from daemon.feeds.mapping import FieldMap
from daemon.feeds.records import BadRecord, FileOptions, Records
from daemon.feeds.wire import as_text

HEADER_WITHIN_LINES = 20

# Leading apostrophes are included so that the writer's escape can always be undone.
_FORMULA = re.compile(r"'*+(?:[\t\r\n]|\s*+[=+\-@＝＋－＠])")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_SIMPLE_LABEL = re.compile(r"[^;|,\[\]\n]+")


def write_table(
    stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]], label_separator: str | None = None
) -> None:
    """Writes CSV in which no cell is a formula. Open `stream` with `newline=""`, and as utf-8-sig for Excel.

    None is an empty cell, and a tuple or list is a cell of labels.
    """
    # With every cell quoted, a spreadsheet that expects semicolons cannot split one and find a formula inside.
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerows([_cell(value, label_separator or "; ") for value in row] for row in chain([columns], rows))


def _cell(value: object, separator: str) -> str:
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, tuple | list):
        is_simple = value and all(_SIMPLE_LABEL.fullmatch(name) and separator not in name for name in value)
        value = separator.join(value) if is_simple else msgspec.json.encode(value).decode()
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _unescaped(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell).strip()


@dataclass(frozen=True, slots=True)
class Header:
    delimiter: str
    names: list[str]
    """Spelt as the field map spells them, where it knows them."""


def find_header(line: bytes, field_map: FieldMap) -> Header | None:
    """The line as a header, if it names the title or the body, and the delimiter that shows the most known columns."""
    known = {_folded(path): path for paths in field_map.paths.values() for path in paths}
    text = line[:100_000].decode(errors="replace").splitlines()[0] if line else ""
    headers = [
        Header(delimiter, [known.get(_folded(name), name) for name in next(_rows([text], delimiter, strict=False), [])])
        for delimiter in ",;\t|"
    ]
    best = max(headers, key=lambda header: len(set(header.names).intersection(known.values())))
    return best if set(best.names).intersection(field_map.paths["title"] + field_map.paths["body"]) else None


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _rows(lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)


class TableReader:
    def __init__(self, lines: Iterable[bytes], file: str, decoder: Decoder, options: FileOptions) -> None:
        csv.field_size_limit(MAX_MESSAGE_BYTES)
        self._lines = self._split_at_cr(lines)
        self._file = file
        self._decoder = decoder
        self._options = options
        self._raw = bytearray()
        self._lines_read = 0
        self._start = 1

    def records(self) -> Records:
        header = self._header()
        try:
            for row in _rows(self._text_lines(), header.delimiter):
                raw = bytes(self._raw)
                try:
                    if any(map(str.strip, row)) and not self._repeats(header, row):
                        yield self._article(header, row, raw)
                except DecodeError as error:
                    yield BadRecord(self._file, self._start, raw, error.cause, error.detail)
                self._raw.clear()
                self._start = self._lines_read + 1
        except csv.Error as error:
            # After a stray quote there is no telling where the next row starts.
            raise self._fault(
                f'the quotes of this row do not pair up ({error}); write a quote in a cell as ""'
            ) from None

    def _split_at_cr(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """Excel's "CSV (Macintosh)" ends its lines in CR alone."""
        for line in lines:
            if len(line) > MAX_MESSAGE_BYTES:
                raise self._fault(
                    f"{too_large('the text up to a line feed', MAX_MESSAGE_BYTES, 'bytes')}; save it as CSV UTF-8"
                )
            yield from line.splitlines(keepends=True)

    def _header(self) -> Header:
        first = b""
        for line in islice(self._lines, HEADER_WITHIN_LINES):
            self._lines_read += 1
            first = first or line.strip()
            if header := find_header(line, self._decoder.field_map):
                self._start = self._lines_read
                self._check(header)
                self._start += 1
                return header
        if not first:
            raise self._fault("the file is empty")
        try:
            start = quoted(as_text(first))
        except DecodeError as error:
            raise self._fault(error.detail) from None
        raise self._fault(f"no header names a title or body column (the file starts {start}); map them in field_map")

    def _check(self, header: Header) -> None:
        field_map = self._decoder.field_map
        for field, paths in field_map.paths.items():
            if any(header.names.count(path) > 1 for path in paths):
                raise self._fault(f"two columns hold the {field}; remove or rename one")
        try:
            field_map.fields(dict.fromkeys(header.names))
        except DecodeError as error:
            raise self._fault(error.detail) from None
        for field in field_map.chosen:
            if (paths := field_map.paths[field]) and set(paths).isdisjoint(header.names):
                raise self._fault(f"no column is named {quoted(paths[0])}, where field_map puts the {field}")

    def _text_lines(self) -> Iterator[str]:
        for line in self._lines:
            self._lines_read += 1
            self._raw += line
            if len(self._raw) > MAX_MESSAGE_BYTES:
                raise self._fault(f"{too_large('the row', MAX_MESSAGE_BYTES, 'bytes')}; is a quote left open?")
            yield line.rstrip(b"\r\n").decode(errors="replace") + "\n"

    @staticmethod
    def _repeats(header: Header, row: list[str]) -> bool:
        """Files that were joined end to end have a header for each part."""
        return len(row) == len(header.names) and all(
            len(cell) < 200 and _folded(cell.lstrip('\ufeff"').rstrip('"')) == _folded(name)
            for cell, name in zip(row, header.names, strict=True)
        )

    def _article(self, header: Header, row: list[str], raw: bytes) -> Article:
        as_text(raw)  # the row was decoded leniently, so that a fault spoils only this one
        width = len(header.names)
        if any(map(str.strip, row[width:] + header.names[len(row) :])):
            raise DecodeError("syntax", f"the row has {len(row)} cells, but the header has {width}")
        fields = self._decoder.field_map.fields(dict(zip(header.names, map(_unescaped, row), strict=False)))
        if _ROUNDED_NUMBER.fullmatch(fields.get("id", "")):
            raise DecodeError("invalid_field", f"a spreadsheet has rounded the id to {fields['id']}; save ids as text")
        if self._options.blank_is_no_sector and "labels" in fields and not fields["labels"]:
            fields["labels"] = []
        return self._decoder.build(fields)

    def _fault(self, problem: str) -> FileError:
        return FileError(f"{self._file}, line {self._start}: {problem}")
