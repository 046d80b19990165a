"""Cuts JSON files into messages, without holding more than one in memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from daemon.feeds.article import MAX_MESSAGE_BYTES
from daemon.feeds.errors import FileError, too_large

Pieces = Iterator[tuple[int, bytes]]
"""Each message with the line that it starts on."""

_NOT_FILLER = re.compile(rb"[^\s,]")
_STRUCTURE = re.compile(rb'["\[\]{}]')
_STRING_CONTENT = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)
_SCALAR_END = re.compile(rb"[,\]\n]")


def split_lines(lines: Iterable[bytes]) -> Pieces:
    remaining = iter(lines)
    first = next(remaining, b"\n")
    start = first.splitlines(keepends=True) if b"}\r{" in first else [first]  # where lines end in CR alone
    return (
        (number, line.rstrip(b"\r\n")) for number, line in enumerate(chain(start, remaining), 1) if not line.isspace()
    )


def split_values(chunks: Iterable[bytes], file: str) -> Pieces:
    """The items of an array, or values one after another, however they are laid out in lines."""
    scanner = _Scanner(iter(chunks), file)
    in_array = False
    while first := scanner.peek():
        if first == (b"]" if in_array else b"["):
            in_array = not in_array
            scanner.take(1)
        else:
            yield scanner.line, scanner.take_value()
    if in_array:
        raise FileError(f"{file}, line {scanner.line}: the JSON array is never closed, so the file may be cut short")


class _Scanner:
    """Finds where values end. Whether they are valid is the parser's business."""

    def __init__(self, chunks: Iterator[bytes], file: str) -> None:
        self._chunks = chunks
        self._file = file
        self._buffer = bytearray()
        self.line = 1

    def peek(self) -> bytes:
        """Passes over space and commas, and gives the next byte, or none at the end."""
        self.take(self._find(_NOT_FILLER, 0))
        return bytes(self._buffer[:1])

    def take(self, count: int) -> bytes:
        taken = bytes(self._buffer[:count])
        del self._buffer[:count]
        self.line += taken.count(b"\n")
        return taken

    def take_value(self) -> bytes:
        if self._buffer[0] not in b'"[{':
            return self.take(self._find(_SCALAR_END, 1))
        depth = position = 0
        while (position := self._find(_STRUCTURE, position)) < len(self._buffer):
            if self._buffer[position] in b'"':
                position = self._closing_quote(position + 1)
            else:
                depth += 1 if self._buffer[position] in b"[{" else -1
            position += 1
            if depth == 0:
                break
        return self.take(position)

    def _closing_quote(self, position: int) -> int:
        while True:
            position = _STRING_CONTENT.match(self._buffer, position).end()  # type: ignore[union-attr]
            if self._buffer[position : position + 1] == b'"':
                return position
            if not self._fill():
                return len(self._buffer)

    def _find(self, pattern: re.Pattern[bytes], position: int) -> int:
        while not (found := pattern.search(self._buffer, position)):
            position = len(self._buffer)
            if not self._fill():
                return position
        return found.start()

    def _fill(self) -> bool:
        if len(self._buffer) > MAX_MESSAGE_BYTES:
            problem = too_large("one JSON value", MAX_MESSAGE_BYTES, "bytes")
            raise FileError(f"{self._file}, line {self.line}: {problem}; give articles as JSON Lines or a bare array")
        chunk = next(self._chunks, b"")
        self._buffer += chunk
        return bool(chunk)
