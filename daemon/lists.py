"""The operator's lists of sectors and companies, read from CSV or TSV files."""

import csv
import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from classifiers.records import ListedCompany
from daemon.errors import InputError
from daemon.taxonomy import Taxonomy, name_key

LARGEST_CODE_TABLE = 16 << 20


class TaxonomyEntry(NamedTuple):
    code: str
    title: str
    parent: str


def read_taxonomy(path: Path, encoding: str) -> list[TaxonomyEntry]:
    entries: dict[str, TaxonomyEntry] = {}
    for line, cells in _rows(path, encoding, ("code", "name", "parent")):
        entry = TaxonomyEntry(*cells)
        if entries.setdefault(name_key(entry.code), entry) != entry:
            raise InputError(f"{path}, line {line}: the code {entry.code!r} came before, with another name or parent.")
    return list(entries.values())


def apply_taxonomy(taxonomy: Taxonomy, entries: list[TaxonomyEntry]) -> None:
    """Add the entries' sectors, and set their titles and parents. Sectors that are not mentioned stay as they are."""
    sectors = [taxonomy.ensure(entry.code) for entry in entries]
    for sector in sectors:
        taxonomy.set_parent(sector, None)
    for sector, entry in zip(sectors, entries, strict=True):
        sector.title = entry.title or sector.title
        taxonomy.set_parent(sector, taxonomy.get(entry.parent) if entry.parent else None)


def read_companies(path: Path, encoding: str) -> list[ListedCompany]:
    """Rows with the same name are one company."""
    found: dict[str, tuple[list[str], list[str]]] = {}
    for _, (name, *cells) in _rows(path, encoding, ("name", "aliases", "sectors")):
        for values, cell in zip(found.setdefault(name, ([], [])), cells, strict=True):
            values.extend(part.strip() for part in re.split("[;|]", cell) if part.strip())
    return [ListedCompany(name, *(tuple(dict.fromkeys(each)) for each in lists)) for name, lists in found.items()]


def _rows(path: Path, encoding: str, columns: tuple[str, ...]) -> list[tuple[int, list[str]]]:
    """Each row's line and its cells in the order of `columns`. Only a tab-separated file may go without a header."""
    lines = ["\n" if line.startswith(";") else line for line in io.StringIO(_text(path, encoding))]
    first = next((line for line in lines if line.strip()), "")
    delimiter = "\t" if "\t" in first else max(",;", key=first.count)
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None

    header = [cell.casefold() for cell in rows[0][1]] if rows else []
    if columns[0] in header:
        rows = rows[1:]
        if unknown := [name for name in header if name and name not in columns]:
            raise InputError(f"{path} has the column {unknown[0]!r}, which is none of {', '.join(columns)}.")
    elif delimiter == "\t":
        header = list(columns)
    else:
        raise InputError(f"{path} needs a header with the columns {', '.join(columns)}; all but the first optional.")
    if not rows:
        raise InputError(f"{path} has no rows.")
    return [(line, _cells(f"{path}, line {line}", header, row, columns)) for line, row in rows]


def _cells(place: str, header: list[str], row: list[str], columns: tuple[str, ...]) -> list[str]:
    if any(row[len(header) :]):
        raise InputError(f"{place}: there are more cells than columns; put quotes around a cell that has a comma.")
    named = dict(zip(header, row, strict=False))
    if not named.get(columns[0]):
        raise InputError(f"{place}: the {columns[0]} is empty.")
    return [named.get(column, "") for column in columns]


def _text(path: Path, encoding: str) -> str:
    try:
        text = _rcv1_codes(path) if zipfile.is_zipfile(path) else path.read_text(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (UnicodeError, LookupError):
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not text in {encoding}: name its encoding with --encoding.")
    return text


def _rcv1_codes(path: Path) -> str:
    """RCV1 publishes its table of industries inside codes.zip."""
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if member.filename.endswith("industry_codes.txt") and member.file_size <= LARGEST_CODE_TABLE:
                    return "\n".join(archive.read(member).decode("latin-1").splitlines())
    except (zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InputError(f"{path} is a damaged or locked zip file: unpack it, and name the list inside.") from None
    raise InputError(f"{path} is a zip file or a workbook with no industry_codes.txt: save the list as CSV.")
