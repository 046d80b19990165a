from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from classifiers.experiments.tagging import GAP
from classifiers.experiments.terms import Terms

ARTICLES = st.lists(st.lists(st.sampled_from(["oil", "price", "gas", GAP]), max_size=8), min_size=1, max_size=5)


def in_order_of_first_use(articles):
    terms = (
        term for words in articles for pair in pairwise([GAP, *words]) for term in (pair, pair[1:]) if GAP not in term
    )
    return list(dict.fromkeys(terms))


def counts_in(words, term, selected):
    if len(term) == 2:
        return term in pairwise(words)
    around = zip([GAP, *words], words, [*words[1:], GAP], strict=False)
    return any((word,) == term and not {(before, word), (word, after)} & selected for before, word, after in around)


@given(ARTICLES, st.randoms())
def test_a_unigram_counts_only_outside_every_selected_bigram(articles, random):
    names, terms = in_order_of_first_use(articles), Terms.of(articles)
    columns = random.sample(range(len(names)), len(names) // 2)
    selected = {names[column] for column in columns}
    assert terms.features(np.array(columns, int)).toarray().tolist() == [
        [counts_in(words, names[column], selected) for column in columns] for words in articles
    ]
    assert terms.occurs().toarray().tolist() == [[counts_in(own, name, set()) for name in names] for own in articles]
