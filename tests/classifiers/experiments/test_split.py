from datetime import UTC, datetime

import pytest

from classifiers.errors import TrainingError
from classifiers.experiments.split import Split
from classifiers.records import Example


def test_the_latest_quarter_is_tested_less_articles_picked_for_review():
    examples = [
        Example(str(day), "", "", ("ab"[day % 2],), datetime(2025, 1, day, tzinfo=UTC), natural=day != 28)
        for day in range(28, 0, -1)
    ]
    split = Split.by_time(examples)
    assert (len(split.train), [int(each.id) for each in split.test]) == (21, [22, 23, 24, 25, 26, 27])


def test_an_undated_file_sorted_by_sector_has_every_sector_on_both_sides():
    split = Split.by_time([Example(str(at), "", "", ("abcd"[at // 25],)) for at in range(100)])
    assert split.sectors == tuple("abcd")
    assert split.test_labels.any(axis=0).all()


def test_the_largest_sectors_keep_only_their_own_articles(split_of):
    split = split_of(["a"] * 15 + ["b"] * 9 + ["bc", "c", ""], ["ac", "c", "z", ""]).largest(2)
    assert split.training_counts == {"a": 15, "b": 10}
    assert (len(split.train), [each.labels for each in split.test]) == (25, [("a",)])


@pytest.mark.parametrize(
    ("train", "test", "words"),
    [(["a", "b"], ["a"], "20 training"), (["a"] * 30, ["a"], "two sectors"), (["ab"] * 30, ["z", ""], "labels match")],
)
def test_a_split_that_can_show_nothing_is_refused(split_of, train, test, words):
    with pytest.raises(TrainingError, match=words):
        split_of(train, test)


def test_testing_on_training_articles_is_refused(news):
    with pytest.raises(TrainingError, match="hold 3 of the test articles"):
        Split(news.train, [*news.test, *news.train[:3]])
