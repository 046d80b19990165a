"""The state of the installation, and who changed it."""

from daemon.http.backend import Call
from daemon.http.endpoints import Api, Input, Limit
from daemon.store import audit, summary
from daemon.store.audit import AuditEntry
from daemon.store.summary import SectorSummary, Status
from daemon.store.tokens import Token

api = Api("Installation")


class Latest(Input):
    limit: Limit = 50


@api.get("/me")
def get_token(call: Call) -> Token:
    """Get the name and role of the token in use."""
    return call.token


@api.get("/status")
def get_status(call: Call) -> Status:
    """Get the serving model, and how much is stored."""
    with call.database.read() as connection:
        return summary.status(connection)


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
