import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from classifiers.candidates import Candidates
from classifiers.dro import LatentSpace, copies_for, mutual_information
from classifiers.rare_scorer import MOST_DRAWS, DroWeights, RareScorer, dro_scores, expected_score
from classifiers.records import Example
from classifiers.rows import as_matrix, as_rows
from tests.classifiers.support import random_matrix, trained

ARTICLES, TERMS = 200, 40


@pytest.fixture
def space():
    importance = np.random.default_rng(0).exponential(size=TERMS)
    return LatentSpace.of(as_rows(random_matrix(ARTICLES, TERMS, 0.08, 0)), importance)


def expand(space, row, draws, copies):
    expanded = space.expand(as_rows(row), np.zeros(copies, np.int64), np.array([draws]), 1)
    return as_matrix(expanded, TERMS + ARTICLES).toarray()


def test_mutual_information_is_the_textbook_one():
    table = np.array([[7, 3], [5, 85]])
    assert mutual_information(np.array([7]), np.array([5]), 10, 90) == pytest.approx(
        mutual_info_score(None, None, contingency=table)
    )


def test_positives_are_copied_up_to_their_share_and_never_dropped():
    positive = np.arange(93) < 3
    assert np.bincount(copies_for(positive, 0.1)).tolist() == [4, 3, 3, *[1] * 90]
    assert sorted(copies_for(positive, 0.01)) == list(range(93))


def test_draws_follow_the_papers_distribution(space):
    row, training = random_matrix(1, TERMS, 0.3, 5), random_matrix(ARTICLES, TERMS, 0.08, 0).toarray()
    wanted = training / training.sum(axis=0) @ (row.toarray()[0] * space.importance)
    (expanded,) = expand(space, row, 400_000, 1)
    assert np.array_equal(expanded[:TERMS], row.toarray()[0])
    np.testing.assert_allclose(expanded[TERMS:], wanted / np.linalg.norm(wanted), atol=0.01)


@pytest.mark.parametrize("draws", [1, 10, MOST_DRAWS])
@pytest.mark.parametrize("seed", range(3))
def test_served_score_is_the_mean_of_the_sampled_scores(space, draws, seed):
    row = random_matrix(1, TERMS, 0.2, seed)
    weights = np.random.default_rng(seed).normal(0.3, 0.3, TERMS + ARTICLES)
    sampled = expand(space, row, draws, 4000) @ weights + 0.5
    scorer = RareScorer.of([None, DroWeights(np.arange(TERMS), space.expectation(weights), 0.5)], TERMS)
    candidates = Candidates(np.int32([[0, 1]]), np.float32([[0, 0]]))
    ((absent, served),) = dro_scores(scorer, as_rows(row), np.array([draws]), candidates)
    latent_part = sampled.mean() - (row @ weights[:TERMS]).item() - 0.5
    assert np.isnan(absent)
    assert served == pytest.approx(sampled.mean(), abs=0.06 * latent_part)


def test_article_with_no_useful_term_has_only_its_linear_score():
    assert expected_score(0.25, 0.0, 0.0, 0.0, 30) == 0.25


def test_training_finds_the_rare_sectors_and_scores_them_with_dro(archive):
    rare = [Example(f"r{n}", f"Zinc smelter {n}", f"The zinc smelter made {n} ingots.", ("Zinc",)) for n in range(4)]
    model = trained(archive + rare).model
    assert model.manifest["data"]["rare_sectors"] == [
        sector for sector, count in model.training_counts.items() if count < 0.05 * model.manifest["data"]["pool"]
    ]
    best = model.explain("Zinc ingots", "A smelter of zinc shut.").sectors[0]
    assert (best.sector, best.chosen, best.dro_score > 0) == ("Zinc", True, True)
