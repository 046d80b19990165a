from contextlib import closing

from msgspec.structs import replace

from classifiers.records import silent
from daemon.demo.sample import USUAL_MIX, generate
from daemon.learning.situation import read_situation
from daemon.retraining.holding import holding
from daemon.retraining.rebuild import perform
from daemon.store import rebuilds
from daemon.store.schema import open_database
from tests.daemon.learning.support import news, serving, teach

LATER = news((120, USUAL_MIX))


def automatic(site):
    with closing(open_database(site.database_url)) as database, holding(database, rebuilds.TRAINER, print) as lease:
        with database.write() as connection:
            number = rebuilds.add(connection, "policy", "drift")
            rebuilds.start(connection, number)
        return perform(database, site.settings(), lease, number, silent)


def test_scrambled_batch_is_refused_until_it_is_revoked(trained):
    batch = teach(trained, [replace(one, labels=other.labels) for one, other in zip(LATER, LATER[60:], strict=False)])
    assert f"labels revoke {batch}`" in trained.run("retrain", "--wait").out
    assert serving(trained) == 1 and automatic(trained).outcome == "skipped"
    teach(trained, LATER[60:])
    trained.run("labels", "revoke", batch)
    with closing(open_database(trained.database_url)) as database, database.read() as connection:
        situation = read_situation(connection)
    assert situation.last_revocation > situation.last_rebuild and situation.new_labels == 60
    assert automatic(trained).outcome == "promoted" and serving(trained) == 3


def test_rebuild_that_could_change_nothing_is_skipped_and_asks_for_labels(trained):
    assert "labels are needed" in automatic(trained).reason
    assert trained.count("models") == 1 and trained.run("drift", "--json").json()["labels_needed"]


def test_rollback_stays_in_force_until_a_person_retrains(trained):
    trained.run("retrain", "--wait")
    trained.run("models", "rollback")
    teach(trained, LATER)
    assert automatic(trained).outcome == "held" and serving(trained) == 1
    trained.run("retrain", "--wait")
    assert serving(trained) == 4


def test_serving_model_gets_no_credit_for_copies_of_what_it_was_trained_on(trained):
    teach(trained, [replace(each, id=f"again-{each.id}") for each in generate(800)])
    rebuilt = trained.run("retrain", "--wait", "--json").json()
    scores = {each["labels"]: each["serving"] for each in rebuilt["gate"]["checks"] if each["measure"] == "micro-F1"}
    assert rebuilt["outcome"] == "promoted" and scores["new"] == scores["older"]


def test_declaring_that_every_article_has_a_sector_and_undoing_it_both_pass(trained):
    for declared in (True, False):
        trained.configure(every_article_has_sector=declared)
        assert trained.run("retrain", "--wait", "--json").json()["outcome"] == "promoted"
