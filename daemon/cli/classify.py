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
    import msgspec

    from daemon.cli import reading
    from daemon.serving import load_labeller

    with common.opened(field_map=reading.field_map(field_map), recall_bias=recall_bias) as (settings, database):
        labeller = load_labeller(database, settings, model)
    articles = reading.GoodArticles(reading.records([file], settings, reading.FileOptions(encoding, split=split)))
    encoder = msgspec.json.Encoder()
    for chunk in reading.chunks(articles):
        sys.stdout.buffer.write(encoder.encode_lines(labeller.results(chunk)))
        sys.stdout.buffer.flush()
    articles.raise_for_faults("the rest were labelled")
