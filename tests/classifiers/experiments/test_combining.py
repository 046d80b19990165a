import numpy as np

from classifiers.experiments.combining import COMBINATIONS, alone, choose_thresholds, decide


def test_a_second_stage_speaks_only_where_the_first_is_silent():
    rote, statistical = np.array([[1, 0], [0, 0], [1, 0]], bool), np.array([[0, 1], [0, 1], [0, 0]], bool)
    assert {name.format("S"): rule(rote, statistical).tolist() for name, rule in COMBINATIONS.items()} == {
        "Rote then S": [[1, 0], [0, 1], [1, 0]],
        "S then Rote": [[0, 1], [0, 1], [1, 0]],
        "Rote ∪ S": [[1, 1], [0, 1], [1, 0]],
    }


def test_a_combination_gets_thresholds_of_its_own():
    truth = np.array([[1], [1], [1], [0], [0]], bool)
    rote, bayes = np.array([[0.9], [0.2], [0.2], [0.3], [0]]), np.array([[0], [0.1], [0.1], [0], [0.05]])
    assert choose_thresholds(alone, [rote], truth)[0] <= 0.2
    thresholds = choose_thresholds(np.logical_or, [rote, bayes], truth)
    assert (decide(np.logical_or, [rote, bayes], thresholds) == truth).all()
