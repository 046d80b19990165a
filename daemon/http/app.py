"""The routes."""

from collections.abc import Callable

from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from daemon.service.health import Health
from monitoring.metrics import Metrics


def create_app(metrics: Metrics, health: Health) -> Starlette:
    def scrape(request: Request) -> Response:
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(metrics.registry), headers={"content-type": content_type})

    return Starlette(
        routes=[
            Route("/metrics", scrape),
            Route("/healthz", _probe(health.why_not_alive)),
            Route("/readyz", _probe(health.why_not_ready)),
        ]
    )


def _probe(why_not: Callable[[], str | None]) -> Callable[[Request], Response]:
    def answer(request: Request) -> Response:
        reason = why_not()
        return PlainTextResponse(f"{reason or 'ok'}\n", 503 if reason else 200)

    return answer
