from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from classifiers.experiments.testsets import original_test_sets, permuted_test_sets


def test_permuted_sets_deal_the_same_shares_to_other_sectors():
    labels = [("a",)] * 600 + [("b",)] * 300 + [("c",)] * 100
    counts = [Counter(labels[at][0] for at in drawn) for drawn in permuted_test_sets(labels, size=100)]
    assert {tuple(sorted(count.values())) for count in counts} == {(10, 30, 60)}
    assert {count["c"] for count in counts} == {10, 30, 60}


def test_a_rare_sector_with_a_large_share_gives_all_it_has():
    labels = [("a",)] * 97 + [("b",)] * 3
    assert {len(drawn) for drawn in permuted_test_sets(labels)} == {3 + 3, 97 + 3}


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=3), max_size=40), st.integers(0, 99))
def test_a_permuted_set_is_seeded_and_has_every_sector_and_no_article_twice(labels, seed):
    (drawn,), (again,) = (permuted_test_sets(labels, 1, seed, size=10) for _ in range(2))
    assert drawn.tolist() == again.tolist() == sorted(set(drawn))
    assert all(labels[at] for at in drawn)
    assert {sector for at in drawn for sector in labels[at]} == {sector for own in labels for sector in own}


def test_original_sets_are_samples_unless_the_test_data_are_small():
    assert [len(set(drawn)) for drawn in original_test_sets(50, size=20)] == [20] * 10
    assert [drawn.tolist() for drawn in original_test_sets(3)] == [[0, 1, 2]]
