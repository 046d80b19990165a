"""Fits the combiner and the thresholds on out-of-fold opinions, so that the model knows when to give no sector.

An article's best candidate is nearly always right in an archive where every article has a sector, and a combiner that
learnt only that would label all off-topic news. So articles in no sector are made to count as a fair share of the
cases. Where there are too few, the rest are imitated, by hiding the true sectors of other articles.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.archive import Archive
from classifiers.combiner import Cases, Combiner, fit_combiner, probabilities
from classifiers.compiled import Array
from classifiers.ensemble import Ensemble, Fold
from classifiers.evidence import Opinions, gather
from classifiers.records import Recipe
from classifiers.thresholds import choose_thresholds

OFF_TOPIC_SHARE = 0.15
"""The least share of the stream that is taken to have no sector."""
IMITATED_SHARE = 1.0
ENOUGH_OFF_TOPIC = 200
"""With this many articles in no sector, none is imitated."""
MOST_CASES = 60_000
_HIDDEN_MARGIN = -1.0
_LEAST_NATURAL = 100


@dataclass(frozen=True)
class Calibration:
    combiner: Combiner
    thresholds: Array
    sectors: Array
    """(articles, k): the out-of-fold candidates."""
    scores: Array


def calibrate(archive: Archive, ensemble: Ensemble, recipe: Recipe) -> Calibration:
    count, random = len(archive.sectors), np.random.default_rng(recipe.seed)
    weights, imitated = _article_weights(archive, recipe.every_article_has_sector)
    labels, doubted = archive.labels(), archive.indicator(ensemble.doubted)
    sectors = np.empty((len(archive), ensemble.folds[0].opinions.sectors.shape[1]), np.int32)
    for fold in ensemble.folds:
        sectors[fold.articles] = fold.opinions.sectors
    truth = _look_up(labels, sectors)
    sure = weights[:, None] * ~_look_up(doubted, sectors)

    parts = []
    for fold in ensemble.folds:
        right, weight, room = truth[fold.articles], sure[fold.articles], MOST_CASES * len(fold.articles) / len(archive)
        parts.append(_sample(fold.opinions, fold, right, weight, room, random))
        if imitated:
            weight = imitated * weight * ~right * right.any(axis=1, keepdims=True)
            parts.append(_sample(_hide(fold.opinions, right), fold, np.zeros_like(right), weight, room / 2, random))
    cases = Cases(*map(np.concatenate, zip(*parts, strict=True)))
    if "combiner" in recipe.without:
        cases.inputs[:, 1:] = 0
    combiner = fit_combiner(cases, count, recipe.seed, recipe.threads)

    scores = np.empty(sectors.shape, np.float32)
    for fold in ensemble.folds:
        inputs = gather(fold.opinions, fold.cooccurrence.together)
        scores[fold.articles] = probabilities(combiner, inputs, fold.opinions.sectors)
    case_scores = probabilities(combiner, cases.inputs[None], cases.sectors[None])[0]
    missed = weights @ labels - np.bincount(sectors.ravel(), (sure * truth).ravel(), count)
    support = missed + np.bincount(cases.sectors, cases.weights * cases.truth, count)
    thresholds = choose_thresholds(cases.sectors, case_scores, cases.truth, cases.weights, support, labels.sum(axis=0))
    return Calibration(combiner, thresholds, sectors, scores)


def _article_weights(archive: Archive, every_article_has_sector: bool) -> tuple[Array, float]:
    """How much each article counts, and how much its imitation of an off-topic one does."""
    weights = (archive.natural | (archive.natural.sum() < _LEAST_NATURAL)).astype(np.float32)
    off_topic = archive.members[-1]
    if every_article_has_sector:
        weights[off_topic] = 0
        return weights, 0.0
    real = float(weights[off_topic].sum())
    shortage = max(0.0, 1 - real / ENOUGH_OFF_TOPIC)
    share = real / weights.sum()
    if 0 < share < OFF_TOPIC_SHARE:
        weights[off_topic] *= max(1.0, (1 - shortage) * OFF_TOPIC_SHARE / share * (1 - share) / (1 - OFF_TOPIC_SHARE))
    return weights, IMITATED_SHARE * shortage * max(0.0, 1 - share / OFF_TOPIC_SHARE)


def _look_up(indicator: sparse.csr_array, sectors: Array) -> Array:
    articles = np.repeat(np.arange(len(sectors)), sectors.shape[1])
    return indicator[articles, sectors.ravel()].reshape(sectors.shape) > 0


def _hide(opinions: Opinions, truth: Array) -> Opinions:
    """The opinions as they would be if the article's true sectors were not in the taxonomy."""
    margins = np.where(truth, np.minimum(opinions.margins, _HIDDEN_MARGIN), opinions.margins)
    return opinions._replace(margins=margins)


def _sample(
    opinions: Opinions, fold: Fold, truth: Array, weights: Array, room: float, random: np.random.Generator
) -> Cases:
    """About `room` cases at most. Most candidates are plainly right or wrong, and a few of those can stand for all."""
    against = np.where(truth, -opinions.margins, opinions.margins + opinions.rote[:, :, 0])
    chance = np.clip(np.exp(6 * np.minimum(against + 0.6, 0)), 0.05, 1) * (weights > 0)
    chance *= min(1.0, room / max(chance.sum(), 1))
    drawn = random.random(chance.shape) < chance
    inputs = gather(opinions, fold.cooccurrence.together)[drawn]
    return Cases(inputs, opinions.sectors[drawn], truth[drawn], (weights[drawn] / chance[drawn]).astype(np.float32))
