"""What the monitor keeps in `monitor_state`: its own state, and a summary for readers."""

from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, select

from daemon.store.database import overwrite
from daemon.store.tables.learning import monitor_state
from monitoring.drift import State
from monitoring.estimates import Estimate


@dataclass(frozen=True, slots=True)
class Checkpoint:
    state: State = field(default_factory=State)
    model_version: int | None = None
    """The model whose scores the open shifts are measured in."""
    taxonomy_generation: int = 0


@dataclass(frozen=True, slots=True)
class Summary:
    position: int = 0
    shares: list[tuple[int, float, float]] = field(default_factory=list)
    """Each signal, with its share of the reference and of the latest stories."""
    drifting: list[int] = field(default_factory=list)
    holding: list[int] = field(default_factory=list)
    """See `Monitor.holding`."""
    expected_f1: Estimate | None = None


Record = TypeVar("Record", Checkpoint, Summary)
_NAMES = {Checkpoint: "checkpoint", Summary: "summary"}


def load(connection: Connection, kind: type[Record]) -> Record:
    return msgspec.convert(connection.scalar(select(monitor_state.c.state).filter_by(name=_NAMES[kind])) or {}, kind)


def save(connection: Connection, *records: Checkpoint | Summary) -> None:
    rows = [{"name": _NAMES[type(record)], "state": msgspec.to_builtins(record)} for record in records]
    overwrite(connection, monitor_state, rows)
