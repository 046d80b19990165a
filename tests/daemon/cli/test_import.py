import subprocess
import sys
from pathlib import Path

import pytest

from daemon.demo.sample import Sample
from tests.daemon.support import Site

GOOD = '{"id": "a", "title": "Oil rises", "body": "", "labels": ["oil"]}\n'


def test_import_twice_changes_nothing(site: Site, sample: Sample) -> None:
    first, second = (site.run("import", sample.train, "--json").json() for _ in range(2))
    assert first["added"] == second["unchanged"] == site.run("status", "--json").json()["labelled_articles"] > 0
    assert (second["added"], second["batch"]) == (0, None)


def test_bad_line_stops_the_whole_import_unless_skipped(site: Site) -> None:
    file = site.write("news.jsonl", GOOD + "{oops\n")
    outcome = site.attempt("import", file)
    assert (outcome.status, site.count("true_labels"), site.count("sectors")) == (1, 0, 0)
    assert "news.jsonl, line 2" in outcome.err
    assert site.run("import", file, "--skip-bad", "--json").json()["added"] == 1


def test_missing_labels_never_mean_no_sector(site: Site) -> None:
    unlabelled = '{"id": "b", "title": "Gas falls", "body": ""}\n'
    assert "--map labels=" in site.refusal("import", site.write("none.jsonl", unlabelled))
    imported = site.run("import", site.write("some.jsonl", GOOD + unlabelled), "--json").json()
    assert (imported["added"], imported["no_sector"]) == (1, 0)


def test_dry_run_of_a_mapped_table_reports_and_stores_nothing(site: Site) -> None:
    file = site.write("news.csv", "ref,story,desk\n1,Oil rises,oil/gas\n2,Gas falls,gas\n")
    mapping = "--map", "id=ref", "--map", "body=story", "--map", "labels=desk", "--label-separator", "/"
    assert site.run("import", file, *mapping, "--dry-run", "--json").json()["sector_counts"] == {"gas": 2, "oil": 1}
    assert [site.count(table) for table in ("true_labels", "sectors", "archive_texts", "audit_log")] == [0] * 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("import", "missing.jsonl"), "missing.jsonl"),
        (("import", "x", "--map", "title"), "FIELD=NAME"),
        (("retrain", "--wait"), "sectorwire import"),
        (("classify", "x"), "no model yet"),
        (("sectors", "retire", "oil"), "no sector 'oil'"),
    ],
)
def test_mistake_gets_one_sentence(site: Site, arguments: tuple[str, ...], words: str) -> None:
    assert words in site.refusal(*arguments)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [("--help", {"sqlalchemy", "numpy", "rich"}), ("status", {"numba", "scipy", "alembic", "kafka", "spacy", "rich"})],
)
def test_quick_commands_import_nothing_heavy(tmp_path: Path, command: str, unwanted: set[str]) -> None:
    for _ in range(2):  # the first run may set the database up
        arguments = [sys.executable, "-X", "importtime", "-m", "daemon", command]
        report = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
