"""The routes. Metrics, probes and the console's empty page are open; all data needs a token."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from daemon.http import openapi
from daemon.http.api import GROUPS
from daemon.http.backend import Backend
from daemon.http.endpoints import FAULTS, PREFIX, Problem, authenticate, json_response
from daemon.service.health import Health
from monitoring.metrics import Metrics

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# With Trusted Types required and no policy allowed, the browser refuses to parse any string as markup.
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


def create_app(backend: Backend, metrics: Metrics, health: Health) -> Starlette:
    def description(request: Request) -> Response:
        authenticate(backend, request.headers.get("authorization", ""))
        return json_response(openapi.describe(GROUPS))

    def missing(request: Request) -> Response:
        authenticate(backend, request.headers.get("authorization", ""))
        raise HTTPException(404, f"There is no such endpoint for {request.method}: see {PREFIX}/openapi.json.")

    routes = [
        *(endpoint.route(backend) for group in GROUPS for endpoint in group.endpoints),
        Route(f"{PREFIX}/openapi.json", description),
        Route("/api/{rest:path}", missing, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
        *_monitoring_routes(metrics, health),
        *_console_routes(),
    ]
    handlers: dict[Any, Any] = {kind: partial(_fault, status) for kind, status in FAULTS.items()}
    handlers[HTTPException] = _refusal
    return Starlette(routes=routes, exception_handlers=handlers)


def create_metrics_app(metrics: Metrics, health: Health) -> Starlette:
    return Starlette(routes=_monitoring_routes(metrics, health))


def _monitoring_routes(metrics: Metrics, health: Health) -> list[Route]:
    return [
        Route("/metrics", partial(_scrape, metrics)),
        Route("/healthz", partial(_probe, health.why_not_alive)),
        Route("/readyz", partial(_probe, health.why_not_ready)),
    ]


def _console_routes() -> list[Route]:
    return [
        Route("/" if file.name == "index.html" else f"/console/{file.name}", partial(_asset, file.read_bytes(), kind))
        for file in (files(__package__) / "console").iterdir()
        if (kind := _MEDIA_TYPES.get(PurePath(file.name).suffix))
    ]


# These are coroutines so that they answer even while every worker thread waits for the database.
async def _scrape(metrics: Metrics, request: Request) -> Response:
    encode, content_type = choose_encoder(request.headers.get("accept", ""))
    return Response(encode(metrics.registry), headers={"content-type": content_type})


async def _probe(why_not: Callable[[], str | None], request: Request) -> Response:
    reason = why_not()
    return PlainTextResponse(f"{reason or 'ok'}\n", 503 if reason else 200)


async def _asset(content: bytes, media_type: str, request: Request) -> Response:
    return Response(content, headers=_PAGE_HEADERS, media_type=media_type)


async def _fault(status: int, request: Request, error: Exception) -> Response:
    return json_response(Problem(str(error).encode(errors="backslashreplace").decode()), status)


async def _refusal(request: Request, error: HTTPException) -> Response:
    return json_response(Problem(error.detail), error.status_code, error.headers)
