"""Makes routes of annotated functions. One definition gives the role check, the validation and the OpenAPI entry.

A handler takes a `Call`, then perhaps `query` and `body`, and returns anything that msgspec can encode.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from classifiers.errors import ClassifierError
from daemon import errors
from daemon.feeds.article import MAX_MESSAGE_BYTES, MAX_NAME_CHARACTERS
from daemon.feeds.errors import DecodeError
from daemon.http.backend import Backend, Call
from daemon.store import tokens
from daemon.store.tokens import Role, Token

PREFIX = "/api/v1"
SMALL_BODY_BYTES = 64 * 1024
"""A larger body is read only for a known caller. Checking that first costs a second change of thread."""
FAULTS: dict[type[Exception], int] = {
    msgspec.DecodeError: 400,
    DecodeError: 400,
    errors.InputError: 400,
    errors.ConflictError: 409,
    errors.SectorwireError: 503,
    ClassifierError: 503,
}
"""The status of each kind of fault. The most specific kind counts."""

Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME_CHARACTERS, pattern="^[^\\x00]*$")]
"""An id or a name that any database can be asked about."""
Version = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]
Limit = Annotated[int, msgspec.Meta(ge=1, le=1000)]
Handler = TypeVar("Handler", bound=Callable[..., Any])


class Input(msgspec.Struct, forbid_unknown_fields=True):
    """A query or a body, in which a misspelt name is an error."""


class Latest(Input):
    limit: Limit = 50


class ById(Input):
    id: Name


class Problem(msgspec.Struct):
    error: str


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    role: Role
    status: int
    handler: Callable[..., Any]
    types: dict[str, Any]
    """The handler's annotations. A `body` of `bytes` is left for it to decode."""

    def route(self, backend: Backend) -> Route:
        async def answer(request: Request) -> Response:
            header, length = request.headers.get("authorization", ""), request.headers.get("content-length")
            body = b""
            if "body" in self.types:
                if length is None or int(length) > SMALL_BODY_BYTES:
                    await run_in_threadpool(self._authorise, backend, header)
                body = await _read(request)
            return await run_in_threadpool(self._handle, backend, header, dict(request.query_params), body)

        return Route(PREFIX + self.path, answer, methods=[self.method])

    def _authorise(self, backend: Backend, header: str) -> Token:
        token = authenticate(backend, header)
        if not token.may_act_as(self.role):
            raise HTTPException(403, f"This needs the {self.role} role, and token {token.name} has {token.role}.")
        return token

    def _handle(self, backend: Backend, header: str, query: dict[str, str], body: bytes) -> Response:
        call = Call(backend.settings, backend.database, backend.serving, self._authorise(backend, header))
        arguments: dict[str, Any] = {}
        parameters = msgspec.convert(query, self.types.get("query", Input), strict=False)
        if "query" in self.types:
            arguments["query"] = parameters
        if kind := self.types.get("body"):
            arguments["body"] = body if kind is bytes else _decode(body, kind)
        return json_response(self.handler(call, **arguments), self.status)


class Api:
    """A group of endpoints."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.endpoints: list[Endpoint] = []

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return self._add("GET", path, "reader", 200)

    def post(self, path: str, role: Role, status: int = 200) -> Callable[[Handler], Handler]:
        return self._add("POST", path, role, status)

    def _add(self, method: str, path: str, role: Role, status: int) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.endpoints.append(Endpoint(method, path, role, status, handler, get_type_hints(handler)))
            return handler

        return register


def authenticate(backend: Backend, header: str) -> Token:
    """Asks the database every time, so that a revocation holds at once on every replica."""
    scheme, _, secret = header.partition(" ")
    if scheme.lower() != "bearer":
        raise _unknown("Send `Authorization: Bearer TOKEN`; `sectorwire tokens create NAME` makes a token.")
    try:
        with backend.database.outside_transaction() as connection:  # one round trip
            token = tokens.find(connection, secret.strip())
    except errors.UnavailableError:  # its message names the database, and the caller is still a stranger
        raise HTTPException(503, "The database cannot be used now: try again later.") from None
    if token is None:
        raise _unknown("The token is unknown, expired or revoked: `sectorwire tokens create NAME` makes another.")
    return token


def json_response(value: object, status: int = 200, headers: Any = None) -> Response:
    return Response(
        msgspec.json.encode(value), status, {"cache-control": "no-store", **(headers or {})}, "application/json"
    )


def _unknown(message: str) -> HTTPException:
    return HTTPException(401, message, {"www-authenticate": "Bearer"})


def _decode(body: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(body or b"{}", type=kind)
    except (UnicodeError, RecursionError):
        raise errors.InputError("The body is not valid JSON in UTF-8.") from None


async def _read(request: Request) -> bytes:
    body = bytearray()
    try:
        async for part in request.stream():
            body += part
            if len(body) > MAX_MESSAGE_BYTES:
                raise HTTPException(
                    413, f"The body is over the limit of {MAX_MESSAGE_BYTES:,} bytes: send less at once."
                )
    except ClientDisconnect:
        raise HTTPException(400, "The body broke off.") from None
    return bytes(body)
