"""`explain`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.output import show, show_table
from daemon.errors import InputError

if TYPE_CHECKING:
    from classifiers.explain import Explanation

app = typer.Typer()


@app.command()
def explain(
    article: Annotated[
        str | None,
        typer.Argument(metavar="[ID|FILE]", help="A stored article's id, a file of articles, or - for standard input."),
    ] = None,
    title: Annotated[str, typer.Option(help="Explain this headline instead.")] = "",
    body: Annotated[str, typer.Option("--body", "--text", help="Explain this text instead.")] = "",
    model: common.ModelVersion = None,
    recall_bias: common.RecallBias = None,
    field_map: common.FieldMap = None,
    encoding: common.Encoding = "utf-8",
    as_json: common.AsJson = False,
) -> None:
    """Show the words, companies and Rote counts behind an article's sectors.

    With --json, each article is one line.
    """
    from dataclasses import asdict
    from os.path import exists

    from daemon.cli import reading
    from daemon.feeds.article import Article
    from daemon.serving import load_labeller
    from daemon.store.texts import find_text

    if (article is None) == (not title and not body):
        raise InputError("Give either an article's id or file, or --title and --body.")
    with common.opened(field_map=reading.field_map(field_map), recall_bias=recall_bias) as (settings, database):
        labeller = load_labeller(database, settings, model)
        with database.read() as connection:
            text = (title, body) if article is None else find_text(connection, article)
    if text is None and article != "-" and not exists(str(article)):
        raise InputError(f"{article!r} is neither the id of an article that can be shown, nor a file.")
    records = (
        iter([Article(article or "", *text)])
        if text
        else reading.records([str(article)], settings, reading.FileOptions(encoding), with_labels=False)
    )
    articles = reading.GoodArticles(records)
    for each in articles:
        explanation = labeller.model.explain(each.title, each.body, labeller.recall_bias)
        if as_json:
            print(json.dumps({"id": each.id, "model_version": labeller.version} | asdict(explanation)))
        else:
            _show(each.title or each.id, explanation)
    articles.raise_for_faults("the rest were explained")


def _show(heading: str, explanation: "Explanation") -> None:
    show(heading)
    show(f"Companies: {'; '.join(explanation.companies) or 'none'}")
    if not any(reason.chosen for reason in explanation.sectors):
        show("It is given no sector.")
    for reason in explanation.sectors:
        dro = "" if reason.dro_score is None else f", DRO score {reason.dro_score:+.2f}"
        show()
        show(
            f"{reason.sector}: {'given' if reason.chosen else 'not given'}, score {reason.score:.2f} against a "
            f"threshold of {reason.threshold:.2f}; SVM margin {reason.margin:+.2f}{dro}"
        )
        terms = [(term.text, term.kind, term.weight) for term in reason.terms]
        show_table(
            ("Term", "Kind", "Adds"), [*terms, ("all others", "", reason.other_terms), ("bias", "", reason.bias)]
        )
        for count in reason.rote:
            listed = ", and your list gives it this sector" if count.listed else ""
            show(f"Rote: {count.with_sector} of the {count.articles} articles that name {count.name} have it{listed}.")
    show()
