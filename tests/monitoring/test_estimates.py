import numpy as np

from monitoring.estimates import expected_f1, measured_f1


def test_intervals_hold_the_truth_about_as_often_as_they_say():
    random, expected_hits, measured_hits = np.random.default_rng(0), 0, 0

    def draw(count):
        scores = random.beta(0.2, 0.6, (count, 3))
        truth, chosen = random.random(scores.shape) < scores, scores > 0.5
        return scores, chosen, [each.sum(axis=1) for each in (truth & chosen, chosen, truth)]

    def f1(right, predicted, true):
        return 2 * right.sum() / (predicted.sum() + true.sum())

    overall = f1(*draw(100_000)[2])
    for _ in range(100):
        scores, chosen, counts = draw(200)
        expected, measured = expected_f1(scores, chosen), measured_f1("feedback", *counts)
        expected_hits += expected.low <= f1(*counts) <= expected.high
        measured_hits += measured.low <= overall <= measured.high
    assert 88 <= expected_hits < 100 and 88 <= measured_hits < 100


def test_three_right_answers_give_no_certainty_and_none_give_no_figure():
    assert measured_f1("feedback", *np.ones((3, 3))).low < 0.6
    assert measured_f1("feedback", *np.zeros((3, 3))) is None
