"""The dashboard and the alert rules, against a real Prometheus that scrapes a real daemon."""

import json
import re
from pathlib import Path

import pytest
import yaml

from daemon.demo.sample import USUAL_MIX, generate, write_articles
from tests.daemon.support import Site
from tests.services.process import MissingToolError
from tests.services.prometheus import Prometheus

ROOT = Path(__file__).parents[2]
RULES_FILE = ROOT / "docker/prometheus/alerts.yml"
RULES = [rule for group in yaml.safe_load(RULES_FILE.read_text())["groups"] for rule in group["rules"]]
PANELS = json.loads((ROOT / "docker/grafana/dashboards/sectorwire.json").read_text())["panels"]


def queries() -> set[str]:
    """Each panel's query, and each condition of each rule without its threshold, on a time scale of seconds."""
    shown = {target["expr"] for panel in PANELS for target in panel.get("targets", ())}
    conditions = {part for rule in RULES for part in re.split(r"\n(?:and|or|unless) ", rule["expr"].strip())}
    conditions = {re.sub(r" (==|>=|>|<) ", r" \1 bool ", condition) for condition in conditions}
    short = {re.sub(r"\[\w+:\w+]", "[1m:1s]", each).replace("offset 5m", "offset 1s") for each in conditions}
    return {each.replace("$job", "sectorwire").replace("$__rate_interval", "5m") for each in shown | short}


def test_every_alert_has_a_unit_test_and_a_runbook_entry() -> None:
    names = {rule["alert"] for rule in RULES}
    assert set(re.findall(r"(?m)^ +alertname: (\w+)", RULES_FILE.with_name("alerts.test.yml").read_text())) == names
    assert set(re.findall(r"(?m)^### (Sectorwire\w+)", (ROOT / "docs/runbook.md").read_text())) == names
    assert [
        rule for rule in RULES if rule["annotations"]["runbook"] != f"docs/runbook.md#{rule['alert'].lower()}"
    ] == []


def test_every_query_has_data_and_a_shift_fires_the_drift_alert(kafka, sample, tmp_path: Path) -> None:
    site = Site(tmp_path, f"sqlite:///{tmp_path / 'sectorwire.db'}")
    site.configure(kafka_bootstrap_servers=kafka.bootstrap_servers, kafka_topic=kafka.create_topic(partitions=1))
    site.run("import", sample.train)
    site.run("retrain", "--wait")
    usual = generate(3000, seed=1)
    shifted = generate(1500, seed=2, mix={**USUAL_MIX, "Mining": 30}, start=usual[-1].published_at)
    with site.daemon() as daemon:
        target = daemon.logged("Listening")["address"].removeprefix("http://")
        try:
            prometheus = Prometheus(tmp_path / "prometheus", RULES_FILE, [target])
        except MissingToolError as error:
            pytest.skip(str(error))
        with prometheus:

            def firing() -> set[str]:
                return {
                    each["labels"]["alertname"]
                    for each in prometheus.api("alerts")["alerts"]
                    if each["state"] == "firing"
                }

            site.run("publish", write_articles(tmp_path / "usual.jsonl", usual))
            daemon.until(lambda: prometheus.values("sum(sectorwire_monitor_stories_total) > 2900"))
            assert firing() == set()
            site.run("publish", write_articles(tmp_path / "shifted.jsonl", shifted))
            assert daemon.until(firing) == {"SectorwireDrift"}
            assert prometheus.values('sectorwire_sector_drifting{sector="Mining"}') == [1]

            def answers(query: str) -> bool:
                return any(value == value for value in prometheus.values(query))  # NaN is no data

            for query in sorted(queries()):
                print(query)
                daemon.until(lambda query=query: answers(query))
