"""Runs the HTTP server beside the loop."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from daemon.errors import SettingsError
from daemon.http.app import create_app
from daemon.service.health import Health
from daemon.settings import Settings
from daemon.store.database import Database
from monitoring.metrics import Metrics


@contextmanager
def serving(settings: Settings, database: Database, metrics: Metrics, health: Health) -> Iterator[str]:
    """Serve on a thread until the block ends, and give the address."""
    app, host, port = create_app(metrics, health), settings.http_host, settings.http_port
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if (error.errno or 0) > 0 else "Unknown host"
        raise SettingsError(
            f"Cannot listen on {host}:{port} ({reason}): set SECTORWIRE_HTTP_PORT or SECTORWIRE_HTTP_HOST."
        ) from None
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    address = f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}"
    thread = Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield address
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
