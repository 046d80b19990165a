import numpy as np
import pytest
from sklearn.svm import LinearSVC

from classifiers.candidates import no_candidates, offer
from classifiers.rows import as_matrix, as_rows, pack, restrict, unpack
from classifiers.scorer import Scorer, linear_scores
from classifiers.solver import solve
from tests.classifiers.support import random_matrix


@pytest.mark.parametrize("seed", range(3))
def test_each_lane_is_the_svm_of_its_own_rows_and_stretch(seed):
    random, matrix = np.random.default_rng(seed), random_matrix(80, 30, 0.2, seed)
    signs, costs = random.choice(np.float32([-1, 1]), 80), random.choice(np.float32([0, 0.5, 2]), (80, 8))
    stretch = random.uniform(0.3, 3, (30, 8)).astype(np.float32)
    weights = solve(pack(as_rows(matrix)), signs, costs, stretch, np.zeros_like(costs), 1e-4)
    for lane, scale in enumerate(np.sqrt(stretch.T)):
        peer = LinearSVC(tol=1e-8).fit(matrix.toarray() * scale, signs, sample_weight=costs[:, lane])
        np.testing.assert_allclose(weights[:, lane], np.append(peer.coef_ * scale, peer.intercept_), atol=0.01)


def test_restrict_keeps_the_chosen_rows_and_columns():
    matrix, chosen, columns = random_matrix(20, 50, 0.2, 0), np.array([7, 3, 3, 19]), np.arange(49, 0, -3)
    kept = as_matrix(unpack(restrict(pack(as_rows(matrix)), chosen, columns, 50), np.arange(4)), len(columns))
    np.testing.assert_allclose(kept.toarray(), matrix[chosen][:, columns].toarray(), atol=5e-4)
    assert kept.nnz == matrix[chosen][:, columns].nnz


@pytest.mark.parametrize(("count", "density"), [(1, 0.5), (20, 0.3), (56, 0.1), (57, 0.1), (700, 0.05)])
def test_scorer_is_a_matrix_product(count, density):
    matrix, weights = random_matrix(9, 40, 0.3, 1), random_matrix(count, 40, density, 2)
    scorer = Scorer.of([(weights[[at]].indices, weights[[at]].data, at % 3) for at in range(count)], 40)
    kept = np.array([scorer.weights_of(at, np.arange(40)) for at in range(count)])
    scores = linear_scores(as_rows(matrix), scorer.layout)[:, :count]
    np.testing.assert_allclose(scores, matrix @ kept.T + np.arange(count) % 3, atol=3e-4)
    np.testing.assert_allclose(kept, weights.toarray(), atol=1 / 254)


def test_candidates_are_the_best_margins_however_they_are_offered():
    margins = np.random.default_rng(0).normal(size=(6, 30)).astype(np.float32)
    best = no_candidates(6, 30)
    for first in range(0, 30, 10):
        offer(best, margins[:, first:].copy(), first, 10)
    assert np.array_equal(best.sectors, np.argsort(-margins)[:, : best.sectors.shape[1]])
