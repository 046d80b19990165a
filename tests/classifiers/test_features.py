from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from classifiers.features import NAME, count_features, locate_features
from classifiers.keytable import build_table, find_all
from classifiers.names.matcher import find_mentions
from classifiers.text import tokenise
from classifiers.vocabulary import BLOCK_LENGTHS, learn_vocabulary, weigh


def counts_of(model, articles):
    tokens = tokenise([each.title for each in articles], [each.body for each in articles])
    return count_features(tokens, find_mentions(tokens, model.gazetteer.index))


@given(st.lists(st.integers(0, 2**40 - 1), unique=True, max_size=50), st.integers(0, 50))
def test_table_finds_its_keys_and_no_others(numbers, known):
    keys = np.array(numbers, np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    assert find_all(build_table(keys[:known]), keys).tolist() == [at if at < known else -1 for at in range(len(keys))]


def test_table_finds_keys_that_overflow_its_last_bucket():
    keys = np.uint64(2**64 - 1) - np.arange(40, dtype=np.uint64)
    assert find_all(build_table(keys[:30], np.arange(30) + 2**31), keys).tolist() == [
        *range(2**31, 2**31 + 30),
        *[-1] * 10,
    ]


def test_vocabulary_counts_the_articles_of_each_feature(model, archive):
    batches = [counts_of(model, archive[first : first + 7]) for first in range(0, 70, 7)]
    vocabulary, recount = learn_vocabulary(batches), Counter(key for each in batches for key in each.keys.tolist())
    known = dict(zip(vocabulary.keys.tolist(), vocabulary.articles.tolist(), strict=True))
    assert known.items() <= recount.items()
    assert all(recount[key] == 1 for key in recount.keys() - known.keys())


def test_no_block_is_longer_than_its_share(model, archive):
    vocabulary = learn_vocabulary([counts_of(model, archive)])
    rows = weigh(counts_of(model, archive[:1]), vocabulary.weigher)
    blocks = (vocabulary.keys[rows.columns] & np.uint64(3)).astype(int)
    lengths = np.sqrt(np.bincount(blocks, rows.values**2, NAME + 1))
    assert np.all(lengths <= BLOCK_LENGTHS + 1e-5)
    assert np.isclose(lengths[0], BLOCK_LENGTHS[0])


def test_every_feature_can_be_traced_to_its_words(model, unseen):
    for each in unseen[:20]:
        tokens = tokenise([each.title], [each.body])
        located = locate_features(tokens, find_mentions(tokens, model.gazetteer.index))[0]
        assert np.isin(counts_of(model, [each]).keys, located).all()
