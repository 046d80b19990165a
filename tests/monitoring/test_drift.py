from dataclasses import replace
from itertools import pairwise

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitoring.drift import ADAPTED, BARE, CONFIDENCE, DAY, FADED, MIX, RETURNED, SECTOR, WORDS, Monitor, State
from tests.monitoring.support import RULES, USUAL, keys, shifts, stream

SURGE = USUAL | {6: 0.05}
FLOOD = USUAL | {6: 0.12}
EVENTFUL = stream((2500, USUAL), (1500, FLOOD | {7: 0.08}), (2000, USUAL), word=5000)


def test_steady_streams_raise_nothing():
    assert [seed for seed in range(20) if shifts(stream((6000, USUAL), seed=seed))] == []


def test_surge_from_one_to_five_percent_is_named_within_a_thousand_stories():
    runs = [shifts(stream((4000, USUAL), (1000, SURGE), seed=seed)) for seed in range(20)]
    assert sum(any(6 in keys(shift) for shift in run) for run in runs) >= 17


def test_permuted_mix_is_caught_within_three_hundred_stories():
    permuted = dict(zip([5, 7, 6, 1, 3, 2, 4], USUAL.values(), strict=True))
    firsts = [shifts(stream((3000, USUAL), (300, permuted), seed=seed))[0] for seed in range(20)]
    assert all(shift.position > 3000 and shift.kind == MIX for shift in firsts)


def test_shift_says_what_moved_with_its_stories_and_ends_when_it_goes_back():
    stories = stream((4000, USUAL), (1500, FLOOD), (3000, USUAL))
    (shift,) = [each for each in shifts(stories) if each.kind == SECTOR]
    (move,) = shift.moves
    assert (move.key, shift.lasting, shift.end) == (6, True, RETURNED)
    assert move.before == pytest.approx(0.01, abs=0.005) and move.after == pytest.approx(0.12, abs=0.06)
    assert shift.article_ids and stories.has(6)[list(map(int, shift.article_ids))].all()


def test_return_from_a_great_surge_is_no_fall():
    found = shifts(stream((2000, USUAL), (3000, {**USUAL, 1: 0.1, 6: 0.21}), (4000, USUAL)))
    assert [move.direction for shift in found for move in shift.moves if move.key == 6] == [1]


def test_adwin_finds_a_creep_that_no_fixed_span_does(monkeypatch):
    stories = stream((6000, USUAL | {6: 0.012}), (4000, USUAL | {6: 0.042}))
    monkeypatch.setattr("monitoring.detection.G_LIMITS", np.full((7, 1), np.inf))
    (shift,) = shifts(stories)
    assert keys(shift) == [6] and shift.onset == pytest.approx(6000, abs=1500)


def test_subject_that_the_model_lacks_shows_in_words():
    (shift,) = [s for s in shifts(stream((3000, USUAL), (400, USUAL | {7: 0.1}), word=5000)) if s.kind == WORDS]
    assert keys(shift) == [5000]


def test_no_sector_share_and_confidence_are_watched():
    assert BARE in [shift.kind for shift in shifts(stream((3000, USUAL), (500, {1: 0.2, 2: 0.1})))]
    stories = stream((3500, USUAL))
    stories.scores[3000::5] = 0.6
    assert CONFIDENCE in [shift.kind for shift in shifts(stories)]


def test_burst_of_a_day_does_not_last():
    found = shifts(stream((4000, USUAL), (400, FLOOD), (2000, USUAL)))
    assert found and not any(shift.lasting for shift in found)


def test_thin_weekend_does_not_last():
    stories = stream((4000, USUAL), (200, {6: 0.5}), (2000, USUAL))
    steps = np.repeat([DAY / 400, DAY / 100, DAY / 400], [4000, 200, 2000])
    found = shifts(replace(stories, times=np.cumsum(steps) - steps))
    assert found and not any(shift.lasting for shift in found)


def test_wrong_dates_do_not_move_the_clock():
    stories = stream((4000, USUAL), (1500, FLOOD))
    stories.times[::40] = 4e9
    assert any(shift.lasting for shift in shifts(stories))


def test_unusual_first_day_becomes_no_lasting_drift():
    found = shifts(stream((600, FLOOD), (5000, USUAL)))
    assert {shift.end for shift in found} == {FADED} and not any(shift.lasting for shift in found)


@settings(max_examples=10)
@given(st.lists(st.integers(1, len(EVENTFUL) - 1), max_size=8, unique=True), st.booleans())
def test_batches_and_restarts_change_nothing(cuts, restarts):
    rules = replace(RULES, reference=3000)
    monitor, found, edges = Monitor(rules), {}, [0, *sorted(cuts), len(EVENTFUL)]
    for first, end in pairwise(edges):
        if restarts and first:
            state = msgspec.json.decode(msgspec.json.encode(monitor.state), type=State)
            monitor = Monitor(rules, state, EVENTFUL[max(first - 3050, 0) : first])
        found |= {shift.number: shift for shift in monitor.feed(EVENTFUL[first:end])}
    whole = Monitor(rules)
    expected = whole.feed(EVENTFUL)
    assert len(expected) >= 2
    assert [(s.kind, s.position, s.end, s.lasting, keys(s)) for s in found.values()] == [
        (s.kind, s.position, s.end, s.lasting, keys(s)) for s in expected
    ]
    assert monitor.state == whole.state


def test_new_model_that_finds_more_of_a_sector_causes_no_drift():
    monitor = Monitor(RULES)
    monitor.feed(stream((3000, USUAL)))
    rescored = stream((5000, FLOOD))
    assert Monitor(RULES, monitor.state, rescored[:3000]).feed(rescored[3000:]) == []


def test_shift_that_a_model_has_learnt_ends_and_is_not_raised_again():
    monitor, stories = Monitor(RULES), stream((3000, USUAL), (5000, FLOOD))
    raised = monitor.feed(stories[:4000])
    assert {shift.end for shift in monitor.adapt([shift.number for shift in raised])} == {ADAPTED}
    assert monitor.feed(stories[4000:]) == []


def test_memory_is_bounded():
    monitor = Monitor(replace(RULES, reference=2000))
    monitor.feed(stream(*[(1500, USUAL), (500, FLOOD)] * 10))
    assert monitor.state.raised > 5
    assert monitor.window.words.sum() == 2000 * 8 and len(msgspec.json.encode(monitor.state)) < 2000
