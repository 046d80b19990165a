"""All the linear scores of an article, in one pass over sparse weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.compiled import Array, kernel
from classifiers.solver import Rows


@dataclass(frozen=True)
class Scorer:
    """Feature f adds weights[i] to the score columns[i], for i in starts[f]:starts[f+1]."""

    starts: Array
    columns: Array
    weights: Array
    biases: Array

    @classmethod
    def of(cls, scores: Sequence[tuple[Array, Array, float]], width: int) -> "Scorer":
        """From each score's features, their weights and its bias."""
        features, weights, biases = zip(*scores, strict=True)
        return cls(*by_feature(features, weights, width), np.array(biases, np.float32))

    def __call__(self, rows: Rows) -> Array:
        """(rows, scores)"""
        return _score(rows, self.starts, self.columns, self.weights, self.biases)

    def weights_of(self, score: int, features: Array) -> Array:
        shape = len(self.starts) - 1, len(self.biases)
        matrix = sparse.csr_array((self.weights, self.columns.astype(np.int32), self.starts.astype(np.int32)), shape)
        return matrix[features][:, [score]].toarray().ravel()


def by_feature(features: Sequence[Array], values: Sequence[Array], width: int) -> tuple[Array, Array, Array]:
    """Regroups each score's features and values by feature: where each begins, the scores' numbers, and the values."""
    joined = np.concatenate(features)
    order = np.argsort(joined, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(joined, minlength=width))).astype(np.uint32)
    owners = np.repeat(np.arange(len(features), dtype=np.uint16), [len(own) for own in features])
    return starts, owners[order], np.concatenate(values, dtype=np.float32)[order]


@kernel
def _score(rows: Rows, starts: Array, columns: Array, weights: Array, biases: Array) -> Array:
    scores = np.empty((len(rows.starts) - 1, len(biases)), np.float32)
    for row in range(len(scores)):
        sums = scores[row]
        sums[:] = biases
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            feature, value = np.uint64(rows.columns[at]), rows.values[at]
            for entry in range(starts[feature], starts[feature + np.uint64(1)]):
                sums[columns[entry]] += value * weights[entry]
    return scores
