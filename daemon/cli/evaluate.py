"""`evaluate`."""

from dataclasses import astuple
from typing import TYPE_CHECKING

import typer

from daemon.cli import common
from daemon.cli.output import counted, show, show_json, show_table

if TYPE_CHECKING:
    from classifiers.evaluation import Report

app = typer.Typer()


@app.command()
def evaluate(
    file: common.ArticleFile,
    model: common.ModelVersion = None,
    recall_bias: common.RecallBias = None,
    field_map: common.FieldMap = None,
    label_separator: common.LabelSeparator = None,
    row_per_label: common.RowPerLabel = False,
    blank_is_no_sector: common.BlankIsNoSector = False,
    encoding: common.Encoding = "utf-8",
    split: common.Split = None,
    skip_bad: common.SkipBad = False,
    as_json: common.AsJson = False,
) -> None:
    """Score a model against a file's true labels.

    Shows precision, recall and F1 by sector and by prevalence, calibration, and how many articles in no sector were
    given one. Macro-F1 averages over the sectors that are in both the training data and the file.
    """
    from dataclasses import asdict

    from classifiers import evaluation
    from daemon.cli import reading
    from daemon.serving import load_labeller

    flags = {"field_map": reading.field_map(field_map), "label_separator": label_separator, "recall_bias": recall_bias}
    with common.opened(**flags) as (settings, database):
        labeller = load_labeller(database, settings, model)
    options = reading.FileOptions(encoding, row_per_label, blank_is_no_sector, split)
    articles = reading.labelled_articles(reading.records([file], settings, options), skip_bad)
    truth = [labeller.taxonomy.translate(article.labels or ()) for article in articles]
    report = evaluation.evaluate(labeller.predict(articles), truth, labeller.model.training_counts)
    if as_json:
        show_json({"model_version": labeller.version} | asdict(report))
    else:
        _show(report, labeller.version)


def _show(report: "Report", version: int) -> None:
    by_sector = "Sector", "Trained on", "True", "Predicted", "Correct", "Precision", "Recall", "F1"
    show_table(by_sector, map(astuple, sorted(report.sectors, key=lambda score: -score.support)))
    show()
    show_table(("Prevalence", "Sectors", "Precision", "Recall", "Micro-F1", "Macro-F1"), map(astuple, report.groups))
    show()
    show_table(("Score from", "To", "Candidates", "Mean score", "Share correct"), map(astuple, report.calibration))
    show()
    show(
        f"Model {version} on {counted(report.articles, 'article')}: micro-F1 {report.micro_f1:.3f}, macro-F1 "
        f"{report.macro_f1:.3f}, precision {report.precision:.3f}, recall {report.recall:.3f}, "
        f"calibration error {report.calibration_error:.3f}."
    )
    if report.no_sector_labelled is not None:
        off_topic = counted(report.no_sector_articles, "article")
        show(f"Of {off_topic} in no sector, {report.no_sector_labelled:.1%} were given one.")
    if report.unknown_sectors:
        show(f"The model has no examples of: {', '.join(report.unknown_sectors)}.")
