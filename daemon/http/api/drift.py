"""What the monitor has seen."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from daemon.http.backend import Call
from daemon.http.endpoints import Api, Input, Latest, Name
from daemon.learning import outlook
from daemon.learning.outlook import Outlook
from daemon.store import drift, shares
from daemon.store.drift import DriftEvent
from daemon.store.shares import Shares

api = Api("Drift")


class WhichEvents(Latest):
    open: Annotated[bool, Meta(description="Only those that have not ended.")] = False


class Span(Input):
    days: Annotated[float, Meta(gt=0, le=3660, description="Counted back from the newest story.")] = 30
    step: Literal["hour", "day"] = "day"
    source: Name | None = None


@dataclass(frozen=True, slots=True)
class Drift:
    events: list[DriftEvent]


@api.get("/drift")
def list_drift_events(call: Call, query: WhichEvents) -> Drift:
    """List the latest drift events, oldest first."""
    with call.database.read() as connection:
        return Drift(drift.events(connection, query.open, query.limit))


@api.get("/shares")
def list_shares(call: Call, query: Span) -> list[Shares]:
    """Get each sector's share of the stories, by hour or day of publication."""
    with call.database.read() as connection:
        return shares.over_time(connection, query.days, query.step, query.source)


@api.get("/outlook")
def get_outlook(call: Call) -> Outlook:
    """Get the present shares against their reference, and the expected and measured F1."""
    with call.database.read() as connection:
        return outlook.current(connection, call.settings)
