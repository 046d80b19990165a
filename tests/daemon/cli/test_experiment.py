import sys

import pytest

from daemon.demo.sample import generate, write_articles
from tests.daemon.feeds.examples import zipped

QUICK = "--seeds", 1, "--method", "none", "--json"
CODE_TABLE = b";CODE\tDESCRIPTION\r\nI01002\tFARMING\r\nI0100206\tCAF\xc9S\r\nI64000\tRETAIL\r\nI65000\tRETAIL\r\n"


def test_both_papers_run_on_the_archive_with_the_default_beside_them(trained, sample, en_core_web_sm):
    arguments = "experiment", "--test", sample.test, "--seeds", 1, "--alpha", 0.1, "--alpha", 0.2, "--plots", "plots"
    tables = {table["name"]: table for table in trained.run(*arguments, "--json").json()["tables"]}
    assert {name: len(table["rows"]) for name, table in tables.items()} == {
        "pools": 3,
        "classifiers": 17 + 1,
        "oversampling": 1 + 7 * 2 + 1,
    }
    assert all(row["cells"]["permuted"]["runs"] == 50 for row in tables["classifiers"]["rows"])
    assert all(row["cells"]["original"]["mean"]["macro_f1"] > 0.4 for row in tables["classifiers"]["rows"])
    default, report = tables["oversampling"]["rows"][-1], trained.run("evaluate", sample.test, "--json").json()
    assert default["method"] == "default"
    assert default["cells"]["all"]["mean"]["macro_f1"] == pytest.approx(report["macro_f1"])
    assert all((trained.folder / "plots" / f"{name}.png").read_bytes().startswith(b"\x89PNG") for name in tables)
    assert trained.count("models") == 1


def test_one_file_is_split_by_time_and_shown_with_deviations(site, sample):
    outcome = site.run("experiment", sample.train, "--method", "smote", "--seeds", 2)
    assert "600 training and 200 test articles" in outcome.out
    (line,) = (line for line in outcome.out.splitlines() if line.startswith("SMOTE, α = 0.1"))
    assert "±" in line
    assert "Oversampling..." in outcome.err


def test_the_published_reuters_archive_gives_the_papers_column_without_oversampling(site, corpora):
    (table,) = site.run("experiment", corpora / "reuters21578.tar.gz", *QUICK).json()["tables"]
    assert (table["training_articles"], table["test_articles"]) == (9603, 3299)
    assert table["sectors"] == {"frequent": 3, "low": 50, "very low": 62, "all": 90}
    measured = [table["rows"][0]["cells"][group]["mean"]["macro_f1"] for group in ("frequent", "low", "very low")]
    assert measured == pytest.approx([0.907, 0.633, 0.426], abs=0.02)


def test_rcv1_codes_are_rolled_up_and_merged_without_changing_the_installation(site):
    for day in range(1, 5):
        stories = {
            f"{day}{at}newsML.xml": f"""<newsitem itemid="{day}{at}" date="1997-01-0{day}"><headline>{words}</headline>
            <metadata><codes class="bip:industries:1.0"><code code="{code}"/></codes></metadata></newsitem>""".encode()
            for at, (code, words) in enumerate(
                [("I01002", "farms"), ("I0100206", "farms"), ("I64000", "shops"), ("I65000", "shops")] * 3
            )
        }
        (site.folder / f"1997010{day}.zip").write_bytes(zipped(stories))
    (site.folder / "codes.zip").write_bytes(zipped({"industry_codes.txt": CODE_TABLE}))
    (plain,) = site.run("experiment", ".", *QUICK).json()["tables"]
    (rolled,) = site.run("experiment", ".", "--codes", "codes.zip", *QUICK).json()["tables"]
    assert (plain["sectors"]["all"], rolled["sectors"]["all"], rolled["test_articles"]) == (4, 2, 12)
    assert rolled["rows"][0]["cells"]["all"]["mean"]["macro_f1"] == 1
    assert site.run("sectors", "list", "--json").json() == {"sectors": []}


def test_the_installations_merges_apply_to_files(site, sample):
    site.run("import", sample.train)
    site.run("sectors", "merge", "Mining", "Oil and gas")
    assert site.run("experiment", sample.train, *QUICK).json()["tables"][0]["sectors"]["all"] == 7


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "sectorwire import"),
        (("news.jsonl", "--method", "bert"), "choose from SVM+IG"),
        (("news.jsonl", "--method", "dro", "--paper", "balanced"), "no method 'dro'"),
        (("news.jsonl", "--alpha", 10), "such as 0.1"),
        (("news.jsonl", "--alpha", "nan"), "such as 0.1"),
        (("news.jsonl", "--plots", "news.jsonl"), "another folder"),
        (("news.jsonl", "--test", "news.jsonl"), "take them out"),
        (("news.jsonl", "--tagger", "absent"), "--paper oversampling"),
    ],
)
def test_bad_input_is_refused_with_its_remedy(site, arguments, words):
    write_articles(site.folder / "news.jsonl", generate(60))
    assert words in site.refusal("experiment", *arguments)


def test_a_missing_extra_is_named(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "imblearn", None)
    assert "sectorwire[experiments]" in site.refusal("experiment")
