from collections.abc import Iterator
from contextlib import closing

import pytest

from daemon.store import sectors
from daemon.store.database import Database
from daemon.store.schema import open_database
from tests.daemon.store.support import SECTORS


@pytest.fixture
def database(database_url: str) -> Iterator[Database]:
    """Each kind of database in turn, with the three `SECTORS`."""
    with closing(open_database(database_url)) as opened:
        with opened.write() as connection, sectors.editing(connection) as taxonomy:
            for name in SECTORS:
                taxonomy.ensure(name)
        yield opened
