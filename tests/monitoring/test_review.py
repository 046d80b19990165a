from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from monitoring.review import DRIFTING, RANDOM, RARE, UNCERTAIN, choose
from tests.monitoring.support import USUAL, stream

COUNTS = dict.fromkeys(USUAL, 500)


def picks(stories, budget, labelled=COUNTS, share=0.0, **surging):
    return choose(stories, budget, labelled, share, np.random.default_rng(0), **surging)


@given(st.integers(0, 40), st.integers(0, 60), st.floats(0, 1))
def test_picks_are_distinct_and_fill_the_budget(count, budget, share):
    found = picks(stream((count, USUAL)), budget, share=share, signals=[1])
    assert len({at for at, _ in found}) == len(found) == min(count, budget)
    assert abs(sum(reason == RANDOM for _, reason in found) - share * len(found)) <= 1


def test_doubt_and_rare_sectors_come_first_and_a_near_copy_does_not():
    stories = stream((500, USUAL))
    doubtful, copy, rare = *np.flatnonzero(stories.has(1))[:2], np.flatnonzero(stories.has(6))[0]
    stories.scores[[doubtful, copy, rare]] = [[0.5], [0.51], [0.8]]
    stories.words[copy] = stories.words[doubtful]
    assert picks(stories, 1, COUNTS | {6: 2}) == [(rare, RARE)]
    found = picks(stories, 5)
    assert found[0] == (doubtful, UNCERTAIN) and copy not in dict(found)


def test_stories_of_a_surging_word_are_picked_though_the_model_is_sure():
    stories = stream((1000, USUAL), word=5000)
    found = picks(stories, 20, words=[5000])
    assert Counter(reason for at, reason in found if 5000 in stories.words[at]) == {DRIFTING: 4}
