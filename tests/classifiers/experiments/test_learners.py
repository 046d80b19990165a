import numpy as np
import pytest
from scipy import sparse

from classifiers.dro import mutual_information
from classifiers.experiments.learners import best_terms, bi_normal_separation


def test_bi_normal_separation_is_a_gap_of_normal_quantiles_and_stays_finite():
    separation = bi_normal_separation(np.array([500, 8413, 0, 10_000]), np.array([5, 50, 50, 0]), 10_000, 100)
    assert separation == pytest.approx([0, 1, 3.2905, 2 * 3.2905], abs=1e-3)


@pytest.mark.parametrize("ranking", [mutual_information, bi_normal_separation])
def test_terms_are_ranked_by_how_well_they_tell_the_sector(ranking):
    occurs = sparse.csr_array([[1.0, 1, 1], [1, 0, 1], [1, 0, 0], [1, 0, 0]])
    assert best_terms(occurs, np.array([True, True, False, False]), ranking, 2)[0].tolist() == [2, 1]
