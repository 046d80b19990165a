"""`backtest`."""

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from daemon.cli import common
from daemon.cli.output import counted, progress, say, show, show_json, show_table
from daemon.errors import InputError

if TYPE_CHECKING:
    from daemon.feeds.article import Article
    from daemon.learning.backtest import Backtest

app = typer.Typer()


@app.command()
def backtest(
    file: common.ArticleFile,
    start: Annotated[int, typer.Option(min=10, help="The first so many articles train the first model.")] = 2000,
    budget: Annotated[float, typer.Option(min=0, max=1, help="The share of later articles that get a label.")] = 0.1,
    delay: Annotated[float, typer.Option(min=0, help="Hours from a pick to its label.")] = 4,
    at_random: Annotated[bool, typer.Option("--random", help="Label a random sample, not review's picks.")] = False,
    test: Annotated[str | None, typer.Option(metavar="FILE", help="Held-out articles, for the last model.")] = None,
    chart: Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="A .png, .svg or .pdf to draw.")] = None,
    field_map: common.FieldMap = None,
    label_separator: common.LabelSeparator = None,
    row_per_label: common.RowPerLabel = False,
    blank_is_no_sector: common.BlankIsNoSector = False,
    encoding: common.Encoding = "utf-8",
    split: common.Split = None,
    skip_bad: common.SkipBad = False,
    as_json: common.AsJson = False,
) -> None:
    """Replay a labelled corpus in time order, and compare a frozen model with one that learns.

    It uses the drift, rebuild and review settings, and touches no database.
    """
    from classifiers.ner import resolve_pipeline
    from classifiers.records import Recipe
    from daemon.cli import reading
    from daemon.learning import backtest as backtesting
    from daemon.learning.chart import plot
    from daemon.learning.replay import Plan
    from daemon.settings import load_settings

    if chart and (chart.suffix.lower() not in (".png", ".svg", ".pdf") or not chart.parent.is_dir()):
        raise InputError("--plot needs a .png, .svg or .pdf file, in a folder that exists.")
    settings = load_settings(field_map=reading.field_map(field_map), label_separator=label_separator)

    def read(path: str, part: Literal["train", "test"] | None) -> list["Article"]:
        options = reading.FileOptions(encoding, row_per_label, blank_is_no_sector, part)
        return reading.labelled_articles(reading.records([path], settings, options), skip_bad)

    articles, held_out = (read(file, split), []) if test is None else (read(file, "train"), read(test, "test"))
    if shared := len({(a.title, a.body, a.id) for a in articles} & {(a.title, a.body, a.id) for a in held_out}):
        raise InputError(f"--test shares {counted(shared, 'article')} with the replay: hold them out of {file}.")
    pipeline = resolve_pipeline(settings.ner_pipeline)
    recipe = Recipe(settings.every_article_has_sector, pipeline, settings.training_seed, settings.training_threads)
    with progress() as report:
        result = backtesting.backtest(
            articles, held_out, settings, recipe, Plan(start, budget, delay, at_random), report
        )
    show_json(result) if as_json else _show(result)
    if chart:
        plot(result, chart)
        say(f"Drew {chart}.")


def _show(result: "Backtest") -> None:
    if result.rebuilds:
        show_table(("Rebuild at", "Cause", "Outcome", "Labelled", "Reason"), map(astuple, result.rebuilds))
        show()
    named = [
        *((f"to {each.until:,}", each) for each in result.periods),
        ("stream", result.stream),
        ("test", result.test),
    ]
    rows = [
        (name, c.articles, c.frozen.macro_f1, c.adaptive.macro_f1, c.frozen.micro_f1, c.adaptive.micro_f1)
        for name, c in named
        if c
    ]
    show_table(("Part", "Articles", "Macro frozen", "Macro adaptive", "Micro frozen", "Micro adaptive"), rows)
    show()
    show(
        f"{counted(result.labels_given, 'label')}, {counted(result.drift_events, 'drift event')} "
        f"({result.lasting_events:,} lasting) and {counted(len(result.rebuilds), 'rebuild')}."
    )
