from unittest.mock import patch

import numpy as np
import pytest

from classifiers.dro import copies_for
from classifiers.experiments import learners
from classifiers.experiments.oversamplers import BY_NAME
from classifiers.experiments.words import Words


@pytest.fixture(scope="module")
def words(news):
    return Words.of(*news.texts(), len(news.train))


@pytest.mark.parametrize("method", BY_NAME)
def test_an_oversampler_is_seeded_reaches_alpha_and_learns_a_rare_sector(news, words, method):
    sector = news.sectors.index("Airlines")
    positive, truth = news.train_labels[:, sector], news.test_labels[:, sector]
    problem, copies = words.problem(positive), copies_for(positive, 0.2)
    with patch.object(learners.LinearSVC, "fit", autospec=True, side_effect=learners.LinearSVC.fit) as fit:
        given, *_ = (BY_NAME[method](problem, copies, seed) for seed in (0, 0, 1))
    (_, matrix, labels), (_, again, _), (_, other, _) = (call.args for call in fit.call_args_list)
    assert (labels.mean(), (~labels).sum()) == (pytest.approx(0.2, abs=0.003), (~positive).sum())
    assert (matrix != again).nnz == 0 < (matrix != other).nnz
    assert 2 * (given & truth).sum() / (given.sum() + truth.sum()) > 0.4


@pytest.mark.parametrize("positives", [1, 2])
@pytest.mark.parametrize("method", BY_NAME)
def test_an_oversampler_takes_a_sector_of_one_or_two_articles(news, words, method, positives):
    positive = np.arange(len(news.train)) < positives
    given = BY_NAME[method](words.problem(positive), copies_for(positive, 0.1), 0)
    assert given.shape == (len(news.test),)
    assert given.mean() < 0.2
