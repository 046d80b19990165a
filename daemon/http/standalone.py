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
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)

FOLLOW_SECONDS = 0.5


def serve(settings: Settings, database: Database, when_listening: Callable[[str], None]) -> None:
    """Serve the promoted model until SIGTERM or Ctrl-C."""
    metrics, health = Metrics(), Health(settings.stall_timeout)
    follower = ModelFollower(database, settings, metrics)
    labeller = follower.current()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(settings, database, metrics, health, lambda: labeller) as address:
        when_listening(address)
        while True:
            try:
                labeller = follower.current()
                health.stepped(None if labeller else "there is no model")
            except UnavailableError:
                health.stepped("the database cannot be used")
            metrics.last_step.set_to_current_time()
            time.sleep(FOLLOW_SECONDS)
