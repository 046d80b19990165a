import pytest

from tests.daemon.learning.support import labels_of, stream


def test_label_overrides_at_once_keeps_history_and_can_be_revoked(on_either_database, articles):
    site, name = on_either_database, next(each.id for each in articles if each.labels)
    predicted = labels_of(site, name)
    first = site.run("label", name, "mining", "Retail", "--json").json()["batch"]
    assert labels_of(site, name) == [("Mining", "person"), ("Retail", "person")]
    second = site.run("label", name, "--none", "--json").json()["batch"]
    assert labels_of(site, name) == []
    assert [each["sectors"] for each in site.run("labels", "history", name, "--json").json()["labels"]] == [
        ["Mining", "Retail"],
        [],
    ]
    site.run("labels", "revoke", second)
    assert len(labels_of(site, name)) == 2
    site.run("labels", "revoke", first)
    assert labels_of(site, name) == predicted != []
    assert [bool(b["revoked_at"]) for b in site.run("labels", "batches", "--json").json()["batches"]] == [
        True,
        True,
        False,
    ]
    assert "no label batch" in site.refusal("labels", "revoke", first)


def test_label_may_come_before_its_article_and_name_a_new_sector(trained, articles):
    assert "New sectors: Shipping" in trained.run("label", articles[0].id, "Shipping").out
    stream(trained, articles[:5])
    assert labels_of(trained, articles[0].id) == [("Shipping", "person")]


def test_typo_makes_no_sector_until_it_is_settled(on_either_database, articles):
    site, (typo, new, dropped, replaced) = on_either_database, (each.id for each in articles[:4])
    assert "looks like 'Banking'" in site.refusal("label", typo, "Bankng", "Retail")
    for name, sector in ((new, "Baking"), (dropped, "Minning"), (replaced, "Bankng")):
        site.refusal("label", name, sector)
    site.run("label", replaced, "Airlines")
    held = site.run("labels", "held", "--json").json()["held"]
    assert [(each["name"], each["articles"]) for each in held] == [("Baking", 1), ("Bankng", 1), ("Minning", 1)]
    assert site.count("sectors") == 8
    site.run("labels", "confirm", "bankng", "--as", "Banking")
    site.run("labels", "confirm", "Baking")
    site.run("labels", "discard", "Minning")
    assert labels_of(site, typo) == [("Banking", "person"), ("Retail", "person")]
    assert labels_of(site, new) == [("Baking", "person")]
    assert labels_of(site, replaced) == [("Airlines", "person")]
    assert (site.count("sectors"), site.count("held_labels")) == (9, 0)


@pytest.mark.parametrize(
    "arguments", [["a"], ["a", "Retail", "--none"], [" ", "Retail"], ["\udcff", "Retail"], ["a", "x" * 300], ["a", ""]]
)
def test_unusable_label_is_refused(site, arguments):
    site.refusal("label", *arguments)
    assert site.run("labels", "batches", "--json").json() == {"batches": []}


def test_f1_is_measured_on_feedback_but_not_where_the_model_has_learnt_it(streamed, articles):
    def measured():
        return {each["basis"]: each for each in streamed.run("drift", "--json").json()["f1"]}

    for article in articles[:12]:
        streamed.run("label", article.id, *(article.labels or ["--none"]))
    f1 = measured()
    assert f1["feedback"]["articles"] == 12 and f1["feedback"]["low"] < f1["expected"]["estimate"]
    streamed.run("retrain", "--wait")
    assert streamed.run("relabel", "--since", "2000-01-01", "--json").json()["articles"] == len(articles)
    assert "feedback" not in measured()
