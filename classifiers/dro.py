"""Distributional Random Oversampling (Moreo, Esuli and Sebastiani, SIGIR 2016), for one sector.

An article x gains a latent block with one dimension for each training article k, filled by n draws from

    p(k | x)  ∝  Σ_t  Ŵ[k,t] · x[t] · s[t]

where Ŵ is the training matrix with columns that sum to 1, s is each term's importance, and n is the article's length.
Drawing a term and then an article from that term's column gives this with no N×N matrix. Positives are expanded again
and again, each time differently, until they make up a set share of the examples.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from classifiers.compiled import Array, inline, kernel
from classifiers.rows import Rows


def mutual_information(hits: Array, false_hits: Array, positives: Array | int, negatives: int) -> Array:
    """Between a term and the sector, in nats, from how many positives and negatives have the term."""
    total = positives + negatives

    def entropy(*counts: Array | int) -> Array:
        return -np.asarray(sum(xlogy(count / total, count / total) for count in counts))

    joint = entropy(hits, false_hits, positives - hits, negatives - false_hits)
    term = entropy(hits + false_hits, total - hits - false_hits)
    return np.maximum(term + entropy(positives, negatives) - joint, 0)


def copies_for(positive: Array, share: float) -> Array:
    """Indices of the rows to expand: each negative once, and the positives in turn until they are `share` of all."""
    positives, negatives = np.flatnonzero(positive), np.flatnonzero(~positive)
    wanted = max(len(positives), int(np.ceil(share * len(negatives) / (1 - share))))
    return np.concatenate([negatives, np.resize(positives, wanted if len(positives) else 0)])


@dataclass(frozen=True)
class LatentSpace:
    """The distribution p(k | x) of a training matrix."""

    terms: Rows
    """Ŵᵀ"""
    size: int
    """The number of training articles."""
    importance: Array
    """s, which is zero for a term that no training article has."""

    @classmethod
    def of(cls, training: Rows, importance: Array) -> "LatentSpace":
        terms = _unit_columns(training, len(importance))
        return cls(terms, len(training.starts) - 1, (importance * (np.diff(terms.starts) > 0)).astype(np.float32))

    def expand(self, rows: Rows, chosen: Array, lengths: Array, seed: int) -> Rows:
        """[x ; latent block of length 1] for the chosen rows. Latent dimension k is column terms + k."""
        return _expand(rows, chosen, lengths, self.importance, self.terms, self.size, seed)

    def expectation(self, weights: Array) -> Array:
        """(terms, 4): all that `expected_score` needs of an SVM's weights [w ; u] and of the training matrix.

        The columns are w, g = s ⊙ Ŵᵀu, s, and q = s² ⊙ the squared length of each column of Ŵ.
        """
        return _expectation(self.terms, self.importance, weights.astype(np.float32))


@kernel
def _unit_columns(rows: Rows, width: int) -> Rows:
    """The transposed matrix, with rows that sum to 1."""
    starts, sums = np.zeros(width + 2, np.int64), np.zeros(width, np.float32)
    for at in range(rows.starts[-1]):
        starts[rows.columns[at] + 2] += 1
        sums[rows.columns[at]] += rows.values[at]
    starts, articles, values = np.cumsum(starts), np.empty_like(rows.columns), np.empty_like(rows.values)
    for row in range(len(rows.starts) - 1):
        for at in range(rows.starts[row], rows.starts[row + 1]):
            term = rows.columns[at]
            articles[starts[term + 1]], values[starts[term + 1]] = row, rows.values[at] / sums[term]
            starts[term + 1] += 1
    return Rows(starts[:-1], articles, values)


@kernel
def _expectation(terms: Rows, importance: Array, weights: Array) -> Array:
    table = np.empty((len(importance), 4), np.float32)
    for term, mass in enumerate(importance):
        folded = squares = 0.0
        for at in range(terms.starts[term], terms.starts[term + 1]):
            folded += terms.values[at] * weights[len(importance) + terms.columns[at]]
            squares += terms.values[at] ** 2
        table[term, 0], table[term, 1] = weights[term], mass * folded
        table[term, 2], table[term, 3] = mass, mass * mass * squares
    return table


@inline
def _pick(cumulative: Array, first: int, count: int, fraction: float) -> int:
    """The index among cumulative[first:first+count] at which that fraction of the last is passed."""
    target = fraction * cumulative[first + count - 1]
    while count > 1:
        half = count // 2
        first += half * (cumulative[np.uint64(first + half - 1)] <= target)
        count -= half
    return first


@kernel
def _expand(rows: Rows, chosen: Array, lengths: Array, importance: Array, terms: Rows, size: int, seed: int) -> Rows:
    reach = np.empty(len(terms.values), np.float32)
    for term in range(len(importance)):
        total = 0.0
        for at in range(terms.starts[term], terms.starts[term + 1]):
            total += terms.values[at]
            reach[at] = total
    most = np.sum(rows.starts[chosen + 1] - rows.starts[chosen] + np.minimum(lengths[chosen], size))
    starts, columns = np.zeros(len(chosen) + 1, np.int64), np.empty(most + 1, np.int32)
    values, mass = np.empty(most + 1, np.float32), np.empty(len(importance), np.float32)
    drawn, random, end = np.zeros(size, np.float32), np.uint64(seed), 0
    for place, row in enumerate(chosen):
        first, count, total = rows.starts[row], rows.starts[row + 1] - rows.starts[row], 0.0
        for at in range(count):
            columns[end + at], values[end + at] = rows.columns[first + at], rows.values[first + at]
            total += values[end + at] * importance[columns[end + at]]
            mass[at] = total
        latent = end = end + count
        squares = 0.0
        for _ in range(lengths[row] if total > 0 else 0):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            high, low = random >> np.uint64(42), random >> np.uint64(20) & np.uint64(2**22 - 1)
            term = rows.columns[first + _pick(mass, 0, count, high / 2**22)]
            article = terms.columns[
                _pick(reach, terms.starts[term], terms.starts[term + 1] - terms.starts[term], low / 2**22)
            ]
            columns[end] = article
            end += drawn[article] == 0
            squares += 2 * drawn[article] + 1
            drawn[article] += 1
        for at in range(latent, end):
            values[at], drawn[columns[at]] = drawn[columns[at]] / np.sqrt(squares), 0
            columns[at] += len(importance)
        starts[place + 1] = end
    return Rows(starts, columns[:end], values[:end])
