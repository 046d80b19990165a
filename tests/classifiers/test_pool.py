import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from classifiers.folds import assign_folds
from classifiers.pool import balanced_pool

sectors = st.lists(st.sets(st.integers(0, 59)).map(lambda own: np.array(sorted(own), np.int64)), min_size=1, max_size=6)


@given(sectors, st.integers(1, 12))
def test_pool_has_the_cap_of_each_sector_or_all_of_it(members, cap):
    pool = balanced_pool(members, 60, np.random.default_rng(0), cap)
    assert len(set(pool)) == len(pool) <= cap * len(members)
    assert all(np.isin(articles, pool).sum() >= min(cap, len(articles)) for articles in members)


def test_articles_of_a_small_sector_count_toward_a_large_one():
    assert sorted(balanced_pool([np.arange(50), np.arange(5)], 50, np.random.default_rng(0), 5)) == [0, 1, 2, 3, 4]


@given(st.lists(st.integers(0, 30), min_size=60, max_size=60), sectors)
def test_copies_share_a_fold(fingerprints, members):
    folds = assign_folds(np.array(fingerprints), members)
    assert len(set(zip(fingerprints, folds, strict=True))) == len(set(fingerprints))


def test_sector_that_came_all_at_once_is_spread_over_the_folds():
    assert len(set(assign_folds(np.arange(1000), [np.arange(990, 1000)])[990:])) == 7
