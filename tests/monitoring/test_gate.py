import numpy as np
import pytest
from scipy import sparse

from monitoring.gate import Trial, judge

OLDER, NEW, SECTORS = 3000, 300, 30


def trial(seed=0, new=NEW):
    """The truth, and two models that are equally good."""
    random = np.random.default_rng(seed)
    truth = np.eye(SECTORS + 6, SECTORS, dtype=bool)[random.integers(SECTORS + 6, size=OLDER + new)]
    return truth, *(truth ^ (random.random(truth.shape) < np.where(truth, 0.15, 0.004)) for _ in range(2))


def verdict(truth, serving, candidate, known=True, abstains=True):
    matrices = (sparse.csr_array(each.astype(np.float32)) for each in (truth, serving, candidate, candidate))
    is_new, names = np.arange(len(truth)) >= OLDER, [f"s{at}" for at in range(SECTORS)]
    return judge(Trial(names, *matrices, is_new, 1 + is_new, np.broadcast_to(known, SECTORS), abstains))


def test_equally_good_candidates_pass():
    assert sum(verdict(*trial(seed)).passed for seed in range(20)) >= 19


@pytest.mark.parametrize(("rows", "labels"), [(slice(OLDER), "older"), (slice(OLDER, None), "new")])
def test_fall_on_either_set_of_labels_is_refused(rows, labels):
    truth, serving, candidate = trial()
    candidate[rows][::3] = False
    assert f"On the {labels} labels, micro-F1 falls" in " ".join(verdict(truth, serving, candidate).reasons)


def test_fall_in_one_sector_is_refused_though_the_whole_improves():
    truth, serving, _ = trial()
    candidate = truth.copy()
    candidate[:OLDER, 4] = False
    (reason,) = verdict(truth, serving, candidate).reasons
    assert "F1 of s4 falls" in reason


def test_labelling_off_topic_news_is_refused_unless_the_feed_has_none():
    truth, serving, _ = trial()
    candidate, bare = truth.copy(), np.flatnonzero(~truth.any(axis=1))[::2]
    candidate[bare, bare % SECTORS] = True
    assert "no-sector accuracy falls" in verdict(truth, serving, candidate).reasons[0]
    assert verdict(truth, serving, candidate, abstains=False).passed


def test_new_sector_is_not_held_against_older_labels():
    truth, serving, candidate = trial()
    truth[:OLDER, :5] = serving[:, :5] = False
    assert verdict(truth, serving, candidate, known=np.arange(SECTORS) >= 5).passed


def test_small_scrambled_batch_is_refused_by_number():
    truth, serving, candidate = trial(new=30)
    truth[OLDER:] = np.roll(truth[OLDER:], 1, axis=0)
    assert "labels revoke 2`" in verdict(truth, serving, candidate).reasons[0]


def test_batch_that_says_no_sector_of_everything_is_refused():
    truth, serving, candidate = trial(new=30)
    truth[OLDER:] = False
    assert "labels revoke 2`" in verdict(truth, serving, candidate).reasons[0]
