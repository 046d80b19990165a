from dataclasses import replace

import pytest

from monitoring.policy import DRIFT, LABELS, RETRY_SECONDS, REVOKED, SCHEDULE, Policy, Situation

HOUR = 3600
NOW = 1000 * HOUR
POLICY = Policy(cooldown=6 * HOUR, repeat=168 * HOUR, schedule=None, labels=200, urgent_labels=20)


def rebuilt(hours_ago):
    return {"last_rebuild": NOW - hours_ago * HOUR, "last_completed": NOW - hours_ago * HOUR}


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({}, None),
        ({"drifting": True}, None),
        ({"lasting_since": NOW}, DRIFT),
        ({"lasting_since": NOW, "catching_up": True}, None),
        ({"lasting_since": NOW, "last_automatic_training": NOW - 5 * HOUR}, None),
        ({"lasting_since": NOW - 200 * HOUR}, None),
        ({"lasting_since": NOW - 200 * HOUR, **rebuilt(168)}, DRIFT),
        ({"new_labels": 199}, None),
        ({"new_labels": 200}, LABELS),
        ({"new_labels": 20, "drifting": True}, LABELS),
        ({"new_labels": 20, "new_sector_labels": 20}, LABELS),
        ({"new_labels": 200, "first_new_label": NOW - 5, "last_new_label": NOW}, None),
        ({"new_labels": 200, "first_new_label": NOW - 500, "last_new_label": NOW}, LABELS),
        ({"new_labels": 200, "last_was_skipped": True, "last_new_label": NOW - 9, **rebuilt(0.01)}, LABELS),
        ({"new_labels": 200, "last_was_skipped": True, **rebuilt(0.01)}, None),
        ({"last_revocation": NOW, "last_automatic_training": NOW - 1}, REVOKED),
        ({"last_revocation": NOW - 11 * HOUR}, None),
    ],
)
def test_decision(facts, cause):
    assert POLICY.decide(NOW, Situation(**rebuilt(10) | facts)) == cause


def test_schedule_counts_from_the_last_rebuild():
    daily = replace(POLICY, schedule=24 * HOUR)
    assert [daily.decide(NOW, Situation(**rebuilt(hours))) for hours in (23, 24)] == [None, SCHEDULE]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [({"last_revocation": NOW - 9}, REVOKED), ({"lasting_since": NOW - 9}, DRIFT), ({"new_labels": 200}, LABELS)],
)
def test_failed_rebuild_is_tried_again_but_not_at_once(facts, cause):
    failed = Situation(last_rebuild=NOW, last_completed=0, **facts)
    assert [POLICY.decide(NOW + wait, failed) for wait in (5, RETRY_SECONDS)] == [None, cause]
