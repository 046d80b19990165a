"""The backtest: how a model that learns from the stream compares with one that was trained once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.records import Progress, Recipe
from daemon.errors import InputError
from daemon.feeds.article import Article
from daemon.learning.replay import Plan, Rebuilt, Replay, watched
from daemon.settings import Settings
from daemon.taxonomy import Taxonomy
from monitoring.drift import DAY
from monitoring.stories import Stories

PERIODS, LEAST_PERIOD = 8, 200
UNDATED_A_DAY = 300


@dataclass(frozen=True, slots=True)
class Score:
    micro_f1: float
    macro_f1: float


@dataclass(frozen=True, slots=True)
class Comparison:
    until: int
    """The articles streamed by its end."""
    articles: int
    frozen: Score
    adaptive: Score


@dataclass(frozen=True, slots=True)
class Backtest:
    stream: Comparison
    """Each article is scored by the model that served when it came, before anyone labelled it."""
    periods: list[Comparison]
    test: Comparison | None
    """The first and the last model, on articles that were held out."""
    labels_given: int
    drift_events: int
    lasting_events: int
    rebuilds: list[Rebuilt]


def backtest(
    articles: Sequence[Article],
    test: Sequence[Article],
    settings: Settings,
    recipe: Recipe,
    plan: Plan,
    progress: Progress,
) -> Backtest:
    if len(articles) <= plan.start:
        raise InputError(
            f"There are only {len(articles):,} labelled articles, so none is left to replay: lower --start."
        )
    articles, times = _in_time_order(articles)
    progress("Training the first model", 0, 1)
    replay = Replay(articles, times, settings, recipe, plan)
    adaptive, frozen = replay.run(progress), replay.score(replay.frozen, range(plan.start, len(articles)))
    streamed, taxonomy = articles[plan.start :], replay.taxonomy

    def compare(first: int, end: int) -> Comparison:
        scores = (_score(each[first:end], streamed[first:end], taxonomy) for each in (frozen, adaptive))
        return Comparison(end, end - first, *scores)

    edges = np.linspace(0, len(streamed), min(max(len(streamed) // LEAST_PERIOD, 1), PERIODS) + 1).astype(int).tolist()
    held_out = (watched(each, test, range(len(test)), [0] * len(test)) for each in (replay.frozen, replay.adaptive))
    return Backtest(
        stream=compare(0, len(streamed)),
        periods=list(map(compare, edges, edges[1:])),
        test=Comparison(len(streamed), len(test), *(_score(each, test, taxonomy) for each in held_out))
        if test
        else None,
        labels_given=replay.labels_given,
        drift_events=len(replay.shifts),
        lasting_events=sum(shift.lasting for shift in replay.shifts.values()),
        rebuilds=replay.rebuilds,
    )


def _in_time_order(articles: Sequence[Article]) -> tuple[Sequence[Article], list[float]]:
    """An article with no date stays behind the one before it. With no dates at all, the file's order is the time."""
    dated = [each.published_at.timestamp() for each in articles if each.published_at]
    if not dated:
        return articles, [at * DAY / UNDATED_A_DAY for at in range(len(articles))]
    times = [dated[0]]
    for article in articles:
        times.append(article.published_at.timestamp() if article.published_at else times[-1])
    order = np.argsort(times[1:], kind="stable").tolist()
    return [articles[at] for at in order], sorted(times[1:])


def _score(stories: Stories, articles: Sequence[Article], taxonomy: Taxonomy) -> Score:
    """Macro-F1 is over the replayed corpus's sectors that these articles have, whether or not a model knows them."""
    true, given, right = Counter[object](), Counter[object](), Counter[object]()
    for article, sectors, chosen in zip(articles, stories.sectors, stories.chosen, strict=True):
        own = {sector.id if (sector := taxonomy.find(name)) else name for name in article.labels or ()}
        true.update(own)
        given.update(sectors[chosen].tolist())
        right.update(own.intersection(sectors[chosen].tolist()))
    each = [2 * right[key] / (true[key] + given[key]) for key in true if isinstance(key, int)]
    return Score(2 * right.total() / max(true.total() + given.total(), 1), sum(each) / max(len(each), 1))
