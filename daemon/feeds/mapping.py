"""Finds an article's fields in a JSON object or a table's row."""

from collections.abc import Collection, Mapping
from typing import Any, get_args

from daemon.feeds.errors import DecodeError, quoted
from daemon.feeds.settings import FieldName

Fields = dict[FieldName, Any]
"""An article's fields as its feed gave them. A field that the record lacks is left out."""

# Labelling an article by half of its text would go unnoticed.
_OTHER_NAMES: dict[FieldName, tuple[str, ...]] = {
    "title": ("title", "headline"),
    "body": ("body", "content", "text", "article", "story", "body_text", "full_text", "description", "summary"),
}


class FieldMap:
    def __init__(self, chosen: Mapping[FieldName, str]) -> None:
        self.chosen = chosen
        self.paths: dict[FieldName, list[str]] = {
            field: [path.strip() for path in chosen.get(field, field).split("|") if path.strip()]
            for field in get_args(FieldName)
        }

    def fields(self, record: dict[str, Any]) -> Fields:
        found: Fields = {}
        for field, paths in self.paths.items():
            for path in paths:
                if path in record:
                    found[field] = record[path]
                elif "." in path and (nested := _follow(record, path)) is not None:
                    found[field] = nested
                if found.get(field) not in (None, ""):
                    break
        if "title" not in found or "body" not in found:
            self._refuse_unread_text(found, record)
        return found

    def _refuse_unread_text(self, found: Fields, names: Collection[str]) -> None:
        for field, others in _OTHER_NAMES.items():
            if field in found or field in self.chosen:
                continue
            for name in names:
                if name.strip().lower() in others and not any(name in paths for paths in self.paths.values()):
                    raise DecodeError(
                        "not_an_article",
                        f"there is no {field}, but there is {quoted(name)}; map {field} to it in field_map",
                    )


def _follow(value: Any, path: str) -> Any:
    """The value at a dotted path. In a list, a number picks one item and a name is looked up in each."""
    for step in path.split("."):
        if isinstance(value, dict):
            value = value.get(step)
        elif not isinstance(value, list):
            return None
        elif step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = [item.get(step) if isinstance(item, dict) else None for item in value]
    return value
