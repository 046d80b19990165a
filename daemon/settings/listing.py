"""The settings as text: for the commented file, `config show` and the manual."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from textwrap import wrap
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, SecretStr
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from daemon.settings import PREFIX, Settings, file_path, from_file, from_variables

_TITLES = {"Feed": "Feed formats", "Http": "HTTP"}
_HEADER = f"""\
## The settings of sectorwire. A line with one # shows a default: remove the # to change it.
## A variable such as {PREFIX}KAFKA_TOPIC overrides this file, and a flag overrides both.
"""
HIDDEN = "(hidden)"


@dataclass(frozen=True, slots=True)
class Setting:
    name: str
    value: Any
    source: str


def topics() -> Iterator[tuple[str, dict[str, FieldInfo]]]:
    for part in Settings.__bases__:
        if issubclass(part, BaseModel) and part.model_fields:
            title = part.__name__.removesuffix("Settings")
            yield _TITLES.get(title, title), part.model_fields


def default(field: FieldInfo) -> str | None:
    value = field.get_default(call_default_factory=True)
    return None if value is None else toml(value)


def description(field: FieldInfo) -> str:
    """With the choices, where there are few."""
    kinds = [field.annotation] if get_origin(field.annotation) is Literal else get_args(field.annotation)
    if get_origin(field.annotation) is dict:
        kinds = []
    choices = [f"`{choice}`" for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    text = field.description or ""
    return text if all(choice in text for choice in choices) else f"{text} One of {', '.join(choices)}."


def toml(value: object) -> str:
    value = to_jsonable_python(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def commented_file(chosen: Mapping[str, Any]) -> str:
    lines = [_HEADER]
    for title, fields in topics():
        lines.append(f"######## {title}\n")
        for name, field in fields.items():
            lines += wrap(description(field), 110, initial_indent="## ", subsequent_indent="## ")
            lines.append(
                f"{name} = {toml(chosen[name])}\n"
                if name in chosen
                else f"# {name} = {default(field) or ''}".rstrip() + "\n"
            )
    return "\n".join(lines)


def in_force(settings: Settings) -> list[Setting]:
    """Every setting, and where it came from. A secret shows only that it is set."""
    sources = dict.fromkeys(from_file(), str(file_path())) | {name: PREFIX + name.upper() for name in from_variables()}
    values = {name: getattr(settings, name) for _, fields in topics() for name in fields}
    return [
        Setting(
            name, HIDDEN if isinstance(value, SecretStr) else to_jsonable_python(value), sources.get(name, "default")
        )
        for name, value in values.items()
    ]
