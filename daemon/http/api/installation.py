"""The state of the installation, and who changed it."""

from daemon.condition import Condition, assess
from daemon.http.backend import Call
from daemon.http.endpoints import Api, Latest
from daemon.store import audit, summary
from daemon.store.audit import AuditEntry
from daemon.store.summary import SectorSummary
from daemon.store.tokens import Token

api = Api("Installation")


@api.get("/me")
def get_token(call: Call) -> Token:
    """Get the name and role of the token in use."""
    return call.token


@api.get("/status")
def get_status(call: Call) -> Condition:
    """Get the serving model, how much is stored, and what needs attention."""
    with call.database.read() as connection:
        return assess(connection, call.settings)


@api.get("/sectors")
def list_sectors(call: Call) -> list[SectorSummary]:
    """List the sectors."""
    with call.database.read() as connection:
        return summary.sector_list(connection)


@api.get("/audit")
def list_actions(call: Call, query: Latest) -> list[AuditEntry]:
    """List who did what, newest first."""
    with call.database.read() as connection:
        return audit.latest(connection, query.limit)
