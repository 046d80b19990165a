import json

from daemon.demo.sample import Sample
from tests.daemon.support import Site


def test_classify_keeps_order_goes_past_a_bad_line_and_stores_nothing(trained: Site, sample: Sample) -> None:
    lines = sample.stream.read_text().splitlines(True)[:20][::-1]
    outcome = trained.attempt("classify", trained.write("some.jsonl", "".join([*lines[:5], "{\n", *lines[5:]])))
    assert [result["id"] for result in outcome.lines()] == [json.loads(line)["id"] for line in lines]
    assert list(outcome.lines()[0]) == ["id", "model_version", "sectors", "companies"]
    assert (outcome.status, trained.count(), trained.count("rejects")) == (1, 0, 0)
    assert "line 6" in outcome.err


def test_evaluate_agrees_with_a_recount_of_classify(trained: Site, sample: Sample) -> None:
    true = {
        (each["id"], name) for each in map(json.loads, sample.test.read_text().splitlines()) for name in each["labels"]
    }
    predicted = {label[:2] for label in trained.classified_labels(sample.stream)}
    micro_f1 = 2 * len(true & predicted) / (len(true) + len(predicted))
    assert trained.run("evaluate", sample.test, "--json").json()["micro_f1"] == micro_f1
    assert f"micro-F1 {micro_f1:.3f}" in trained.run("evaluate", sample.test).out


def test_evaluate_reads_a_file_that_has_former_sector_names(trained: Site, sample: Sample) -> None:
    before = trained.run("evaluate", sample.test, "--json").json()
    trained.run("sectors", "rename", "Banking", "Finance")
    after = trained.run("evaluate", sample.test, "--json").json()
    assert (after["micro_f1"], after["unknown_sectors"]) == (before["micro_f1"], [])


def test_recall_bias_adds_or_removes_labels_without_retraining(trained: Site, sample: Sample) -> None:
    labels = []
    for bias in (-8, 0, 8):
        trained.configure(recall_bias=bias)
        labels.append(trained.classified_labels(sample.stream))
    assert labels[0] < labels[1] < labels[2]


def test_live_ner_changes_companies_and_not_sectors(trained: Site, en_core_web_sm: str) -> None:
    file = trained.write("one.jsonl", json.dumps({"title": "Loans", "body": "The bank sold its loans to Microsoft."}))
    (usual,) = trained.run("classify", file).lines()
    trained.configure(ner_on_every_article=True, ner_pipeline=en_core_web_sm)
    (live,) = trained.run("classify", file).lines()
    assert (usual["companies"], live["companies"], live["sectors"]) == ([], ["Microsoft"], usual["sectors"])
