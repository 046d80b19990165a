"""Runs the real command line, in this process or as a child."""

import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar
from unittest.mock import patch

import pytest
from sqlalchemy import text

from daemon.cli import main
from daemon.settings import Settings, load_settings
from daemon.store.database import Database

T = TypeVar("T")

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    def json(self) -> Any:
        return json.loads(self.out)

    def lines(self) -> list[Any]:
        return [json.loads(line) for line in self.out.splitlines()]


class Site:
    """An installation: a folder to work in, and its settings as variables."""

    def __init__(self, folder: Path, database_url: str) -> None:
        self.folder, self.database_url = folder, database_url
        self.variables: dict[str, str] = {}
        self.configure(database_url=database_url, http_port=0, ner_pipeline="builtin", kafka_session_timeout=3)

    def configure(self, **settings: object) -> None:
        self.variables |= {f"SECTORWIRE_{name.upper()}": str(value) for name, value in settings.items()}

    def settings(self) -> Settings:
        with patch.dict(os.environ, self.variables), chdir(self.folder):
            return load_settings()

    def attempt(self, *arguments: object) -> Outcome:
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
        with (
            patch.dict(os.environ, self.variables),
            patch.object(sys, "argv", ["sectorwire", *map(str, arguments)]),
            chdir(self.folder),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as ending,
        ):
            main()
        return Outcome(int(ending.value.code or 0), out.buffer.getvalue().decode(), err.getvalue())

    def run(self, *arguments: object) -> Outcome:
        outcome = self.attempt(*arguments)
        assert outcome.status == 0, outcome.err
        return outcome

    def refusal(self, *arguments: object) -> str:
        """The one sentence of a command that must fail."""
        outcome = self.attempt(*arguments)
        assert outcome.status == 1
        assert outcome.err.splitlines()[-1].startswith("Error: ")
        return outcome.err.splitlines()[-1]

    @contextmanager
    def daemon(self, *arguments: object) -> Iterator["Daemon"]:
        daemon = self.start(*arguments)
        with daemon.process:
            try:
                yield daemon
            finally:
                daemon.process.kill()
                print(daemon.log.read_text())

    def start(self, *arguments: object) -> "Daemon":
        """A daemon that the caller must stop."""
        command = [sys.executable, "-m", "daemon", "run", *map(str, arguments)]
        with NamedTemporaryFile(dir=self.folder, suffix=".log", delete=False) as log:
            variables = os.environ | self.variables
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, cwd=self.folder, env=variables)
        return Daemon(process, Path(log.name))

    def write(self, name: str, content: str) -> Path:
        (self.folder / name).write_text(content, encoding="utf-8")
        return self.folder / name

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with closing(Database(self.database_url)) as database, database.read() as connection:
            return [tuple(row) for row in connection.execute(text(query))]

    def count(self, table: str = "article_status") -> int:
        return self.rows(f"SELECT count(*) FROM {table}")[0][0]

    def stored_labels(self) -> set[tuple[str, str, float, int]]:
        return set(self.rows("SELECT article_id, sector, score, model_version FROM article_labels"))

    def classified_labels(self, file: Path) -> set[tuple[str, str, float, int]]:
        return {
            (line["id"], label["sector"], label["score"], line["model_version"])
            for line in self.run("classify", file).lines()
            for label in line["sectors"]
        }


@dataclass(frozen=True)
class Daemon:
    process: subprocess.Popen[bytes]
    log: Path

    def until(self, condition: Callable[[], T]) -> T:
        """Wait for a condition, which the daemon must live to see."""

        def check() -> T:
            assert self.process.poll() is None, "the daemon has exited"
            return condition()

        return eventually(check)

    def logged(self, words: str) -> dict[str, Any]:
        def find() -> list[str]:
            return [line for line in self.log.read_text().splitlines(True) if words in line and line.endswith("\n")]

        return json.loads(self.until(find)[0])

    def get(self, path: str) -> tuple[int, str]:
        address = self.logged("Listening")["address"].removeprefix("http://")
        with closing(HTTPConnection(address)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def memory(self, kind: str = "VmRSS") -> float:
        """Resident megabytes, or with VmHWM their peak. Linux only."""
        return megabytes(self.process.pid, kind)

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)


def megabytes(pid: int, kind: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{kind}:")[2].split()[0]) / 1024


def eventually(condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result
