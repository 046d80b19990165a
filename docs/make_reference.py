"""Writes the reference pages from the definitions: `make docs`. A test fails when they are out of date."""

from collections.abc import Iterable, Iterator, Sequence
from inspect import cleandoc
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typer.main import get_command

from daemon.cli import app
from daemon.http.api import GROUPS
from daemon.settings import listing
from monitoring.learning_metrics import DEFINITIONS
from monitoring.metrics import Metrics

DOCS = Path(__file__).parent
MARK = "<!-- The rest of this page is made by `make docs`. -->"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in row)} |" for row in [headings, *rows]]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def code(*words: object) -> str:
    return ", ".join(f"`{word}`" for word in words if word is not None)


def settings() -> Iterator[str]:
    for title, fields in listing.topics():
        yield f"## {title}"
        rows = [(code(name), code(listing.default(each)), listing.description(each)) for name, each in fields.items()]
        yield table(("Setting", "Default", "Meaning"), rows)


def commands() -> Iterator[str]:
    root: Any = get_command(app)
    for title, names in root.sections().items():
        yield f"## {title}"
        for name in names:
            yield from command(name, root.commands[name])


def command(path: str, found: Any) -> Iterator[str]:
    children = getattr(found, "commands", {})
    if not children or found.invoke_without_command:
        arguments = [each.metavar or each.name.upper() for each in found.params if each.param_type_name == "argument"]
        yield f"### `{' '.join([path, *arguments])}`"
        yield from (" ".join(paragraph.split()) for paragraph in cleandoc(found.help or "").split("\n\n"))
        if rows := [parameter(each) for each in found.params if each.help and not each.hidden]:
            yield table(("Argument", "Default", "Meaning"), rows)
    for name, child in children.items():
        yield from command(f"{path} {name}", child)


def parameter(found: Any) -> tuple[str, str, str]:
    name = found.metavar or found.name.upper()
    if found.param_type_name == "option":
        kind = found.type_descriptor.annotation
        choices = [each for part in (kind, *get_args(kind)) if get_origin(part) is Literal for each in get_args(part)]
        value = "|".join(choices) or found.metavar or "VALUE"
        name = " / ".join([*found.opts, *found.secondary_opts]) + ("" if found.is_flag else f" {value}")
    return code(name), "" if found.default is False else code(found.default), found.help


def metrics() -> Iterator[str]:
    headings = ("Metric", "Type", "Labels", "Meaning")

    def row(name: str, kind: str, labels: Sequence[str], meaning: str) -> tuple[str, ...]:
        return code(f"{name}_total" if kind == "counter" else name), kind, code(*labels), meaning

    own = [each for each in vars(Metrics()).values() if hasattr(each, "_labelnames")]
    yield "## Each replica"
    yield table(headings, [row(each._name, each._type, each._labelnames, each._documentation) for each in own])
    yield "## The whole installation"
    kinds = {True: "counter", False: "gauge"}
    yield table(
        headings, [row(f"sectorwire_{name}", kinds[counts], labels, text) for name, text, labels, counts in DEFINITIONS]
    )


def endpoints() -> Iterator[str]:
    yield "## Endpoints"
    rows = []
    for endpoint in (endpoint for group in GROUPS for endpoint in group.endpoints):
        takes = endpoint.types.get("query") or endpoint.types.get("body")
        fields = "An article" if takes is bytes else code(*getattr(takes, "__struct_fields__", ()))
        meaning = " ".join(endpoint.handler.__doc__.split())
        rows.append((code(f"{endpoint.method} {endpoint.path}"), endpoint.role, fields, meaning))
    yield table(("Endpoint", "Least role", "Takes", "Meaning"), rows)


def pages() -> dict[Path, str]:
    """Each page keeps what is written above its mark."""
    made = {"settings.md": settings(), "cli.md": commands(), "metrics.md": metrics(), "api.md": endpoints()}
    return {
        DOCS / name: (DOCS / name).read_text("utf-8").partition(MARK)[0] + "\n\n".join([MARK, *parts]) + "\n"
        for name, parts in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
