from msgspec.structs import replace

from daemon.demo.sample import write_articles
from tests.daemon.learning.support import labels_of, serving, teach


def states(site):
    return [(each["state"], each["hold"]) for each in site.run("models", "list", "--json").json()["models"]]


def test_rollback_pin_and_promote_are_audited(on_either_database):
    site = on_either_database
    assert "No stored model served before" in site.refusal("models", "rollback")
    site.run("retrain", "--wait")
    site.run("retrain", "--wait")
    site.run("models", "rollback")
    site.run("models", "rollback")
    assert states(site) == [("former", None), ("former", None), ("serving", "rolled back")]
    site.run("models", "pin", 2)
    site.run("models", "promote", 3)
    assert states(site)[0] == ("serving", "pinned")
    site.run("models", "unpin")
    assert states(site)[0] == ("serving", None)
    assert "no model 9" in site.refusal("models", "promote", 9)
    actions = [action for (action,) in site.rows("SELECT action FROM audit_log WHERE action LIKE '%model' ORDER BY id")]
    assert actions[3:] == [*["roll back model"] * 2, "promote model", "pin model", "promote model", "unpin model"]


def test_diff_shows_what_relabel_then_changes(on_either_database, articles):
    site = on_either_database
    teach(site, [replace(each, labels=(*each.labels, "Travel")) for each in articles if "Airlines" in each.labels])
    site.run("label", articles[0].id, "Mining")
    site.run("retrain", "--wait")
    assert "micro-F1" in site.run("models", "show").out and serving(site) == 2
    diff = site.run("models", "diff", 1, 2, "--json").json()
    assert diff["added_sectors"] == ["Travel"] and diff["shadow"]["sectors"][0]["sector"] == "Travel"

    ((cursor,),) = site.rows("SELECT max(change_cursor) FROM article_status")
    assert site.run("relabel", "--since", "1h", "--json").json()["articles"] == 0
    assert site.run("relabel", "--since", "2025-01-01", "--json").json()["changed"] == diff["shadow"]["changed"]
    assert site.count(f"article_status WHERE change_cursor > {cursor}") == len(articles)
    assert labels_of(site, articles[0].id) == [("Mining", "person")]
    by_model = {row for row in site.stored_labels() if row[3]}
    rest = [each for each in articles[1:] if "Airlines" not in each.labels]
    assert by_model == site.classified_labels(write_articles(site.folder / "rest.jsonl", rest))
    assert "--since needs" in site.refusal("relabel", "--since", "yesterday")


def test_pruning_keeps_what_rollback_needs(trained):
    trained.configure(models_kept=1)
    trained.run("retrain", "--wait")
    trained.run("models", "rollback")
    trained.run("retrain", "--wait")
    assert trained.rows("SELECT version FROM models ORDER BY 1") == [(1,), (3,)]
