"""Liveness and readiness, which follow the loop's progress rather than the process's existence."""

import time
from collections.abc import Callable


class Health:
    def __init__(self, stall_timeout: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._stall_timeout, self._clock = stall_timeout, clock
        self._last_step = clock()
        self._waiting_for: str | None = "starting"

    def stepped(self, waiting_for: str | None = None) -> None:
        """The loop completed a turn. `waiting_for` says why it could do no work."""
        self._last_step, self._waiting_for = self._clock(), waiting_for

    def why_not_alive(self) -> str | None:
        silence = self._clock() - self._last_step
        return f"the loop has been stalled for {silence:.0f} s" if silence > self._stall_timeout else None

    def why_not_ready(self) -> str | None:
        return self.why_not_alive() or self._waiting_for
