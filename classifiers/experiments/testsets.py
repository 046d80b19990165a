"""The first paper's test sets: some with the corpus's own distribution of sectors, and some with a permuted one."""

from collections.abc import Sequence

import numpy as np

from classifiers.compiled import Array

TEST_SET_SIZE = 10_000


def original_test_sets(articles: int, count: int = 10, seed: int = 0, size: int = TEST_SET_SIZE) -> list[Array]:
    """Indices of random samples. Test data no larger than one sample are the only set."""
    if articles <= size:
        return [np.arange(articles)]
    random = np.random.default_rng(seed)
    return [np.sort(random.choice(articles, size, replace=False)) for _ in range(count)]


def permuted_test_sets(
    labels: Sequence[Sequence[str]], count: int = 50, seed: int = 0, size: int = TEST_SET_SIZE
) -> list[Array]:
    """Indices of samples in which each sector has the share of a random other one, as far as its articles allow.

    No article is drawn twice for a set, so a rare sector that is dealt a large share gives all it has, and the set is
    smaller than `size`. Articles in no sector are left out.
    """
    articles_of: dict[str, list[int]] = {}
    for article, sectors in enumerate(labels):
        for sector in sorted(set(sectors)):
            articles_of.setdefault(sector, []).append(article)
    members = sorted(map(np.array, articles_of.values()), key=len)
    quotas = np.ceil(np.array([len(articles) for articles in members]) * size / max(size, sum(map(bool, labels))))
    random, test_sets = np.random.default_rng(seed), []
    for _ in range(count):
        drawn = np.zeros(len(labels), np.bool_)
        for articles, quota in zip(members, random.permutation(quotas.astype(int)), strict=True):
            wanted = max(0, quota - drawn[articles].sum())
            drawn[random.permutation(articles[~drawn[articles]])[:wanted]] = True
        test_sets.append(np.flatnonzero(drawn))
    return test_sets
