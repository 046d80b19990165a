"""Checks of an installation. None of them changes anything: no schema is made, and no offset is committed."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from kafka import KafkaConsumer, TopicPartition
from sqlalchemy import make_url

from classifiers.errors import ClassifierError
from classifiers.ner import BUILTIN, PREFERRED, load_pipeline, resolve_pipeline
from daemon.errors import NoModelError, SectorwireError
from daemon.feeds import kafka_clients
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import DecodeError
from daemon.feeds.kafka_errors import translating_faults
from daemon.serving import Labeller, load_labeller
from daemon.settings import Settings
from daemon.store import schema
from daemon.store.database import Database

State = Literal["ok", "warning", "failed"]
PREVIEW_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    state: State
    detail: str


@dataclass(frozen=True, slots=True)
class Preview:
    """How one message of the topic would be read."""

    partition: int
    offset: int
    id: str | None = None
    title: str | None = None
    body_words: int | None = None
    sectors: list[str] | None = None
    reject: str | None = None


@dataclass(slots=True)
class Examination:
    settings: Settings
    previews: list[Preview] = field(default_factory=list)
    _labeller: Labeller | None = None

    def checks(self, messages: int | None) -> Iterator[Check]:
        """A failure ends the checks that rest on it. With `messages` None, Kafka is left out."""
        yield from _guarded("database", self._store)
        yield from _guarded("ner", self._ner)
        if messages is not None:
            yield from _guarded("broker", lambda: self._kafka(messages))

    def _store(self) -> Iterator[Check]:
        url = self.settings.resolved_database_url()
        no_model = Check("model", "failed", str(NoModelError()))
        if url.startswith("sqlite:///") and not (path := Path(make_url(url).database or "")).exists():
            yield Check("database", "ok", f"SQLite, to be made at {path} on first use.")
            yield no_model
            return
        with closing(Database(url)) as database:
            with database.read() as connection:
                found = schema.revision(connection)
            yield Check("database", "ok", database.address)
            if found is None:
                yield Check("schema", "ok", "The database is empty, and will be set up on first use.")
                yield no_model
            else:
                yield from _guarded("schema", lambda: self._schema(url))

    def _schema(self, url: str) -> Iterator[Check]:
        with closing(schema.open_database(url)) as database:
            yield Check("schema", "ok", f"Revision {schema.head()}.")
            yield from _guarded("model", lambda: self._model(database))

    def _model(self, database: Database) -> Iterator[Check]:
        self._labeller = labeller = load_labeller(database, self.settings)
        yield Check("model", "ok", f"Version {labeller.version} loads, with {len(labeller.model.sectors):,} sectors.")

    def _ner(self) -> Iterator[Check]:
        inherited = self._labeller.model.manifest["ner_pipeline"] if self._labeller else BUILTIN
        name = resolve_pipeline(self.settings.ner_pipeline, inherited)
        load_pipeline(name)
        if name == BUILTIN and not self.settings.ner_pipeline:
            remedy = f"for better company names, run `python -m spacy download {PREFERRED}` in sectorwire's environment"
            yield Check("ner", "warning", f"The built-in rules are in use: {remedy}.")
        else:
            yield Check("ner", "ok", f"The pipeline {name} loads.")

    def _kafka(self, messages: int) -> Iterator[Check]:
        topic = self.settings.kafka_topic
        with closing(kafka_clients.consumer(self.settings)) as consumer, translating_faults(self.settings):
            topics = consumer.topics()
            yield Check("broker", "ok", f"{self.settings.kafka_bootstrap_servers} answers.")
            for name, value in self.settings:
                if name.startswith("kafka_") and name.endswith("_topic") and value and value not in topics:
                    yield Check("topic", "failed", f"This user sees no topic {value}: create it, or change {name}.")
            if topic not in topics:
                return
            partitions = [TopicPartition(topic, number) for number in sorted(consumer.partitions_for_topic(topic))]
            starts, ends = consumer.beginning_offsets(partitions), consumer.end_offsets(partitions)
            held = sum(ends.values()) - sum(starts.values())
            yield Check("topic", "ok", f"{topic} has {len(partitions):,} partition(s), and {held:,} messages.")
            if messages:
                spans = {each: range(max(starts[each], ends[each] - messages), ends[each]) for each in partitions}
                self.previews = [self._preview(record) for record in _read(consumer, spans)[-messages:]]
                yield self._verdict()

    def _preview(self, record: Any) -> Preview:
        try:
            articles = Decoder(self.settings).decode(record.value, record.key)
        except DecodeError as error:
            return Preview(record.partition, record.offset, reject=f"{error.cause}: {error.detail}")
        if not articles:
            return Preview(record.partition, record.offset)
        article = articles[0]
        sectors = [label.sector for label in self._labeller.results([article])[0].sectors] if self._labeller else None
        return Preview(record.partition, record.offset, article.id, article.title, len(article.body.split()), sectors)

    def _verdict(self) -> Check:
        rejects, total = [each.reject for each in self.previews if each.reject], len(self.previews)
        if not total:
            return Check("messages", "warning", "There is none to preview: `sectorwire publish FILE` sends some.")
        if not rejects:
            return Check("messages", "ok", f"The latest {total:,} decode.")
        state: State = "failed" if len(rejects) == total else "warning"
        return Check("messages", state, f"{len(rejects):,} of the latest {total:,} would be rejects ({rejects[-1]}).")


def _guarded(name: str, checks: Callable[[], Iterator[Check]]) -> Iterator[Check]:
    try:
        yield from checks()
    except (SectorwireError, ClassifierError) as error:
        yield Check(name, "failed", str(error))


def _read(consumer: KafkaConsumer, spans: dict[TopicPartition, range]) -> list[Any]:
    """The messages in these spans of offsets, oldest first. The consumer is in no group."""
    consumer.assign(list(spans))
    for partition, span in spans.items():
        consumer.seek(partition, span.start)
    records: list[Any] = []
    deadline = time.monotonic() + PREVIEW_SECONDS
    while time.monotonic() < deadline and any(consumer.position(each) < span.stop for each, span in spans.items()):
        for partition, polled in consumer.poll(200).items():
            records += [record for record in polled if record.offset in spans[partition]]
    return sorted(records, key=lambda record: record.timestamp)
