"""The console and the API with no stream behind them."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress

import structlog

from daemon.errors import UnavailableError
from daemon.http.server import serving
from daemon.service.health import Health
from daemon.service.model_follower import ModelFollower
from daemon.settings import Settings
from daemon.store.database import Database
from daemon.watch.trainers import running_requests
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

FOLLOW_SECONDS = 0.5


def serve(settings: Settings, database: Database, when_listening: Callable[[str], None]) -> None:
    """Serve the promoted model, and run the rebuilds that are asked for, until SIGTERM or Ctrl-C."""
    metrics, health = Metrics(), Health(settings.stall_timeout)
    follower = ModelFollower(database, settings, metrics)
    follower.current()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        serving(settings, database, metrics, health, lambda: follower.labeller) as address,
        running_requests(settings, database),
    ):
        when_listening(address)
        while True:
            try:
                health.stepped(None if follower.current() else "there is no model")
            except UnavailableError:
                health.stepped("the database cannot be used")
            metrics.last_step.set_to_current_time()
            time.sleep(FOLLOW_SECONDS)
