"""Replays a labelled corpus through the real monitor, review, policy, trainer and gate, on the news's own clock."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifiers.leads import lead_words
from classifiers.records import Example, Progress, Recipe
from classifiers.text import fingerprints
from classifiers.training import train
from daemon.feeds.article import Article
from daemon.learning.review import POOL
from daemon.learning.rules import ADAPTING_LABELS, drift_rules, rebuild_policy
from daemon.learning.stories import current_scores
from daemon.retraining.building import packed_out_of_fold
from daemon.retraining.judging import Incumbent, verdict
from daemon.serving import Labeller, sector_ids
from daemon.settings import Settings
from daemon.store import candidates
from daemon.store.rebuilds import PROMOTED, REFUSED, SKIPPED
from daemon.taxonomy import Taxonomy
from monitoring import review
from monitoring.drift import DAY, WORDS, Monitor, Shift
from monitoring.policy import Situation
from monitoring.stories import Stories, join

STEP = 50
"""Articles between two decisions of the policy."""


@dataclass(frozen=True, slots=True)
class Plan:
    start: int
    """The first so many articles train the first model."""
    label_share: float
    delay_hours: float
    at_random: bool = False
    """Label a random sample, and not review's picks."""


@dataclass(frozen=True, slots=True)
class Rebuilt:
    position: int
    cause: str
    outcome: str
    labelled_articles: int
    reason: str | None = None


def watched(labeller: Labeller, articles: Sequence[Article], ids: Sequence[object], times: Sequence[float]) -> Stories:
    """Articles as the monitor would find them in the database."""
    packed = candidates.pack(labeller.predict(articles), labeller.sector_ids)
    words = lead_words([each.title for each in articles], [each.body for each in articles])
    return Stories(np.array(ids, object), np.array(times), words, *current_scores(packed, labeller.taxonomy))


class Replay:
    """A story's id here is its index among the articles, which must be labelled and in time order."""

    def __init__(
        self, articles: Sequence[Article], times: Sequence[float], settings: Settings, recipe: Recipe, plan: Plan
    ) -> None:
        self._articles, self._times, self._settings, self._recipe, self._plan = articles, times, settings, recipe, plan
        self._random, self._verdicts = np.random.default_rng(recipe.seed), dict[int, bool]()
        self.taxonomy = Taxonomy()
        self._labels = [tuple(sorted({self.taxonomy.ensure(n).name for n in each.labels or ()})) for each in articles]
        prints = fingerprints([each.title for each in articles], [each.body for each in articles])[plan.start :]
        self._firsts = np.sort(np.unique(prints, return_index=True)[1]) + plan.start
        """The stream's distinct stories."""
        self._archive = [self._example(at, 0, natural=True) for at in range(plan.start)]
        self._serving, self._built_on = self._train(), plan.start
        self.frozen = self._serving.labeller
        self._monitor, self._policy = Monitor(drift_rules(settings)), rebuild_policy(settings)
        self._unlabelled: Stories | None = None
        self._awaited: deque[tuple[float, Example]] = deque()
        self._past = Situation(last_rebuild=times[plan.start - 1], last_completed=times[plan.start - 1])
        self._lasting_at: dict[int, float] = {}
        self._budget, self._reviewed = 0.0, plan.start
        self.shifts: dict[int, Shift] = {}
        self.rebuilds: list[Rebuilt] = []

    @property
    def adaptive(self) -> Labeller:
        return self._serving.labeller

    @property
    def labels_given(self) -> int:
        return len(self._archive) - self._plan.start

    def run(self, progress: Progress) -> Stories:
        """Return every streamed article as the adaptive model labelled it, before any person did."""
        parts, total = [], len(self._articles)
        for first in range(self._plan.start, total, STEP):
            end = min(first + STEP, total)
            parts.append(self.score(self.adaptive, range(first, end)))
            now = self._times[end - 1]
            self._watch(parts[-1][np.isin(np.arange(first, end), self._firsts)])
            following = self._times[min(end + STEP, total) - 1]
            if following // DAY > now // DAY or end == total:
                self._review(end, now)
            self._decide(end, now)
            progress("Replaying", end - self._plan.start, total - self._plan.start)
        return join(parts)

    def score(self, labeller: Labeller, indices: Sequence[int]) -> Stories:
        return watched(labeller, [self._articles[at] for at in indices], indices, [self._times[at] for at in indices])

    def _watch(self, stories: Stories) -> None:
        self._unlabelled = stories if self._unlabelled is None else join([self._unlabelled, stories])[-POOL:]
        for shift in self._monitor.feed(stories):
            self.shifts[shift.number] = shift

    def _review(self, end: int, now: float) -> None:
        """A day's round of picks, whose labels come after the delay."""
        assert self._unlabelled is not None
        self._budget += self._plan.label_share * (end - self._reviewed)
        labelled = Counter(self.taxonomy.get(name).id for example in self._archive for name in example.labels)
        rising = [(s.kind == WORDS, m.key) for s in self._monitor.state.shifts for m in s.live if m.direction > 0]
        signals, words = ([key for is_word, key in rising if is_word == wanted] for wanted in (False, True))
        share = 1 if self._plan.at_random else self._settings.review_random_share
        picks = review.choose(self._unlabelled, int(self._budget), labelled, share, self._random, signals, words)
        for at, reason in picks:
            example = self._example(self._unlabelled.ids[at], end, natural=reason == review.RANDOM)
            self._awaited.append((now + self._plan.delay_hours * 3600, example))
        self._unlabelled = self._unlabelled[np.delete(np.arange(len(self._unlabelled)), [at for at, _ in picks])]
        self._budget, self._reviewed = self._budget - len(picks), end

    def _decide(self, end: int, now: float) -> None:
        while self._awaited and self._awaited[0][0] <= now:
            self._archive.append(self._awaited.popleft()[1])
        new, open_ = self._archive[self._built_on :], self._monitor.state.shifts
        unknown = Counter(name for example in new for name in example.labels if name not in self.adaptive.model.sectors)
        lasting = max((self._lasting_at.setdefault(each, now) for each in self._monitor.holding()), default=None)
        situation = replace(
            self._past,
            drifting=bool(open_),
            lasting_since=lasting,
            new_labels=len(new),
            new_sector_labels=max(unknown.values(), default=0),
        )
        if cause := self._policy.decide(now, situation):
            outcome, reason = self._rebuild() if new else (SKIPPED, None)
            self.rebuilds.append(Rebuilt(end - self._plan.start, cause, outcome, len(self._archive), reason))
            trained = now if new else self._past.last_automatic_training
            self._past = Situation(last_rebuild=now, last_completed=now, last_automatic_training=trained)

    def _rebuild(self) -> tuple[str, str | None]:
        candidate, self._built_on = self._train(), len(self._archive)
        gate = verdict(self._archive, candidate.out_of_fold, not self._recipe.every_article_has_sector, self._serving)
        if not gate.passed:
            return REFUSED, " ".join(gate.reasons)
        self._serving = candidate
        if self._unlabelled:
            self._unlabelled = self.score(self.adaptive, self._unlabelled.ids.tolist())
        state, rules = self._monitor.state, self._monitor.rules
        seen = self._firsts[: state.position]
        self._monitor = Monitor(rules, state, self.score(self.adaptive, seen[-rules.reference - STEP :].tolist()))
        self._monitor.rebase()
        labelled = np.array([int(example.id) for example in self._archive])
        self._monitor.adapt([s.number for s in state.shifts if (labelled >= seen[s.onset]).sum() >= ADAPTING_LABELS])
        return PROMOTED, None

    def _train(self) -> Incumbent:
        trained = train(self._archive, self._recipe, self._verdicts)
        ids = sector_ids(trained.model.sectors, self.taxonomy)
        return Incumbent(
            Labeller(0, trained.model, self.taxonomy, ids, self._settings.recall_bias, None),
            packed_out_of_fold(trained, range(len(self._archive)), self.taxonomy),
            {example.id: row for row, example in enumerate(self._archive)},
        )

    def _example(self, at: int, batch: int, natural: bool) -> Example:
        article = self._articles[at]
        return Example(f"{at:09}", article.title, article.body, self._labels[at], article.published_at, batch, natural)
