"""Whether a replica's memory stays flat on a stream that never stops bringing new words and names. Linux only.

    python -m benchmarks.memory [--articles N]

The articles go through real Kafka and PostgreSQL, with the drift monitor on. Each has a new id, a new
company and five new words. Resident memory is read after each tenth of them, and the exit status is 1 if the last
reading is 10% above the first.
"""

import argparse
from collections.abc import Iterator
from itertools import count, cycle, islice

import msgspec

from benchmarks import deployment
from daemon.demo.sample import generate
from daemon.feeds.article import Article
from tests.daemon.service.support import offsets_in_sql
from tests.daemon.support import Site
from tests.services.kafka import Kafka

PARTITIONS = 4
LIMIT = 0.1
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def endless_news() -> Iterator[bytes]:
    for number, story in zip(count(), cycle(generate(2000, seed=7))):
        name = f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}"
        word = name.translate(_LETTERS)
        news = f"{word.title()} Holdings Inc said {word}a {word}b {word}c {word}d {word}e."
        yield msgspec.json.encode(Article(name, story.title, f"{news} {story.body}", source=f"wire {number % 50}"))


def readings(site: Site, kafka: Kafka, articles: int, steps: int = 10) -> Iterator[tuple[int, float]]:
    """The articles stored and the resident megabytes, after each step."""
    topic, news, step = kafka.create_topic(partitions=PARTITIONS), endless_news(), articles // steps
    site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic, kafka_session_timeout=10)
    daemon = site.start()
    with daemon.process:
        try:
            for done in range(step, articles + 1, step):
                deployment.publish(kafka, topic, islice(news, step), PARTITIONS)
                daemon.until(lambda done=done: offsets_in_sql(site) == done)
                daemon.until(lambda: not site.count("story_batches WHERE position IS NULL"))
                yield done, daemon.memory()
        finally:
            daemon.process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--articles", type=int, default=2_000_000)
    articles, resident = parser.parse_args().articles, []
    with deployment.servers() as (folder, kafka, postgres):
        for done, megabytes in readings(deployment.sample_site(folder, postgres), kafka, articles):
            print(f"{done:>10,} articles: {megabytes:.0f} MB", flush=True)
            resident.append(megabytes)
    print(f"Growth: {(growth := resident[-1] / resident[0] - 1):.1%}")
    raise SystemExit(growth >= LIMIT)


if __name__ == "__main__":
    main()
