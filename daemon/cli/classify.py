"""`classify`."""

import sys

import typer

from daemon.cli import common

app = typer.Typer()


@app.command()
def classify(
    file: common.ArticleFile,
    model: common.ModelVersion = None,
    recall_bias: common.RecallBias = None,
    field_map: common.FieldMap = None,
    encoding: common.Encoding = "utf-8",
    split: common.Split = None,
) -> None:
    """Print each article's sectors and companies as JSON Lines.

    Nothing is stored. A record that cannot be read is reported, the rest are labelled, and the exit status is 1.
    """
    from daemon.cli import reading
    from daemon.interpreter import tuned_for_batches
    from daemon.serving import load_labeller

    with common.opened(field_map=reading.field_map(field_map), recall_bias=recall_bias) as (settings, database):
        labeller = load_labeller(database, settings, model)
    options = reading.FileOptions(encoding, split=split)
    articles = reading.GoodArticles(reading.records([file], settings, options, with_labels=False))
    with tuned_for_batches():
        for lines in labeller.json_lines(reading.chunks(articles)):
            sys.stdout.buffer.write(lines)
            sys.stdout.buffer.flush()
    articles.raise_for_faults("the rest were labelled")
