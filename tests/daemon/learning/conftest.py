import pytest

from daemon.demo.sample import USUAL_MIX
from tests.daemon.learning.support import news, stream
from tests.daemon.support import Site


@pytest.fixture(scope="session")
def articles():
    return news((300, USUAL_MIX))


@pytest.fixture
def streamed(trained, articles):
    stream(trained, articles)
    return trained


@pytest.fixture
def on_either_database(tmp_path, database_url, give_model, articles):
    site = give_model(Site(tmp_path, database_url))
    stream(site, articles)
    return site
