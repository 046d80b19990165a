"""Streams articles through three replicas while things break, and then accounts for every message. Linux only.

    python -m benchmarks.chaos [--articles N] [--faults N] [--seed N]

The seed fixes the messages, the order of the faults and their victims, though not the instant at which each lands.
Of the messages, 1% are bad, 5% are sent twice and 2% are later revisions. Each fault strikes while its share of them
is being stored. The exit status is 1 if any check fails.
"""

import argparse
import json
import os
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice, pairwise
from random import Random

import msgspec
from msgspec.structs import replace

from benchmarks import deployment
from daemon.demo.sample import generate
from daemon.store import rebuilds
from daemon.store.database import Database
from tests.daemon.service.support import offsets_in_sql, read_topic
from tests.daemon.support import Daemon, Site, eventually
from tests.services.kafka import Kafka
from tests.services.postgres import Postgres

REPLICAS, PARTITIONS, SESSION_SECONDS = 3, 6, 3
FAULTS = ("kill", "freeze", "rebalance", "restart_broker", "restart_database", "kill_trainer")
BAD = (b"{%d", b"%d", b"\xff%d", b'{"id": "%d"}', b"[" * 2000 + b"%d")


@dataclass
class Stream:
    values: list[bytes] = field(default_factory=list)
    versions: dict[str, int] = field(default_factory=dict)
    """The newest of each article."""
    bad: Counter[bytes] = field(default_factory=Counter)


def make_stream(articles: int, random: Random) -> Stream:
    """A revision has the same text, so that a recount of today's labels must equal the count made on arrival."""
    stream, placed = Stream(), []
    for number, story in enumerate(generate(articles, seed=1000 + random.getrandbits(30))):
        versions = [1] + [1] * (random.random() < 0.05) + [2] * (random.random() < 0.02)
        stream.versions[story.id] = max(versions)
        for at, version in enumerate(versions):
            place = number + bool(at) * random.uniform(-0.05, 0.1) * articles
            placed.append((place, msgspec.json.encode(replace(story, labels=None, version=version))))
        if random.random() < 0.01:
            placed.append((number, value := random.choice(BAD) % number))
            stream.bad[value] += 1
    stream.values = [value for _, value in sorted(placed)]
    return stream


class Chaos:
    def __init__(self, site: Site, kafka: Kafka, postgres: Postgres, random: Random) -> None:
        self.site, self.kafka, self.postgres, self.random = site, kafka, postgres, random
        self.topic, self.output, self.dead = (
            kafka.create_topic(partitions=PARTITIONS),
            kafka.create_topic(),
            kafka.create_topic(),
        )
        site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=self.topic, batch_size=500)
        site.configure(kafka_output_topic=self.output, kafka_dead_letter_topic=self.dead)
        site.configure(kafka_session_timeout=SESSION_SECONDS, rebuild_automatically=False, training_threads=1)
        self.replicas = [site.start() for _ in range(REPLICAS)]
        self.trainers_killed = 0

    def until(self, condition: Callable[[], object]) -> None:
        """No replica may die of its own accord."""

        def check() -> object:
            for replica in self.replicas:
                assert replica.process.poll() is None, f"a replica has exited:\n{replica.log.read_text()[-3000:]}"
            return condition()

        eventually(check)

    def run(self, values: list[bytes], faults: list[str], report: Callable[[str], None]) -> None:
        edges = [len(values) * number // (len(faults) + 1) for number in range(len(faults) + 2)]
        for (first, last), fault in zip(pairwise(edges), [*faults, None], strict=True):
            self.until(lambda: all(replica.get("/readyz")[0] == 200 for replica in self.replicas))
            before = offsets_in_sql(self.site)
            with deployment.producer(self.kafka) as producer:
                sent = [producer.send(self.topic, values[at], partition=at % PARTITIONS) for at in range(first, last)]
                for future in sent:
                    future.get(120)
            if fault:
                self.until(lambda before=before: offsets_in_sql(self.site) > before)
                report(f"{fault}, with {last - offsets_in_sql(self.site):,} messages not yet stored")
                getattr(self, fault)(self.random.randrange(REPLICAS))
        self.until(lambda: offsets_in_sql(self.site) == len(values))

    def kill(self, victim: int) -> None:
        self.replicas[victim].process.kill()
        self._replace(victim)

    def freeze(self, victim: int) -> None:
        self.replicas[victim].process.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS + 2)
        self.replicas[victim].process.send_signal(signal.SIGCONT)

    def rebalance(self, victim: int) -> None:
        assert self.replicas[victim].stop() == 0, self.replicas[victim].log.read_text()[-3000:]
        self._replace(victim)

    def restart_broker(self, victim: int) -> None:
        self.kafka.stop(signal.SIGKILL if victim else None)
        self.kafka.start()

    def restart_database(self, victim: int) -> None:
        self.postgres.stop(signal.SIGQUIT if victim else None)
        time.sleep(1)
        self.postgres.start()

    def kill_trainer(self, victim: int) -> None:
        """A second rebuild is asked for at once, which the replicas then compete to run."""
        first = self._request_rebuild()
        self.until(lambda: self.site.count(f"rebuilds WHERE id = {first} AND outcome <> 'requested'"))
        for replica in self.replicas:
            for child in deployment.children(replica.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)
                    self.trainers_killed += 1
        self._request_rebuild()

    def end_leases(self) -> None:
        """As if their terms had passed, which spares a short run half a minute."""
        with closing(Database(self.site.database_url)) as database, database.write() as connection:
            connection.exec_driver_sql("UPDATE leases SET expires_at = now()")

    def close(self) -> None:
        for replica in self.replicas:
            with replica.process:
                replica.process.terminate()

    def _request_rebuild(self) -> int:
        with closing(Database(self.site.database_url)) as database:
            return database.transact(lambda connection: rebuilds.request(connection, "chaos")).id

    def _replace(self, victim: int) -> None:
        gone: Daemon = self.replicas[victim]
        with gone.process:
            self.replicas[victim] = self.site.start()


def audit(chaos: Chaos, stream: Stream) -> dict[str, bool]:
    """Each check, with whether it holds."""
    site = chaos.site
    unfinished = (
        "story_batches WHERE position IS NULL",
        "rebuilds WHERE finished_at IS NULL",
        "rejects WHERE NOT forwarded",
        "changes WHERE change_cursor > (SELECT coalesce(max(position), 0) FROM bookmarks WHERE name LIKE 'output%')",
    )
    chaos.until(lambda: not any(map(site.count, unfinished)))

    counted, stories = Counter[str](), 0
    for count, sectors in site.rows("SELECT stories, sectors FROM story_counts"):
        stories += count
        counted.update(sectors)
    one_a_story = site.rows("SELECT DISTINCT ON (fingerprint) labels FROM articles")
    recounted = Counter(sector for (labels,) in one_a_story for sector in labels or ["0"])
    promotions = [
        detail for (detail,) in site.rows("SELECT detail FROM audit_log WHERE action = 'promote model' ORDER BY id")
    ]
    promoted = [
        version for (version,) in site.rows("SELECT model_version FROM rebuilds WHERE outcome = 'promoted' ORDER BY id")
    ]
    states = {
        state["id"]: state for state in (json.loads(each.value) for each in read_topic(chaos.kafka, chaos.output))
    }
    sent_labels = {
        (name, s["sector"], s["score"], e["model_version"]) for name, e in states.items() for s in e["sectors"]
    }
    return {
        f"{len(stream.versions):,} articles are stored, each in its newest version": (
            dict(site.rows("SELECT article_id, version FROM article_status")) == stream.versions
        ),
        f"{stream.bad.total():,} bad messages are rejects, once each": (
            Counter(payload for (payload,) in site.rows("SELECT payload FROM rejects")) == stream.bad
        ),
        f"the monitor counted {len(one_a_story):,} stories once each, and its sector counts equal a recount": (
            (stories, counted) == (len(one_a_story), recounted)
        ),
        f"each of {len(promotions)} promotions replaced the one before, and had a rebuild of its own": (
            [each["version"] for each in promotions] == promoted
            and all(later["before"] == earlier["version"] for earlier, later in pairwise(promotions))
        ),
        "the output topic has every article, with the stored labels": (
            (states.keys(), sent_labels) == (stream.versions.keys(), site.stored_labels())
        ),
        "the dead-letter topic has every reject": (
            {each.value for each in read_topic(chaos.kafka, chaos.dead)} == stream.bad.keys()
        ),
    }


def run(
    site: Site, kafka: Kafka, postgres: Postgres, articles: int, faults: int, seed: int, hurry: bool = False
) -> dict[str, bool]:
    random, started = Random(seed), time.monotonic()
    stream, plan = make_stream(articles, random), list(islice(cycle(FAULTS), faults))
    random.shuffle(plan)
    with closing(Chaos(site, kafka, postgres, random)) as chaos:
        chaos.run(stream.values, plan, lambda event: print(f"{time.monotonic() - started:5.0f} s  {event}", flush=True))
        print(f"{len(stream.values):,} messages, {faults} faults, {chaos.trainers_killed} trainers killed")
        if hurry:
            chaos.end_leases()
        return audit(chaos, stream)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--articles", type=int, default=200_000)
    parser.add_argument("--faults", type=int, default=36, help=f"taken in turn from {', '.join(FAULTS)}")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with deployment.servers() as (folder, kafka, postgres):
        checks = run(deployment.sample_site(folder, postgres), kafka, postgres, **vars(arguments))
    for check, holds in checks.items():
        print(f"{'ok    ' if holds else 'FAILED'} {check}")
    raise SystemExit(not all(checks.values()))


if __name__ == "__main__":
    main()
