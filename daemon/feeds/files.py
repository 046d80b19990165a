"""Streams the articles of a file, a folder or standard input, whatever the format."""

import gzip
import io
import os
import re
import sys
import tarfile
import zipfile
import zlib
from codecs import BOM_UTF8, lookup
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any

from msgspec.structs import replace

from daemon.feeds.article import MAX_MESSAGE_BYTES, Article
from daemon.feeds.corpora import read_rcv1_day, read_reuters_archive, read_reuters_sgml
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import FileError, quoted
from daemon.feeds.jsonfiles import Pieces, split_lines, split_values
from daemon.feeds.records import BadRecord, FileOptions, Records, attempt
from daemon.feeds.tables import HEADER_WITHIN_LINES, TableReader, find_header

__all__ = ["BadRecord", "FileOptions", "read"]

_FORMATS = {".jsonl": "lines", ".ndjson": "lines", ".csv": "table", ".tsv": "table", ".xml": "xml"}
_READ_IN_FOLDERS = (*_FORMATS, ".json", ".sgm", ".zip")
_CHUNK_BYTES = 1 << 16
_ARRAY_OF_OBJECTS = re.compile(rb"\s*+\[\s*+(?:\{|\]\s*+\Z|\Z)")
_DEFAULTS = FileOptions()


def read(path: str | Path, decoder: Decoder, options: FileOptions = _DEFAULTS) -> Records:
    """Articles and bad records in file order, each as soon as its last byte has come. "-" is standard input.

    Raises `FileError` where reading cannot go on.
    """
    paths = _files_in(Path(path)) if path != "-" and os.path.isdir(path) else [path]
    records = chain.from_iterable(_read_file(str(one), decoder, options) for one in paths)
    return _merged_by_id(records) if options.row_per_label else records


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def _files_in(folder: Path) -> list[Path]:
    paths = sorted(
        path
        for path in folder.rglob("*")
        if _suffix(path.name) in _READ_IN_FOLDERS
        and path.is_file()
        and not any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    )
    if not paths:
        raise FileError(f"{folder} holds no file that ends in {', '.join(_READ_IN_FOLDERS)}")
    return paths


def _read_file(path: str, decoder: Decoder, options: FileOptions) -> Records:
    file, suffix = "standard input" if path == "-" else path, _suffix(path)
    try:
        with ExitStack() as stack:
            # A reader of its own: Python cannot shut down while another thread waits on `sys.stdin.buffer`.
            source = sys.stdin.fileno() if path == "-" else path
            stream: Any = stack.enter_context(open(source, "rb", _CHUNK_BYTES, closefd=path != "-"))
            if stream.peek(1).startswith(b"\x1f"):
                stream = io.BufferedReader(stack.enter_context(gzip.GzipFile(fileobj=stream)), _CHUNK_BYTES)
            if stream.peek(4).startswith(b"PK\x03\x04"):
                yield from read_rcv1_day(stream, file, decoder)
            elif suffix in (".tar", ".tgz"):
                yield from read_reuters_archive(stream, file, decoder, options)
            elif suffix == ".sgm":
                yield from read_reuters_sgml(stream, file, decoder, options)
            else:
                yield from _read_text(stream, file, _FORMATS.get(suffix), decoder, options)
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile) as error:
        raise FileError(f"{file} is damaged or cut short: {error}") from None
    except OSError as error:
        raise FileError(f"{file} cannot be read: {error.strerror or error}") from None
    except UnicodeError as error:
        raise FileError(f"{file} is not in the encoding {options.encoding}: {error}") from None


def _read_text(
    stream: io.BufferedReader, file: str, kind: str | None, decoder: Decoder, options: FileOptions
) -> Records:
    if kind != "xml":
        stream = _as_utf8(stream, options.encoding)
    if stream.peek(3).startswith(BOM_UTF8):
        stream.read(3)
    head: list[bytes] = []
    if kind != "table" and _ARRAY_OF_OBJECTS.match(stream.peek(1)):  # which may be one endless line
        kind = "values"
    kind = kind or _recognise(stream, head, decoder)
    if kind == "table":
        yield from TableReader(_lines(head, stream), file, decoder, options).records()
        return
    pieces: Pieces
    if kind == "lines":
        pieces = split_lines(_lines(head, stream))
    elif kind == "values":
        pieces = split_values(chain(head, iter(partial(stream.read1, _CHUNK_BYTES), b"")), file)
    else:
        pieces = iter([(1, b"".join(head) + stream.read(MAX_MESSAGE_BYTES + 1))])
    decode = decoder.decode
    for line, raw in pieces:
        yield from attempt(decode, raw, file, line)


def _recognise(stream: io.BufferedReader, head: list[bytes], decoder: Decoder) -> str:
    """Tells the format from as few lines as it can, and leaves those in `head`."""
    for line in islice(_lines([], stream), HEADER_WITHIN_LINES):
        head.append(line)
        start = line.strip()
        if start.startswith(b"<"):
            return "xml"
        if start == b"[":
            return "values"
        if start.startswith(b"{"):
            goes_on = not start.endswith(b"}") and stream.peek(1).lstrip(b"\r\n").startswith((b" ", b"\t", b'"'))
            return "values" if goes_on else "lines"
        if find_header(line, decoder.field_map):
            return "table"
    return "table" if any(b"," in line or b";" in line or b"\t" in line for line in head) else "lines"


def _lines(head: list[bytes], stream: io.BufferedReader) -> Iterator[bytes]:
    """Of a line that is over the limit, only enough is kept for the decoder to refuse it."""
    yield from head
    next_line = partial(stream.readline, MAX_MESSAGE_BYTES + 3)
    for line in iter(next_line, b""):
        rest = line
        while len(rest) > MAX_MESSAGE_BYTES and not rest.endswith(b"\n"):
            rest = next_line()
        yield line


class _Transcoder(io.RawIOBase):
    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        encoded = self._text.readline(max(len(buffer) // 4, 1)).encode()
        buffer[: len(encoded)] = encoded
        return len(encoded)

    def close(self) -> None:
        self._text.close()
        super().close()


def _as_utf8(stream: io.BufferedReader, encoding: str) -> io.BufferedReader:
    try:
        if lookup(encoding).name == "utf-8":
            return stream
        return io.BufferedReader(_Transcoder(io.TextIOWrapper(stream, encoding)), _CHUNK_BYTES)
    except LookupError:
        raise FileError(f"{encoding!r} is no known encoding; try utf-8, utf-16 or cp1252") from None


def _merged_by_id(records: Iterable[Article | BadRecord]) -> Records:
    """An article's rows may lie far apart, so nothing is given out before the end."""
    articles: dict[str, Article] = {}
    labels: dict[str, dict[str, str]] = {}
    for record in records:
        if isinstance(record, BadRecord):
            yield record
            continue
        first = articles.setdefault(record.id, record)
        if not first.title and not first.body:
            articles[record.id] = record
        elif (record.title or record.body) and (record.title, record.body) != (first.title, first.body):
            raise FileError(f"the rows with id {quoted(record.id)} differ in their text, so they are not one article")
        if record.labels is not None:
            names = labels.setdefault(record.id, {})
            for name in record.labels:
                names.setdefault(name.casefold(), name)
    for identifier, article in articles.items():
        yield replace(article, labels=tuple(labels[identifier].values())) if identifier in labels else article
