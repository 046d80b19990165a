from daemon.demo.sample import USUAL_MIX, write_articles
from tests.daemon.learning.support import SURGE, news


def test_adaptive_model_learns_a_sector_that_the_frozen_one_never_saw(site):
    articles = news((1200, {**USUAL_MIX, "Mining": 0}), (1200, SURGE))
    replayed = write_articles(site.folder / "news.jsonl", articles[:-200][::-1])
    held_out = write_articles(site.folder / "test.jsonl", articles[-200:])
    site.configure(rebuild_cooldown_hours=72)
    result = site.run("backtest", replayed, "--start", 400, "--test", held_out, "--plot", "chart.png", "--json").json()
    assert result["test"]["adaptive"]["macro_f1"] > result["test"]["frozen"]["macro_f1"] + 0.1
    assert result["periods"][0]["adaptive"] == result["periods"][0]["frozen"]
    assert 150 < result["labels_given"] <= 180 and result["drift_events"]
    assert (site.folder / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert not (site.folder / "sectorwire.db").exists()


def test_backtest_refuses_what_would_mislead(site, sample):
    assert "lower --start" in site.refusal("backtest", sample.train)
    assert "--test shares 800 articles" in site.refusal("backtest", sample.train, "--test", sample.train)
    assert "--plot needs" in site.refusal("backtest", sample.train, "--plot", "chart.doc")
