"""A PostgreSQL cluster of its own, as any user."""

import os
import pwd
import secrets
import shutil
import signal
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.services.process import HOST, MissingToolError, Server

_USER = "sectorwire"


def programs() -> Path:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        raise MissingToolError("PostgreSQL (initdb) is not installed")
    return Path(initdb).resolve().parent


def _memory() -> Path | None:
    """A roomy folder in RAM. Making and deleting a database for each test is slow on a disk."""
    shared = Path("/dev/shm")
    return shared if shared.is_dir() and shutil.disk_usage(shared).free > 8 << 30 else None


class Postgres(Server):
    """Leaving its `with` block deletes the data. Benchmarks ask for `durable`, which keeps fsync on."""

    stop_signal = signal.SIGINT  # the "fast" shutdown, which does not wait for clients; SIGQUIT is a crash

    def __init__(self, durable: bool = False) -> None:
        self.programs = programs()
        # Not under pytest's folder: PostgreSQL refuses to run as root, and no other user may enter that one.
        super().__init__(Path(tempfile.mkdtemp(prefix="sectorwire-postgres-", dir=None if durable else _memory())))
        self._durable = durable
        self._password = secrets.token_hex(12)
        (self.folder / "password").write_text(self._password)
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.run_as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = ["--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync"]
        self.prepare([str(self.programs / "initdb"), "-D", "data", "-U", _USER, *options])

    def command(self) -> list[str]:
        settings = [f"--listen_addresses={HOST}", "--unix_socket_directories=", f"--fsync={self._durable}"]
        return [str(self.programs / "postgres"), "-D", "data", "-p", str(self.port), *settings]

    def is_ready(self) -> bool:
        try:
            self._execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True

    def url(self, database: str) -> str:
        return f"postgresql://{_USER}:{self._password}@{HOST}:{self.port}/{database}"

    def create_database(self, like: str = "template1") -> str:
        """The URL of a new database: an empty one, or a copy of the one with that URL."""
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True, connect_timeout=10) as connection:
            connection.execute(statement)

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)
