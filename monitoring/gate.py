"""The gate: is a candidate model worse than the serving one?

Neither model is judged on an article that it was trained on. New labels and older ones are judged apart, so that bad
feedback cannot vouch for itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from monitoring.stories import Array

NEW, OLDER = "new", "older"
MICRO, MACRO, BARE = "micro-F1", "macro-F1", "no-sector accuracy"
RESAMPLES = 300
LEAST_ARTICLES = 10
TOLERANCE = {
    OLDER: {MICRO: 0.01, MACRO: 0.03, BARE: 0.05},
    NEW: {MICRO: 0.03, MACRO: 0.06, BARE: 0.08},
}
"""A smaller fall is never refused. On new labels the candidate's folds have less data than the serving model had."""
SECTOR_TOLERANCE = 0.15
DEVIATIONS, SECTOR_DEVIATIONS = 2.6, 3.7
"""A fall must be this many standard errors. There are hundreds of sectors, each a chance of a false alarm."""
LEAST_LABELS, LEAST_FIT = 15, 0.7
"""A batch must fit this share of the way from chance to the older labels' fit."""


@dataclass(frozen=True, slots=True)
class Check:
    labels: str
    measure: str
    articles: int
    serving: float
    candidate: float
    low: float
    high: float
    """With `low`, the 95% interval of the candidate's gain."""
    passed: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    passed: bool
    reasons: list[str]
    checks: list[Check]
    """A single sector's check is listed only where it failed."""


@dataclass(frozen=True, slots=True)
class Trial:
    """The matrices are (articles, sectors)."""

    sectors: Sequence[str]
    truth: sparse.csr_array
    serving: sparse.csr_array
    candidate: sparse.csr_array
    candidate_scores: sparse.csr_array
    is_new: Array
    """By article: the serving model was not trained on this label."""
    batches: Array
    known: Array
    """By sector: the serving model has it."""
    abstains: bool
    """Both models are meant to leave off-topic news without a sector. If not, such articles do not count."""


def judge(trial: Trial) -> Verdict:
    counted = trial.abstains | (np.diff(trial.truth.indptr) > 0)
    # An older label says nothing of a sector that came after it.
    checks = [
        *_compare(trial, NEW, np.flatnonzero(counted & trial.is_new), np.arange(len(trial.sectors))),
        *_compare(trial, OLDER, np.flatnonzero(counted & ~trial.is_new), np.flatnonzero(trial.known)),
    ]
    reasons = [
        *_unfounded_batches(trial),
        *(
            f"On the {check.labels} labels, {check.measure} falls from {check.serving:.3f} to {check.candidate:.3f}."
            for check in checks
            if not check.passed
        ),
    ]
    return Verdict(not reasons, reasons, checks)


def _compare(trial: Trial, labels: str, rows: Array, columns: Array) -> Iterator[Check]:
    """A paired Poisson bootstrap over articles. The first row of every result is the sample as it is."""
    if len(rows) < LEAST_ARTICLES:
        return
    truth, *models = (matrix[rows][:, columns] for matrix in (trial.truth, trial.serving, trial.candidate))
    is_bare = np.diff(trial.truth[rows].indptr) == 0
    parts = [truth, sparse.csr_array(is_bare[:, None])]
    for model in models:
        parts += [model * truth, model, sparse.csr_array((is_bare & (model.sum(axis=1) == 0))[:, None])]
    true, bare, *sums = _resampled(parts)
    pairs = [(sums[at], sums[at + 1] + true) for at in (0, 3)]
    by_sector = [_ratio(2 * right, size) for right, size in pairs]
    # A rarer sector's F1 turns on how the folds fell, which resampling articles does not show.
    present = (true > 0) & (true[0] >= LEAST_ARTICLES)

    def check(measure: str, articles: float, serving: Array, candidate: Array) -> Check:
        gain, error = float(candidate[0] - serving[0]), float((candidate - serving)[1:].std())
        overall = TOLERANCE[labels].get(measure)
        limit = max(overall, DEVIATIONS * error) if overall else max(SECTOR_TOLERANCE, SECTOR_DEVIATIONS * error)
        scores = float(serving[0]), float(candidate[0]), gain - 1.96 * error, gain + 1.96 * error
        return Check(labels, measure, int(articles), *scores, passed=-gain <= limit)

    yield check(MICRO, len(rows), *(_ratio(2 * right.sum(axis=1), size.sum(axis=1)) for right, size in pairs))
    if present.any():
        yield check(MACRO, len(rows), *(_ratio((f1 * present).sum(axis=1), present.sum(axis=1)) for f1 in by_sector))
    if bare[0, 0] >= LEAST_ARTICLES:
        yield check(BARE, bare[0, 0], *(_ratio(sums[at], bare)[:, 0] for at in (2, 5)))
    for at in np.flatnonzero(true[0] >= LEAST_ARTICLES):
        one = check(f"F1 of {trial.sectors[columns[at]]}", true[0, at], *(f1[:, at] for f1 in by_sector))
        if not one.passed:
            yield one


def _resampled(parts: Sequence[sparse.csr_array]) -> list[Array]:
    """Each part's column sums, as they are and then under each resample."""
    whole, random = sparse.hstack(parts, dtype=np.float32).T.tocsr(), np.random.default_rng(0)
    sums = [whole.sum(axis=1)[:, None]]
    sums += [whole @ random.poisson(size=(whole.shape[1], 20)).astype(np.float32) for _ in range(RESAMPLES // 20)]
    return np.split(np.hstack(sums).T.astype(np.float64), np.cumsum([part.shape[1] for part in parts])[:-1], axis=1)


def _ratio(part: Array, whole: Array) -> Array:
    return part / np.maximum(whole, 1)


def _unfounded_batches(trial: Trial) -> Iterator[str]:
    """A little bad feedback costs too little to be significant, but it shows in the labels themselves."""
    articles, fit = _fits(trial)
    is_new = trial.is_new[articles]
    if not is_new.any():
        return
    least = 0.5 + LEAST_FIT * (fit[~is_new].mean() - 0.5)
    batches, fit = trial.batches[articles[is_new]], fit[is_new]
    numbers, sizes = np.unique(batches, return_counts=True)
    for group in [*numbers[sizes >= LEAST_LABELS, None], numbers[sizes < LEAST_LABELS]]:
        own = fit[np.isin(batches, group)]
        if len(own) >= LEAST_LABELS and own.mean() + 2 * own.std() / np.sqrt(len(own)) < least:
            worst = [str(number) for number in group if fit[batches == number].mean() < least]
            yield (
                f"The labels of batch {', '.join(worst)} fit their articles far worse than the older labels do: "
                f"if they are wrong, run `sectorwire labels revoke {' '.join(worst)}`."
            )


def _fits(trial: Trial) -> tuple[Array, Array]:
    """Each label's article and its fit, which is the share of other articles that score lower for its sector.

    Even for corrections of the model's mistakes it is high on average. For labels that have nothing to do with their
    articles it is a half. No sector counts as one more sector.
    """
    bare = (np.diff(trial.truth.indptr) == 0) & trial.abstains
    truth = sparse.hstack([trial.truth, sparse.csr_array(bare[:, None])]).tocsc()
    best = trial.candidate_scores.max(axis=1).toarray().reshape(-1, 1)
    scores = sparse.hstack([trial.candidate_scores, sparse.csr_array(1 - best)]).tocsc()
    articles, fits = [np.zeros(0, np.int64)], [np.zeros(0)]
    for sector in np.flatnonzero(np.append(trial.known, True)):
        members = truth.indices[truth.indptr[sector] : truth.indptr[sector + 1]]
        # Of a smaller sector the model knows too little.
        if (~trial.is_new[members]).sum() >= LEAST_ARTICLES and len(members) < len(bare):
            column = scores[:, [sector]].toarray().ravel()
            others, own = np.sort(np.delete(column, members)), column[members]
            articles.append(members)
            fits.append(
                (np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")) / (2 * len(others))
            )
    return np.concatenate(articles), np.concatenate(fits)
