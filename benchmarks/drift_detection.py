"""False alarms, delay of detection, and the rebuild policy's restraint, on real articles with default settings.

python -m benchmarks.drift_detection [--corpus reuters] [--runs 20] [--seed 0]
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from benchmarks import corpora
from classifiers.records import Example, Recipe
from classifiers.text import fingerprints
from classifiers.training import train
from daemon.feeds.article import Article
from daemon.learning.replay import watched
from daemon.learning.rules import drift_rules, rebuild_policy
from daemon.serving import Labeller, sector_ids
from daemon.settings.learning import LearningSettings
from daemon.taxonomy import Taxonomy
from monitoring.drift import DAY, WORDS, Monitor, Shift
from monitoring.policy import Situation
from monitoring.stories import Array, Stories, widen

SETTINGS = LearningSettings(rebuild_cooldown_hours=0)
CORPORA = {
    "reuters": (("reuters-train", "reuters-test"), 2000),
    "ohsumed": (("ohsumed-train", "ohsumed-test"), 2000),
    "finance": (("finance-2017-2020",), 1000),
}


@dataclass(frozen=True)
class Stream:
    stories: Stories
    """Distinct, in their real order, and unseen by the model that scored them."""
    truth: Array
    """(stories, sector ids)"""

    def recall(self, sector: int) -> float:
        return self.stories.has(sector)[self.truth[:, sector]].mean()

    def sectors(self, least: int, least_recall: float = 0.7) -> list[int]:
        sizes = self.truth.sum(axis=0)
        return [at for at in np.flatnonzero(sizes >= least).tolist() if self.recall(at) >= least_recall]


def prepare(examples: Sequence[Example], trained_on: int) -> Stream:
    taxonomy = Taxonomy()
    for name in sorted({name for example in examples for name in example.labels}):
        taxonomy.ensure(name)
    model = train(examples[:trained_on], Recipe(ner_pipeline="builtin")).model
    labeller = Labeller(1, model, taxonomy, sector_ids(model.sectors, taxonomy), 0, None)
    firsts = np.sort(np.unique(fingerprints(*corpora.texts(examples)), return_index=True)[1])
    rest = [examples[at] for at in firsts if at >= trained_on]
    times = [each.published_at.timestamp() if each.published_at else 0 for each in rest]
    stories = watched(labeller, [Article(e.id, e.title, e.body) for e in rest], [e.id for e in rest], times)
    names = ["", *(sector.name for sector in taxonomy.sectors.values())]
    return Stream(stories, corpora.indicator([each.labels for each in rest], names))


def shifts(stories: Stories) -> list[Shift]:
    return Monitor(drift_rules(SETTINGS)).feed(stories)


def shuffled(stream: Stream, random: np.random.Generator) -> list[Shift]:
    return shifts(stream.stories[random.permutation(len(stream.stories))])


def surge(stream: Stream, sector: int, before: int, random: np.random.Generator) -> float:
    """The stories from a rise of 1% to 5% until the sector is named. No story comes twice unless they run out."""
    inside, outside = (random.permutation(np.flatnonzero(stream.truth[:, sector] == side)) for side in (True, False))
    is_inside = random.random(before + 1000) < np.repeat([0.01, 0.05], [before, 1000])
    rows = np.empty(len(is_inside), int)
    rows[is_inside], rows[~is_inside] = np.resize(inside, is_inside.sum()), np.resize(outside, (~is_inside).sum())
    named = (s for s in shifts(stream.stories[rows]) if s.kind != WORDS and sector in [move.key for move in s.moves])
    return min((shift.position - before for shift in named if shift.position > before), default=inf)


def permuted(stream: Stream, before: int, random: np.random.Generator) -> float:
    """The stories until any event, after the sectors that have 20 stories or more have swapped their shares."""
    order = random.permutation(len(stream.stories))
    first, rest = order[:before], order[before:]
    sizes = stream.truth[rest].sum(axis=0)
    sectors = np.flatnonzero(sizes >= 20)
    drawn = random.choice(sectors, 300, p=random.permutation(sizes[sectors]) / sizes[sectors].sum())
    stocks = {at: iter(np.resize(rest[stream.truth[rest, at]], 300)) for at in sectors}
    rows = np.concatenate([first, [next(stocks[at]) for at in drawn]])
    return min((s.position - before for s in shifts(stream.stories[rows]) if s.position > before), default=inf)


def requests(stories: Stories) -> list[tuple[float, set[int]]]:
    """The day of each rebuild that the policy asks for, with the signals that have lasted. No labels come."""
    monitor, policy = Monitor(drift_rules(SETTINGS)), rebuild_policy(SETTINGS)
    asked, lasting_at, last = [], {}, stories.times[0]
    for first in range(0, len(stories), 50):
        now = stories.times[: first + 50].max()
        monitor.feed(stories[first : first + 50])
        lasting = [shift for shift in monitor.state.shifts if shift.number in monitor.holding()]
        since = max((lasting_at.setdefault(shift.number, now) for shift in lasting), default=None)
        if policy.decide(now, Situation(lasting_since=since, last_rebuild=last, last_completed=last)):
            held = {move.key for s in lasting for move in s.live if move.days >= SETTINGS.drift_persistence_days}
            asked.append((now // DAY, held))
            last = now
    return asked


def injected(stream: Stream, sector: int, day: float, random: np.random.Generator) -> Stories:
    """From a day on, 4% more of the stream is in the sector."""
    stories = stream.stories
    places = np.flatnonzero((stories.times // DAY >= day) & (random.random(len(stories)) < 0.04 / 0.96))
    extra = np.resize(random.permutation(np.flatnonzero(stream.truth[:, sector])), len(places))
    rows = np.insert(np.arange(len(stories)), places, extra)
    return replace(stories[rows], times=np.insert(stories.times, places, stories.times[places]))


def in_real_order(stream: Stream, runs: int, random: np.random.Generator) -> None:
    days = np.unique(stream.stories.times // DAY)
    asked = np.searchsorted(days, [day for day, _ in requests(stream.stories)])
    most = max(((asked >= first) & (asked < first + 5)).sum() for first in range(len(days)))
    print(f"Real order: {len(shifts(stream.stories))} events, and {len(asked)} rebuilds in {len(days)} days with news")
    print(f"  {5 * len(asked) / len(days):.2f} in five days on average, and at most {most}")
    sectors = [at for at in stream.sectors(60) if stream.truth[:, at].mean() < 0.1]
    first_day = np.searchsorted(days, stream.stories.times[1000] // DAY) + 1
    any_cause = named = 0
    for _ in range(runs):
        sector, at = random.choice(sectors), random.integers(first_day, len(days) - 4)
        found = [
            held
            for day, held in requests(injected(stream, sector, days[at], random))
            if days[at] <= day <= days[at + 4]
        ]
        any_cause, named = any_cause + bool(found), named + any(sector in held for held in found)
    print(f"  4-point surges with a rebuild in five such days: {any_cause} of {runs}; for that very sector: {named}")


def many_sectors(stream: Stream, random: np.random.Generator) -> Stream:
    """200 made-up sectors of Zipf's sizes, at 1.6 labels a story, give more chances of a false alarm."""
    weights = 1 / np.arange(5, 205)
    drawn = np.sort(random.choice(200, (len(stream.stories), 2), p=weights / weights.sum()), axis=1) + 1
    chosen = (random.random(drawn.shape) < 0.8) & (np.diff(drawn, prepend=0) > 0)
    return Stream(replace(stream.stories, sectors=drawn, scores=widen(chosen * 0.9, 2), chosen=chosen), stream.truth)


def report(stream: Stream, runs: int, seed: int) -> None:
    random, size = np.random.default_rng(seed), len(stream.stories)
    start = time.process_time()
    alarms = sum(bool(shuffled(stream, random)) for _ in range(runs))
    cost = (time.process_time() - start) / runs / size * 1e6
    print(f"Shuffled, {size:,} stories: {alarms} of {runs} runs raise an event; {cost:.1f} µs a story")
    alarms = sum(bool(shuffled(many_sectors(stream, random), random)) for _ in range(runs))
    print(f"  with 200 made-up sectors: {alarms} of {runs}")
    sectors = stream.sectors(60)
    for before in (2000, 5000) if size > 8000 else (2000,):
        for name, limit, delays in (
            ("1% to 5%", 1000, [surge(stream, random.choice(sectors), before, random) for _ in range(runs)]),
            ("Permuted", 300, [permuted(stream, before, random) for _ in range(runs)]),
        ):
            found = sum(delay <= limit for delay in delays)
            print(f"{name}, after {before:,}: {found} of {runs} within {limit:,}; median {np.median(delays):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", choices=CORPORA, default="reuters")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names, trained_on = CORPORA[options.corpus]
    stream = prepare([example for name in names for example in corpora.read(name)], trained_on)
    report(stream, options.runs, options.seed)
    if options.corpus == "reuters":
        in_real_order(stream, options.runs, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
