"""Stored models, rebuilds, and the choice of the model that serves."""

from dataclasses import dataclass

from daemon.http.backend import Call
from daemon.http.endpoints import Api, Input, Latest, Version
from daemon.learning import registry
from daemon.learning.registry import ModelInfo
from daemon.store import rebuilds, swaps
from daemon.store.rebuilds import Rebuild
from daemon.store.swaps import Swap

api = Api("Models")


class Promotion(Input):
    version: Version


class Rollback(Input):
    version: Version | None = None


class Pin(Input):
    pinned: bool = True


@dataclass(frozen=True, slots=True)
class Serving:
    model_version: int


@api.get("/models")
def list_models(call: Call, query: Latest) -> list[ModelInfo]:
    """List the stored models with their gate results, newest first."""
    with call.database.read() as connection:
        return registry.listed(connection, limit=query.limit)


@api.post("/models/promote", "operator")
def promote_model(call: Call, body: Promotion) -> Serving:
    """Serve a stored model, whatever the gate said of it."""
    return Serving(registry.promote(call.database, call.settings, body.version, call.actor))


@api.post("/models/rollback", "operator")
def roll_back_model(call: Call, body: Rollback) -> Serving:
    """Go back to a model, by default the one that served before.

    No automatic rebuild will replace it.
    """
    return Serving(registry.rollback(call.database, call.settings, call.actor, body.version))


@api.post("/models/pin", "operator")
def pin_model(call: Call, body: Pin) -> Serving:
    """Keep the serving model, or let automatic rebuilds replace it again."""
    return Serving(registry.pin(call.database, call.actor, body.pinned))


@api.get("/swaps")
def list_swaps(call: Call, query: Latest) -> list[Swap]:
    """List the changes of serving model, newest first."""
    with call.database.read() as connection:
        return swaps.latest(connection, query.limit)


@api.post("/retrain", "operator", status=202)
def request_rebuild(call: Call) -> Rebuild:
    """Ask for a rebuild, which is promoted if it passes the gate.

    It runs in the background: follow its `id` in `/rebuilds`.
    """
    return call.database.transact(lambda connection: rebuilds.request(connection, call.actor))


@api.get("/rebuilds")
def list_rebuilds(call: Call, query: Latest) -> list[Rebuild]:
    """List the rebuilds with their outcomes, newest first."""
    with call.database.read() as connection:
        return rebuilds.listed(connection, limit=query.limit)
