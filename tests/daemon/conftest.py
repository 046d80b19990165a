"""Installations to test, with and without a model."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pytest

from classifiers.records import silent
from daemon.demo.sample import Sample
from daemon.retraining.building import Candidate, build
from daemon.store import installation, models
from daemon.store.schema import open_database
from tests.daemon.support import Site


def sqlite_site(folder: Path) -> Site:
    return Site(folder, f"sqlite:///{folder / 'sectorwire.db'}")


@pytest.fixture(scope="session")
def _candidate(sample: Sample, tmp_path_factory: pytest.TempPathFactory) -> Candidate:
    site = sqlite_site(tmp_path_factory.mktemp("training"))
    site.run("import", sample.train)
    with closing(open_database(site.database_url)) as database:
        return build(database, site.settings(), silent)


@pytest.fixture(scope="session")
def give_model(sample: Sample, _candidate: Candidate) -> Callable[[Site], Site]:
    """Imports the sample, and promotes a model of it that is trained once a session."""

    def give(site: Site) -> Site:
        site.run("import", sample.train)
        with closing(open_database(site.database_url)) as database, database.write() as connection:
            version = models.save(connection, _candidate.model, _candidate.out_of_fold)
            installation.promote(connection, version, installation.load(connection).generation, "test")
        return site

    return give


@pytest.fixture
def site(tmp_path: Path) -> Site:
    """Empty, on SQLite."""
    return sqlite_site(tmp_path)


@pytest.fixture
def trained(site: Site, give_model: Callable[[Site], Site]) -> Site:
    return give_model(site)
