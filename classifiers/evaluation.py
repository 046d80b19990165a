"""Scores predictions against true labels. Macro-F1 averages over the sectors that are in both training and test."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.records import Predictions

PREVALENCE_GROUPS = (("frequent", 0.05), ("low", 0.0015), ("very low", 0.0))
"""Each has the sectors above this share of the training labels."""


@dataclass(frozen=True)
class SectorScore:
    sector: str
    training_count: int
    support: int
    predicted: int
    correct: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class GroupScore:
    group: str
    sectors: int
    precision: float
    recall: float
    micro_f1: float
    macro_f1: float


@dataclass(frozen=True)
class CalibrationBin:
    low: float
    high: float
    count: int
    mean_score: float
    share_correct: float


@dataclass(frozen=True)
class Report:
    articles: int
    micro_f1: float
    macro_f1: float
    precision: float
    recall: float
    sectors: list[SectorScore]
    groups: list[GroupScore]
    calibration: list[CalibrationBin]
    """Of the candidates that score 0.1 or more; the rest are so many that they would hide any error."""
    calibration_error: float
    """The mean gap between a bin's score and its share correct, weighted by count."""
    no_sector_articles: int
    no_sector_labelled: float | None
    """The share of them that were given a sector."""
    unknown_sectors: list[str]
    """True labels that the model has no examples of. They count as misses in recall and micro-F1."""


def evaluate(predictions: Predictions, truth: Sequence[Sequence[str]], training_counts: Mapping[str, int]) -> Report:
    names, true = predictions.sectors, [tuple(dict.fromkeys(labels)) for labels in truth]
    index = {name: at for at, name in enumerate(names)}
    articles = np.repeat(np.arange(len(true)), np.fromiter(map(len, true), np.intp))
    wanted = np.fromiter((index.get(label, -1) for labels in true for label in labels), np.int32)
    right = np.zeros(predictions.candidates.shape, np.bool_)
    found, places = np.nonzero(predictions.candidates[articles] == wanted[:, None])
    right[articles[found], places] = True
    support = Counter(label for labels in true for label in labels)
    predicted, correct = (
        Counter(names[candidate] for candidate in predictions.candidates[where].tolist())
        for where in (predictions.chosen, predictions.chosen & right)
    )
    sectors = [
        SectorScore(name, training_counts.get(name, 0), *counts, *_rates(*counts))
        for name in sorted(support | predicted)
        for counts in [(support[name], predicted[name], correct[name])]
    ]
    overall, calibration = _group("all", sectors), _calibration(predictions.scores, right)
    off_topic = np.array([not labels for labels in true], np.bool_)
    return Report(
        articles=len(true),
        micro_f1=overall.micro_f1,
        macro_f1=overall.macro_f1,
        precision=overall.precision,
        recall=overall.recall,
        sectors=sectors,
        groups=_by_prevalence(sectors, sum(training_counts.values())),
        calibration=calibration,
        calibration_error=_ratio(
            sum(part.count * abs(part.mean_score - part.share_correct) for part in calibration),
            sum(part.count for part in calibration),
        ),
        no_sector_articles=int(off_topic.sum()),
        no_sector_labelled=float(predictions.chosen[off_topic].any(axis=1).mean()) if off_topic.any() else None,
        unknown_sectors=[score.sector for score in sectors if score.support and not score.training_count],
    )


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _rates(support: int, predicted: int, correct: int) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    return _ratio(correct, predicted), _ratio(correct, support), _ratio(2 * correct, support + predicted)


def _group(name: str, sectors: list[SectorScore]) -> GroupScore:
    f1s = [score.f1 for score in sectors if score.support and score.training_count]
    totals = (sum(getattr(score, count) for score in sectors) for count in ("support", "predicted", "correct"))
    return GroupScore(name, len(f1s), *_rates(*totals), _ratio(sum(f1s), len(f1s)))


def _by_prevalence(sectors: list[SectorScore], training_labels: int) -> list[GroupScore]:
    groups, ceiling = [], float("inf")
    for name, share in PREVALENCE_GROUPS:
        floor = share * training_labels
        if members := [score for score in sectors if floor < score.training_count <= ceiling]:
            groups.append(_group(name, members))
        ceiling = floor
    return groups


def _calibration(scores: np.ndarray, right: np.ndarray) -> list[CalibrationBin]:
    tenth = np.minimum(scores * 10, 9).astype(np.int64)
    return [
        CalibrationBin(
            at / 10, (at + 1) / 10, int(inside.sum()), float(scores[inside].mean()), float(right[inside].mean())
        )
        for at in range(1, 10)
        if (inside := tenth == at).any()
    ]
