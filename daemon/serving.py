"""The promoted model, ready to label articles under today's sector names."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import starmap

import msgspec
import numpy as np
from numpy.typing import NDArray

from classifiers.encoding import utf8
from classifiers.labelling import Traces
from classifiers.model import Model
from classifiers.ner import LiveNer
from classifiers.records import Predictions
from daemon.batch import texts
from daemon.errors import NoModelError
from daemon.feeds.article import Article
from daemon.feeds.errors import FileError
from daemon.settings.model import ModelSettings
from daemon.store import installation, models, sectors
from daemon.store.articles import Scored
from daemon.store.database import Database
from daemon.taxonomy import Taxonomy

MOST_THREADS = 4
"""With more, the part of labelling that holds the GIL would keep them waiting."""
_live_ner = cache(LiveNer)


class Label(msgspec.Struct, gc=False):
    sector: str
    score: float


class Result(msgspec.Struct, gc=False):
    """An article's labels as users get them in JSON."""

    id: str
    model_version: int
    sectors: list[Label]
    companies: list[str]


@dataclass(frozen=True, slots=True)
class Labeller:
    version: int
    model: Model
    taxonomy: Taxonomy
    sector_ids: NDArray[np.int64]
    """The id of each of `model.sectors`."""
    recall_bias: float
    live_ner: LiveNer | None

    def predict(self, articles: Sequence[Article]) -> Predictions:
        return self._with_live_names(self.model.predict(*texts(articles), self.recall_bias), articles)

    def results(self, articles: Sequence[Article]) -> list[Result]:
        predictions = self.predict(articles)
        return [
            Result(article.id, self.version, list(starmap(Label, labels)), companies)
            for article, labels, companies in zip(articles, predictions.labels(), predictions.companies, strict=True)
        ]

    def json_lines(self, chunks: Iterable[Sequence[Article]]) -> Iterator[bytes]:
        """The results of each chunk, in order, from several threads. A fault in reading comes after all before it."""
        threads = 1 if self.live_ner else min(os.cpu_count() or 1, MOST_THREADS)
        pending: deque[Future[bytes]] = deque()
        with ThreadPoolExecutor(threads) as workers:
            try:
                for chunk in chunks:
                    pending.append(
                        workers.submit(lambda own: msgspec.json.Encoder().encode_lines(self.results(own)), chunk)
                    )
                    while pending and (len(pending) > threads or pending[0].done()):
                        yield pending.popleft().result()
            except FileError:
                yield from map(Future.result, pending)
                raise
            yield from map(Future.result, pending)

    def score(self, articles: Sequence[Article], arrivals: Sequence[int]) -> Scored:
        """All that the store keeps of these articles."""
        titles, bodies = map(utf8, texts(articles))
        traces = Traces.room(len(articles))
        predictions = self._with_live_names(self.model.predict(titles, bodies, self.recall_bias, traces), articles)
        return Scored(articles, arrivals, (titles, bodies), *traces, predictions, self.sector_ids, self.version)

    def _with_live_names(self, predictions: Predictions, articles: Sequence[Article]) -> Predictions:
        return (
            replace(predictions, companies=self.live_ner.companies(*texts(articles))) if self.live_ner else predictions
        )


def sector_ids(names: Sequence[str], taxonomy: Taxonomy) -> NDArray[np.int64]:
    return np.array([taxonomy.get(name).id for name in names], np.int64)


def load_labeller(database: Database, settings: ModelSettings, version: int | None = None) -> Labeller:
    """Load a stored model, by default the promoted one."""
    with database.read() as connection:
        if version is None:
            version = installation.load(connection).model_version
        if version is None:
            raise NoModelError
        stored = models.load(connection, version)
        taxonomy = sectors.load(connection)
    model = Model.from_bytes(stored.weights)
    today = {
        name: sector.name if (sector := taxonomy.current(sector_id)) else None
        for name, sector_id in zip(model.sectors, stored.sector_ids, strict=True)
    }
    if moved := {name: current for name, current in today.items() if name != current}:
        model = model.with_sectors(moved)
    pipeline = settings.ner_pipeline or stored.manifest["ner_pipeline"]
    live_ner = _live_ner(pipeline) if settings.ner_on_every_article else None
    return Labeller(version, model, taxonomy, sector_ids(model.sectors, taxonomy), settings.recall_bias, live_ner)
