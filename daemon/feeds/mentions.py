"""Whether a message that could not be read belongs to some article or source."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from html import escape

from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError
from daemon.feeds.mapping import Fields


class Mentions:
    """Goes by a message's own id or source where it can be found, and else by the name anywhere in its bytes."""

    def __init__(self, decoder: Decoder, ids: Iterable[str], sources: Iterable[str]) -> None:
        self._decoder = decoder
        settings = decoder.settings
        own_ids = {name.removeprefix(settings.id_prefix) for name in ids}
        if settings.ids_by_source:
            own_ids |= {name.partition(":")[2] or name for name in own_ids}
        self._names = {"id": own_ids, "source": set(sources)}
        self._patterns = {field: _pattern(names) for field, names in self._names.items() if names}

    def __call__(self, payload: bytes, key: bytes | None) -> bool:
        if key and key.decode(errors="replace") in self._names["id"]:
            return True
        records: list[Fields] = []
        with suppress(DecodeError):
            records = self._decoder.records(payload)
        for field, pattern in self._patterns.items():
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


def _pattern(names: Collection[str]) -> re.Pattern[bytes]:
    """Each name as plain text, JSON and XML spell it, where it is no part of a longer word."""
    in_json = {json.dumps(name, ensure_ascii=plain)[1:-1] for name in names for plain in (True, False)}
    spellings = {*names, *map(escape, names), *in_json, *(name.replace("/", "\\/") for name in in_json)}
    choices = b"|".join(re.escape(spelling.encode()) for spelling in sorted(spellings))
    return re.compile(rb"(?<![\w-])(?:" + choices + rb")(?![\w-])")
