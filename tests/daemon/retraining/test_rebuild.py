from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import update

from daemon.demo.sample import Sample
from daemon.errors import ConflictError
from daemon.retraining.rebuild import TRAINER, rebuild
from daemon.store import leases, models
from daemon.store.schema import open_database
from daemon.store.tables import learning
from tests.daemon.support import Site


def test_retrain_promotes_and_keeps_out_of_fold_scores_and_verdicts(site: Site, sample: Sample) -> None:
    bare_name = (
        '{"id": %d, "title": "Loans", "body": "Shares rose %d pct after Zorblat Dynamo said it won.", "labels": []}\n'
    )
    site.run("import", sample.train, site.write("more.jsonl", "".join(bare_name % (n, n) for n in range(5))))
    assert site.run("retrain", "--wait", "--json").json()["model_version"] == 1
    verdicts = site.count("ner_verdicts")
    site.run("retrain")
    assert site.run("status", "--json").json()["model_version"] == 2
    assert site.count("ner_verdicts") == verdicts > 0
    with closing(open_database(site.database_url)) as database, database.read() as connection:
        scores = models.out_of_fold(connection, 2)
    truth = dict(site.rows("SELECT label.id, item.value FROM true_labels label, json_each(label.sector_ids) item"))
    pairs = zip(scores.label_ids.tolist(), scores.candidates, strict=True)
    hits = [truth[label] in row["sector_id"][row["chosen"]] for label, row in pairs if label in truth]
    assert sum(hits) > 0.8 * len(hits)


def test_only_one_trainer_runs_at_a_time(trained: Site) -> None:
    with closing(open_database(trained.database_url)) as database:
        database.transact(lambda connection: leases.acquire(connection, TRAINER))
        assert "--wait" in trained.refusal("retrain")
        with database.write() as connection:
            leases.check(connection, leases.Lease(TRAINER, 1), timedelta(seconds=1))
    assert "Model 2" in trained.run("retrain", "--wait").out


def rebuild_while(site: Site, meanwhile):
    with closing(open_database(site.database_url)) as database:

        def interfere(stage: str, done: int, total: int) -> None:
            if done:
                database.transact(lambda connection: connection.execute(meanwhile))

        return rebuild(database, site.settings(), "test", interfere, when_busy=pytest.fail)


def test_trainer_that_lost_its_lease_stores_nothing(trained: Site) -> None:
    with pytest.raises(ConflictError):
        rebuild_while(trained, update(learning.leases).values(epoch=99))
    assert trained.count("models") == 1
    assert trained.rows("SELECT outcome FROM rebuilds") == [("failed",)]


def test_choice_made_during_a_rebuild_is_not_undone(trained: Site) -> None:
    rebuilt = rebuild_while(trained, update(learning.installation).values(generation=99))
    assert (rebuilt.outcome, rebuilt.model_version) == ("held", 2)
    assert trained.run("status", "--json").json()["model_version"] == 1


def test_retrain_that_lacks_the_serving_pipeline_fails_unless_another_is_named(trained: Site) -> None:
    with closing(open_database(trained.database_url)) as database, database.write() as connection:
        connection.execute(update(learning.models).values(manifest={"ner_pipeline": "en_absent_sm"}))
    trained.configure(ner_pipeline="")
    assert "en_absent_sm" in trained.refusal("retrain", "--wait")
    trained.configure(ner_pipeline="builtin")
    assert trained.run("retrain", "--wait", "--json").json()["manifest"]["ner_pipeline"] == "builtin"
