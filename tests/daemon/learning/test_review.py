import csv

from msgspec.structs import replace

from tests.daemon.learning.support import labels_of, stream


def queue(site, limit=100):
    return site.run("review", "--limit", limit, "--json").json()["items"]


def export(site):
    site.run("review", "export", "sheet.csv")
    with (site.folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(site, rows):
    """As a European spreadsheet does."""
    with (site.folder / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_queue_is_steady_and_keeps_to_the_daily_budget(on_either_database):
    site = on_either_database
    site.configure(review_daily_budget=30, review_random_share=0.2)
    items = queue(site)
    assert len(items) == 30 and sum(item["reason"] == "random" for item in items) == 6
    site.run("label", items[0]["id"], "Retail")
    site.run("review", "skip", items[1]["id"])
    assert queue(site) == items[2:]


def test_sheet_goes_out_and_comes_back(streamed):
    rows = export(streamed)
    by_reason = {row["reason"]: row for row in rows}
    fair, picked = by_reason["random"], by_reason["uncertain"]
    fair["labels"], picked["labels"] = "Mining; Retail", "None"
    save(streamed, rows)
    assert streamed.run("review", "import", "sheet.csv", "--json").json()["labelled"] == 2
    assert labels_of(streamed, fair["id"]) == [("Mining", "person"), ("Retail", "person")]
    sampled = dict(streamed.rows("SELECT article_id, sampled FROM valid_labels WHERE origin = 'review'"))
    assert sampled == {fair["id"]: True, picked["id"]: False}

    streamed.run("label", fair["id"], "Banking")
    assert "imported before" in streamed.run("review", "import", "sheet.csv").out
    assert labels_of(streamed, fair["id"]) == [("Banking", "person")]
    assert "name a new file" in streamed.refusal("review", "export", "sheet.csv")


def test_sheet_whose_ids_were_changed_is_refused(streamed):
    rows = export(streamed)
    rows[0] |= {"id": "7", "labels": "Retail"}
    save(streamed, rows)
    assert "never in the review queue" in streamed.refusal("review", "import", "sheet.csv")


def test_export_carries_no_formula_and_no_killed_story(trained, articles):
    stream(trained, [replace(articles[0], id="=1+1", title="@SUM(A1)"), articles[1]])
    assert len(queue(trained)) == 2
    stream(trained, [replace(articles[1], status="canceled")])
    (row,) = export(trained)
    assert (row["id"], row["title"]) == ("'=1+1", "'@SUM(A1)")
    save(trained, [row | {"labels": "Retail"}])
    trained.run("review", "import", "sheet.csv")
    assert labels_of(trained, "=1+1") == [("Retail", "person")]
