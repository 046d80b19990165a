"""Short versions of the long runs in `benchmarks`."""

from collections.abc import Callable
from pathlib import Path

from benchmarks import chaos, deployment, memory
from tests.daemon.support import Site
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres


def test_three_replicas_lose_nothing_under_each_kind_of_fault(tmp_path: Path, kafka: Kafka, postgres: Postgres) -> None:
    site = deployment.sample_site(tmp_path, postgres)
    checks = chaos.run(site, kafka, postgres, articles=7000, faults=len(chaos.FAULTS), seed=1, hurry=True)
    assert [check for check, holds in checks.items() if not holds] == []


def test_memory_stays_flat_on_endless_new_words(
    tmp_path: Path, kafka: Kafka, postgres_url: str, give_model: Callable
) -> None:
    resident = dict(memory.readings(give_model(Site(tmp_path, postgres_url)), kafka, articles=48_000, steps=4))
    assert resident[48_000] < resident[24_000] * (1 + memory.LIMIT)
