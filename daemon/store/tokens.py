"""Named tokens for the API and the console. Only a hash of each is stored."""

import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Literal, get_args

from sqlalchemy import Connection, bindparam, insert, or_, select, update

from daemon.errors import InputError
from daemon.store import audit
from daemon.store.database import lock
from daemon.store.tables.access import tokens

Role = Literal["reader", "editor", "operator"]
"""Each may do all that the one before it may."""

_NAME = re.compile(r"\w[\w.@-]{0,63}")
_IN_FORCE = select(*tokens.c["name", "role", "created_at", "expires_at"]).where(
    tokens.c.revoked_at.is_(None), or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > bindparam("now"))
)
_BY_SECRET = _IN_FORCE.where(tokens.c.secret_hash == bindparam("hash"))


@dataclass(frozen=True, slots=True)
class Token:
    name: str
    role: Role
    created_at: datetime
    expires_at: datetime | None

    def may_act_as(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


def create(connection: Connection, name: str, role: Role, actor: str, life: timedelta | None = None) -> str:
    """Return the secret, which cannot be had again."""
    if not _NAME.fullmatch(name):
        raise InputError("A token's name needs 1 to 64 letters, digits or the signs . _ @ -, as in ana@example.com.")
    lock(connection, "tokens")
    if any(token.name == name for token in in_force(connection)):
        raise InputError(f"There is already a token {name!r}: choose another name, or revoke that one first.")
    secret = f"sw_{secrets.token_urlsafe(32)}"
    expires_at = None if life is None else datetime.now(UTC) + life
    connection.execute(insert(tokens).values(name=name, role=role, secret_hash=_hash(secret), expires_at=expires_at))
    audit.record(connection, actor, "create token", name=name, role=role)
    return secret


def revoke(connection: Connection, name: str, actor: str) -> None:
    if all(token.name != name for token in in_force(connection)):
        raise InputError(f"There is no token {name!r} in force: see `sectorwire tokens list`.")
    connection.execute(update(tokens).filter_by(name=name, revoked_at=None).values(revoked_at=datetime.now(UTC)))
    audit.record(connection, actor, "revoke token", name=name)


def in_force(connection: Connection) -> list[Token]:
    return [Token(*row) for row in connection.execute(_IN_FORCE.order_by(tokens.c.id), {"now": datetime.now(UTC)})]


def find(connection: Connection, secret: str) -> Token | None:
    row = connection.execute(_BY_SECRET, {"now": datetime.now(UTC), "hash": _hash(secret)}).one_or_none()
    return None if row is None else Token(*row)


def _hash(secret: str) -> str:
    """A fast hash is enough, since a secret has 256 random bits."""
    return sha256(secret.encode()).hexdigest()
