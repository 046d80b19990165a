"""What the servers share: a port, a log, and a child process that can be stopped and started again."""

import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

HOST = "127.0.0.1"
_PATIENCE_SECONDS = 120


class MissingToolError(Exception):
    """A program that the server needs is not installed. The message names it."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


class Server(ABC):
    """Keeps its port and its data from one start to the next."""

    stop_signal = signal.SIGTERM

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = free_port()
        self.log = folder / "server.log"
        self.process: subprocess.Popen[bytes] | None = None
        self.run_as: dict[str, Any] = {}

    @abstractmethod
    def command(self) -> list[str]: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    def start(self) -> None:
        """Returns once clients are served. Does nothing if they are already."""
        if self.process and self.process.poll() is None:
            return
        self.process = self.launch(self.command())
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop(signal.SIGKILL)
                raise self._failure("did not start")
            time.sleep(0.1)

    def stop(self, how: signal.Signals | None = None) -> None:
        """Shuts down in good order, unless given a signal such as SIGKILL."""
        if self.process:
            self.process.send_signal(how or self.stop_signal)
            try:
                self.process.wait(_PATIENCE_SECONDS)
            finally:
                self.process.kill()
                self.process = None

    def restart(self) -> None:
        self.stop()
        self.start()

    def launch(self, command: list[str]) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.folder, **self.run_as
            )

    def prepare(self, command: list[str]) -> None:
        if self.launch(command).wait() != 0:
            raise self._failure("could not be set up")

    def _failure(self, problem: str) -> RuntimeError:
        return RuntimeError(f"{type(self).__name__} {problem}:\n{self.log.read_text(errors='replace')[-3000:]}")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
