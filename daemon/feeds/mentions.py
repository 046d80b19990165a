"""Whether a message that could not be read belongs to some article or source."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from html import escape

from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError
from daemon.feeds.mapping import Fields

DISTINCTIVE_CHARACTERS = 8
_WORD_START = rb"(?<![\w-])"
_CELL_START = rb'\A(?![\s{\[<])(?:[^\n]*?[,;\t|])?"?(?=[^,;\t| ]*(?:[,;\t|]|$))'


class Mentions:
    """Goes by a message's own id or source where it can be found, and else by the name in its bytes."""

    def __init__(self, decoder: Decoder, ids: Iterable[str], sources: Iterable[str]) -> None:
        self._decoder = decoder
        settings = decoder.settings
        own_ids = {name.removeprefix(settings.id_prefix) for name in ids}
        if settings.ids_by_source:
            own_ids |= {name.partition(":")[2] or name for name in own_ids}
        self._names = {"id": own_ids, "source": set(sources)}
        # A short id such as 7 counts only as the value of an id's field, or as a cell of a table.
        short = {name for name in own_ids if len(name) < DISTINCTIVE_CHARACTERS}
        keys = ["id", "uri", "guid", "itemid", *(path.rpartition(".")[2] for path in decoder.field_map.paths["id"])]
        after_key = rb"""\b(?:%b)\\?"?\s*[:=]\s*\\?["']?""" % _any_of(keys)
        self._patterns = [
            (field, re.compile(rb"%b(?:%b)(?![\w-])" % (before, _any_of(_spellings(names)))))
            for field, names, before in (
                ("id", short, after_key),
                ("id", short, _CELL_START),
                ("id", own_ids - short, _WORD_START),
                ("source", self._names["source"], _WORD_START),
            )
            if names
        ]

    def __call__(self, payload: bytes, key: bytes | None) -> bool:
        if key and key.decode(errors="replace") in self._names["id"]:
            return True
        records: list[Fields] = []
        with suppress(DecodeError):
            records = self._decoder.records(payload)
        for field, pattern in self._patterns:
            given = [_name(record.get(field)) for record in records]  # type: ignore[call-overload]
            if not self._names[field].isdisjoint(given):
                return True
            if not (given and all(given)) and pattern.search(payload):
                return True
        return False


def _name(value: object) -> str | None:
    if isinstance(value, dict):
        value = value.get("name")
    return str(value).strip() if isinstance(value, str | int) else None


def _spellings(names: Collection[str]) -> set[str]:
    """As plain text, JSON and XML."""
    in_json = {json.dumps(name, ensure_ascii=plain)[1:-1] for name in names for plain in (True, False)}
    return {*names, *map(escape, names), *in_json, *(name.replace("/", "\\/") for name in in_json)}


def _any_of(words: Iterable[str]) -> bytes:
    return b"|".join(re.escape(word.encode()) for word in sorted(words))
