import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from classifiers.experiments.oversampling import oversampling_table
from classifiers.experiments.tables import Cell, Rates, overall_rates, score


@pytest.mark.parametrize("density", [0, 0.1, 0.9])
def test_rates_agree_with_scikit_learn(news, density):
    given = np.random.default_rng(0).random(news.test_labels.shape) < density
    articles = np.arange(0, len(given), 2)
    expected = [
        precision_recall_fscore_support(news.test_labels[articles], given[articles], average=kind, zero_division=0)[:3]
        for kind in ("macro", "micro")
    ]
    assert overall_rates(score(news, given, articles)) == pytest.approx(np.ravel(expected))


def test_a_sector_neither_true_nor_given_scores_one_in_its_group_and_is_left_out_of_all(split_of):
    split = split_of(["a"] * 1000 + ["b"] * 10 + ["c", "d", "e"], ["a", "b", "c"])
    table = oversampling_table(split, {("RO", 0.1): split.indicator(["a", "be", ""])[None]})
    assert table.sectors == {"frequent": 1, "low": 1, "very low": 3, "all": 3}
    macro_f1 = {column: cell.mean["macro_f1"] for column, cell in table.rows[0].cells.items()}
    assert macro_f1 == pytest.approx({"frequent": 1, "low": 1, "very low": 1 / 3, "all": 2 / 3})


def test_a_cell_has_the_mean_and_the_sample_deviation():
    cell = Cell.of([Rates(*[value] * 6) for value in (0.2, 0.4, 0.6)])
    assert (cell.runs, cell.mean["micro_f1"], cell.deviation["micro_f1"]) == pytest.approx((3, 0.4, 0.2))
    assert Cell.of([Rates(*[0.5] * 6)]).deviation["macro_f1"] == 0
