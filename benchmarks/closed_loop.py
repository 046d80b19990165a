"""The whole loop on real Kafka and PostgreSQL, with two replicas, default settings and no operator.

    python -m benchmarks.closed_loop [--sectors ship ...]

A sector that was withheld from training surges to 10%. Once drift is raised, 20 labels go to the feedback topic. When
both replicas have changed model, more articles come, and their stored labels are scored.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import mean

import msgspec

from benchmarks import corpora, deployment
from benchmarks.new_sector import SECTORS, Scenario, reuters, scenario
from classifiers.records import Example
from daemon.feeds.article import Article
from tests.daemon.support import Daemon, Site
from tests.services.kafka import Kafka

PARTITIONS = 2


@dataclass(frozen=True)
class Outcome:
    events: list[dict]
    """Those raised during the surge."""
    early_events: int
    rebuilds: list[tuple[str, str]]
    served_by: list[int]
    """How many of the later articles each replica stored."""
    f1: float
    later_stories: int


def messages(examples: Sequence[Example]) -> list[bytes]:
    return [msgspec.json.encode(Article(each.id, each.title, each.body)) for each in examples]


def close_loop(site: Site, kafka: Kafka, case: Scenario, sector: str) -> Outcome:
    topic, feedback = kafka.create_topic(partitions=PARTITIONS), kafka.create_topic()
    site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=topic, kafka_feedback_topic=feedback)
    site.configure(kafka_session_timeout=10)
    site.run("import", corpora.write(case.archive, site.folder / "archive.jsonl"))
    site.run("retrain", "--wait")
    sent: list[str] = []
    with ExitStack() as stack:
        replicas = [stack.enter_context(site.daemon()) for _ in range(2)]
        until = replicas[0].until

        def send(examples: Sequence[Example]) -> None:
            sent.extend(each.id for each in examples)
            deployment.publish(kafka, topic, messages(examples), PARTITIONS)
            until(lambda: site.count() == len(sent) and not site.count("story_batches WHERE position IS NULL"))

        until(lambda: all(_partitions(each) == 1 for each in replicas))
        send(case.calm)
        early = site.count("drift_events")
        send(case.surge)
        events = site.run("drift", "--json").json()["events"][early:]
        labels = [msgspec.json.encode({"id": each.id, "labels": each.labels}) for each in case.feedback]
        deployment.publish(kafka, feedback, labels, 1)
        until(lambda: site.count("rebuilds WHERE cause <> 'manual' AND finished_at IS NOT NULL"))
        ((version,),) = site.rows("SELECT model_version FROM installation")
        until(lambda: all(deployment.metrics(each)["sectorwire_model_version"] == version for each in replicas))
        before = list(map(_stored, replicas))
        send(case.later)
        until(lambda: sum(map(_stored, replicas)) == len(sent))
        served_by = [_stored(each) - had for each, had in zip(replicas, before, strict=True)]
        assert [each.stop() for each in replicas] == [0, 0]

    assert sorted(name for (name,) in site.rows("SELECT article_id FROM article_status")) == sorted(sent)
    assert site.rows("SELECT sum(stories) FROM story_counts") == [(len(sent),)]
    later, true = {each.id for each in case.later}, {each.id for each in case.later if sector in each.labels}
    given = {name for name, label, *_ in site.stored_labels() if label == sector} & later
    rebuilds = site.rows("SELECT cause, outcome FROM rebuilds WHERE cause <> 'manual' ORDER BY id")
    return Outcome(events, early, rebuilds, served_by, 2 * len(given & true) / (len(given) + len(true)), len(true))


def _partitions(replica: Daemon) -> int:
    return sum(name.startswith("sectorwire_kafka_lag_messages") for name in deployment.metrics(replica))


def _stored(replica: Daemon) -> int:
    return int(deployment.metrics(replica).get("sectorwire_articles_total new", 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sectors", nargs="+", default=SECTORS)
    sectors, examples, lines = parser.parse_args().sectors, reuters(), []
    with deployment.servers() as (folder, kafka, postgres):
        for left_in in (False, True):
            f1s = []
            for sector in sectors:
                case = scenario(examples, sector, left_in)
                run = close_loop(Site(folder, postgres.create_database()), kafka, case, sector)
                seen = [
                    (
                        each["kind"],
                        each["position"] - len(case.calm),
                        each["sectors"] or [w["name"] for w in each["words"]],
                    )
                    for each in run.events
                ]
                f1s.append(run.f1)
                lines.append(
                    f"{sector}: F1 {run.f1:.2f} on {run.later_stories}; {run.rebuilds}; replicas {run.served_by}"
                )
                lines.append(f"  {run.early_events} events before the surge, and in it: {seen}")
            lines.append(f"Old stories {'left in' if left_in else 'removed'}: mean F1 {mean(f1s):.3f}\n")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
