"""Runs the HTTP server beside the loop."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Thread

import structlog
import uvicorn
from starlette.applications import Starlette

from daemon.errors import SettingsError
from daemon.http.app import create_app, create_metrics_app
from daemon.http.backend import Backend
from daemon.http.links import address_of, listen
from daemon.service.health import Health
from daemon.serving import Labeller
from daemon.settings import Settings
from daemon.store.database import Database
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


@contextmanager
def serving(
    settings: Settings,
    database: Database,
    metrics: Metrics,
    health: Health,
    labeller: Callable[[], Labeller | None] = lambda: None,
) -> Iterator[str]:
    """Serve on a thread until the block ends, and give the address."""
    app = create_app(Backend(settings, database, labeller), metrics, health)
    with ExitStack() as stack:
        address = stack.enter_context(_running(app, settings.http_host, settings.http_port, "HTTP"))
        if settings.metrics_port is not None:
            open_part = create_metrics_app(metrics, health)
            second = stack.enter_context(_running(open_part, settings.metrics_host, settings.metrics_port, "METRICS"))
            log.info("Metrics have a port of their own", address=second)
        yield address


@contextmanager
def _running(app: Starlette, host: str, port: int, setting: str) -> Iterator[str]:
    try:
        listener = listen(host, port)
    except OSError as error:
        reason = os.strerror(error.errno or 0) if (error.errno or 0) > 0 else "Unknown host"
        raise SettingsError(
            f"Cannot listen on {host}:{port} ({reason}): set SECTORWIRE_{setting}_PORT or SECTORWIRE_{setting}_HOST."
        ) from None
    # asyncio does not set this on a socket made elsewhere, and each answer's body would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    options = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(options)
    address = address_of(host, listener.getsockname()[1])
    thread = Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield address
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
