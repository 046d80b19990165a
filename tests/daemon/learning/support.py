"""Streams of the demo's sample, through the real commands."""

from datetime import timedelta

from daemon.demo.sample import START, USUAL_MIX, generate, write_articles

SURGE = {**USUAL_MIX, "Mining": 30}


def news(*spells):
    """Each spell is a count of articles and their mix. The sample has 144 a day."""
    articles = []
    for seed, (count, mix) in enumerate(spells, 10):
        articles += generate(count, seed, mix, START + timedelta(days=7, minutes=10 * len(articles)))
    return articles


def stream(site, articles):
    site.run("run", "--from", write_articles(site.folder / "news.jsonl", articles, labelled=False))


def teach(site, articles):
    """Import the articles with their labels, and return the batch."""
    return site.run("import", write_articles(site.folder / "taught.jsonl", articles), "--json").json()["batch"]


def labels_of(site, article_id):
    return sorted(site.rows(f"SELECT sector, origin FROM article_labels WHERE article_id = '{article_id}'"))


def events(site):
    return site.run("drift", "--json").json()["events"]


def serving(site):
    return site.run("status", "--json").json()["model_version"]
