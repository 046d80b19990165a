"""Reads an article's labels from a list, or from one cell of a table."""

import re

from daemon.feeds.article import MAX_LABELS
from daemon.feeds.errors import DecodeError, quoted, too_large
from daemon.feeds.text import storable
from daemon.feeds.wire import parse_json
from daemon.taxonomy import LONGEST_NAME

_SEPARATORS = re.compile(r"[;|\n]")
_PYTHON_LIST = re.compile(r"""\[\s*+(?:(?:'[^'\\]*+'|"[^"\\]*+")[,\s]*+)++\]""")
_PYTHON_STRING = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def read_labels(value: object, separator: str | None = None) -> tuple[str, ...] | None:
    """Sector names, trimmed, each once whatever its case. Only an empty list means "in no sector"."""
    if value is None:
        return None
    if isinstance(value, str):
        value = _split(value.strip(), separator)
    items = value if isinstance(value, list | tuple) else [value]
    if len(items) > MAX_LABELS:
        raise too_large("the list of labels", MAX_LABELS, "sectors")
    names: dict[str, str] = {}
    for item in items:
        if not isinstance(item, str | int) or isinstance(item, bool):
            raise DecodeError("invalid_field", f"labels holds {quoted(item)}, which is no sector name")
        name = " ".join(storable(str(item)).split())
        if len(name) > LONGEST_NAME:
            raise too_large("a sector name", LONGEST_NAME, "characters")
        if name:
            names.setdefault(name.casefold(), name)
    return tuple(names.values()) if names or not items else None


def _split(cell: str, separator: str | None) -> object:
    if _PYTHON_LIST.fullmatch(cell):  # as pandas saves a list
        return [single or double for single, double in _PYTHON_STRING.findall(cell)]
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return parse_json(storable(cell).encode())
        except DecodeError:
            raise DecodeError("invalid_field", f"labels is {quoted(cell)}, which is not a JSON list") from None
    if separator:
        return cell.split(separator)
    names = _SEPARATORS.split(cell)
    if len(names) == 1 and "," in cell:
        raise DecodeError(
            "invalid_field",
            f"labels is {quoted(cell)}, which could be one sector or several; "
            "set label_separator to ',' for several, or to ';' for one",
        )
    return names
