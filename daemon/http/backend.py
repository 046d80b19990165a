"""What the API's handlers work with."""

from collections.abc import Callable
from dataclasses import dataclass

from daemon.errors import NoModelError
from daemon.serving import Labeller
from daemon.settings import Settings
from daemon.store.database import Database
from daemon.store.tokens import Token


@dataclass(frozen=True, slots=True)
class Backend:
    settings: Settings
    database: Database
    serving: Callable[[], Labeller | None]
    """The model that this replica holds."""

    def labeller(self) -> Labeller:
        if labeller := self.serving():
            return labeller
        raise NoModelError


@dataclass(frozen=True, slots=True)
class Call(Backend):
    """One request, from a known caller."""

    token: Token

    @property
    def actor(self) -> str:
        return f"token:{self.token.name}"
