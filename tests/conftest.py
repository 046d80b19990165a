"""Fixtures for real services and corpora. A test that lacks one skips and names it, except in CI, where it fails."""

import os
import signal
from collections.abc import Callable, Generator, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import pytest
from hypothesis import HealthCheck, settings

from daemon.demo.sample import Sample, write_sample
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres
from tests.services.process import MissingToolError, Server
from tests.services.secure_kafka import SecureKafka

settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=2000)
settings.load_profile("quick")

AnyServer = TypeVar("AnyServer", bound=Server)
Report = TypeVar("Report", pytest.TestReport, pytest.CollectReport)


def _fail_skip_in_ci(report: Report) -> Report:
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return _fail_skip_in_ci((yield))


@pytest.fixture(scope="session", autouse=True)
def _without_own_settings() -> Iterator[None]:
    """A contributor's SECTORWIRE_DATABASE_URL must never be the one that a test writes to."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith("SECTORWIRE_")]:
            patch.delenv(name)
        yield


_CORPORA = os.environ.get("SECTORWIRE_CORPORA")


@pytest.fixture(scope="session")
def corpora(pytestconfig: pytest.Config) -> Path:
    """The folder of real corpora, which may not be redistributed."""
    if not _CORPORA or not (folder := pytestconfig.invocation_params.dir / _CORPORA).is_dir():
        pytest.skip("SECTORWIRE_CORPORA names no folder of corpora")
    return folder.resolve()


@pytest.fixture(scope="session")
def en_core_web_sm() -> str:
    """The name of spaCy's small English pipeline."""
    if not find_spec("en_core_web_sm"):
        pytest.skip("spaCy's en_core_web_sm is not installed")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def sample(tmp_path_factory: pytest.TempPathFactory) -> Sample:
    """The demo's made-up news, as JSON Lines: `train` and `test` with labels, and `stream`, which is `test` without."""
    return write_sample(tmp_path_factory.mktemp("sample"))


def _or_skip(make: Callable[[], AnyServer]) -> AnyServer:
    try:
        return make()
    except MissingToolError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def _broker(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Kafka]:
    with _or_skip(lambda: SecureKafka(tmp_path_factory.mktemp("kafka"))) as broker:
        yield broker
        broker.stop(signal.SIGKILL)


@pytest.fixture(scope="session")
def _cluster() -> Iterator[Postgres]:
    with _or_skip(Postgres) as cluster:
        yield cluster


@pytest.fixture
def kafka(_broker: Kafka) -> Kafka:
    """The session's broker, running even if an earlier test stopped it."""
    _broker.start()
    return _broker


@pytest.fixture
def postgres(_cluster: Postgres) -> Postgres:
    """The session's PostgreSQL, running even if an earlier test stopped it."""
    _cluster.start()
    return _cluster


@pytest.fixture
def postgres_url(postgres: Postgres) -> str:
    """A new, empty database, as postgresql://…"""
    return postgres.create_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request: pytest.FixtureRequest, tmp_path: Path) -> str:
    """A new, empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'sectorwire.db'}"
    return request.getfixturevalue("postgres_url")
