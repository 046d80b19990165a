"""What both papers learn with: rankings of terms, a linear SVM and Naive Bayes."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import ndtri
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from classifiers.compiled import Array

Ranking = Callable[[Array, Array, int, int], Array]
"""Scores terms from how many positives and negatives have each, and how many there are of both."""

_LEAST_RATE = 0.0005
"""Forman's (2003) limit, which keeps the normal quantile finite."""


def bi_normal_separation(hits: Array, false_hits: Array, positives: int, negatives: int) -> Array:
    rates = np.clip([hits / positives, false_hits / negatives], _LEAST_RATE, 1 - _LEAST_RATE)
    return np.abs(ndtri(rates[0]) - ndtri(rates[1]))


def best_terms(occurs: sparse.csr_array, positive: Array, ranking: Ranking, count: int) -> tuple[Array, Array]:
    """The best columns of a 0/1 matrix for one sector, and their scores."""
    scores = ranking(positive @ occurs, ~positive @ occurs, int(positive.sum()), int((~positive).sum()))
    terms = np.argsort(-scores, kind="stable")[:count]
    return terms, scores[terms]


def fit_svm(matrix: sparse.csr_array, positive: Array) -> tuple[Array, float]:
    """The weights and the bias, with hinge loss and a cost of 1."""
    indices, starts = sparse.safely_cast_index_arrays(matrix, np.int32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(loss="hinge", tol=0.01, random_state=0)
        svm.fit(sparse.csr_array((matrix.data, indices, starts), matrix.shape), positive)
    return svm.coef_[0], svm.intercept_[0]


def svm_decisions(known: sparse.csr_array, positive: Array, unseen: sparse.csr_array) -> Array:
    weights, bias = fit_svm(known, positive)
    return unseen @ weights + bias > 0


def bayes_probabilities(known: sparse.csr_array, positive: Array, unseen: sparse.csr_array) -> Array:
    return MultinomialNB().fit(known, positive).predict_proba(unseen)[:, 1]
