from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pytest

from daemon.demo.sample import generate, write_articles
from daemon.feeds.article import Article
from daemon.http.server import serving
from daemon.service.health import Health
from daemon.serving import load_labeller
from daemon.store.schema import open_database
from monitoring.metrics import Metrics
from tests.daemon.http.client import Client
from tests.daemon.support import Site


@dataclass(frozen=True)
class Served:
    site: Site
    stream: list[Article]
    stranger: Client
    reader: Client
    editor: Client
    operator: Client


@pytest.fixture
def served(tmp_path, database_url, give_model) -> Iterator[Served]:
    """The API over a model and 200 stored articles, on each database."""
    site, stream = give_model(Site(tmp_path, database_url)), generate(200, seed=1)
    site.run("run", "--from", write_articles(tmp_path / "stream.jsonl", stream, labelled=False))
    secrets = [
        site.run("tokens", "create", role, "--role", role).out.strip() for role in ("reader", "editor", "operator")
    ]
    with closing(open_database(database_url)) as database:
        labeller = load_labeller(database, site.settings())
        with serving(site.settings(), database, Metrics(), Health(60), lambda: labeller) as address:
            yield Served(site, stream, *(Client(address, secret) for secret in (None, *secrets)))
