"""The Reuters-21578 and RCV1 corpora, as published. Archives are read in memory, and never unpacked to disk."""

import re
import tarfile
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import IO

from daemon.feeds.article import MAX_MESSAGE_BYTES
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import FileError, too_large
from daemon.feeds.mapping import Fields
from daemon.feeds.records import FileOptions, Records, attempt

_DATE = re.compile(r"\d\d?-[A-Z]{3}-\d{4} +\d\d:\d\d:\d\d")
_SPLIT = re.compile(r'TOPICS="YES" LEWISSPLIT="(TRAIN|TEST)"')
_ID = re.compile(r'NEWID="(\d+)"')


def read_reuters_archive(stream: IO[bytes], file: str, decoder: Decoder, options: FileOptions) -> Records:
    is_reuters = False
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and member.name.endswith(".sgm") and (content := archive.extractfile(member)):
                is_reuters = True
                yield from read_reuters_sgml(content, f"{file}:{member.name}", decoder, options)
    if not is_reuters:
        raise FileError(f"{file} is a tar archive, but not Reuters-21578; unpack it and give the folder")


def read_reuters_sgml(stream: IO[bytes], file: str, decoder: Decoder, options: FileOptions) -> Records:
    """The stories of the ModApte split. The collection's README says that the labels of the others are unreliable."""
    content = stream.read(MAX_MESSAGE_BYTES + 1)
    if len(content) > MAX_MESSAGE_BYTES:
        raise FileError(f"{too_large(file, MAX_MESSAGE_BYTES, 'bytes')}, so it is no part of Reuters-21578")
    line = 1
    for raw in content.split(b"<REUTERS "):
        split = _SPLIT.match(raw[:100].decode("latin-1"))
        if split and options.split in (None, split[1].lower()):
            yield from attempt(lambda story: [decoder.build(_story(story.decode("latin-1")))], raw, file, line)
        line += raw.count(b"\n")


def _story(sgml: str) -> Fields:
    title, body = _element(sgml, "TITLE"), _element(sgml, "BODY")
    if not title and not body:  # a story that the publishers could not parse has its text in TEXT alone
        body = _element(sgml, "TEXT")
    identifier, date = _ID.search(sgml), _DATE.search(_element(sgml, "DATE"))
    return {
        "id": identifier and identifier[1],
        "title": title,
        "body": body,
        "published_at": date and _time(date[0]),
        "labels": re.findall(r"<D>([^<]*)</D>", _element(sgml, "TOPICS")),
    }


def _element(sgml: str, name: str) -> str:
    return sgml.partition(f"<{name}")[2].partition(">")[2].partition(f"</{name}>")[0]


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%d-%b-%Y %H:%M:%S")
    except ValueError:
        return None


def read_rcv1_day(stream: IO[bytes], file: str, decoder: Decoder) -> Records:
    """The XML stories in a zip. RCV1 also has zips of code tables and DTDs, which hold none."""
    try:
        for name, raw in _zipped_stories(stream, file):
            yield from attempt(decoder.decode, raw, f"{file}:{name}", 1)
    except (RuntimeError, ValueError) as error:  # a password, or a kind of zip that Python lacks
        raise FileError(f"{file} cannot be read: {error}") from None


def _zipped_stories(stream: IO[bytes], file: str) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names:
            raise FileError(f"{file} is a spreadsheet or a document; save it as CSV UTF-8")
        stories = sorted((name for name in names if name.lower().endswith(".xml")), key=lambda name: (len(name), name))
        if not stories and not any(name.lower().endswith(("_codes.txt", ".dtd")) for name in names):
            raise FileError(f"{file} is a zip with no XML stories; unpack it and give the folder")
        for name in stories:
            with archive.open(name) as member:
                yield name, member.read(MAX_MESSAGE_BYTES + 1)
