"""`experiment`."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from classifiers.experiments.methods import DEFAULT, METHODS, PAPERS
from daemon.cli import common
from daemon.cli.experiment_output import make_plot_folder, save_plots, show_tables
from daemon.cli.output import counted, progress, say, show_json
from daemon.errors import InputError, SettingsError

if TYPE_CHECKING:
    from classifiers.records import Example
    from daemon.feeds.article import Article
    from daemon.taxonomy import Taxonomy

app = typer.Typer()

_ALL_METHODS = {method.casefold(): method for methods in METHODS.values() for method in methods}
_RCV1_CODE_LENGTH = len("I01002")
_LARGEST_ALPHA = 0.5


@app.command()
def experiment(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Labelled articles. By default, the archive.")
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Test articles. By default the latest quarter, or Reuters-21578's own."),
    ] = None,
    paper: Annotated[Literal["balanced", "oversampling"] | None, typer.Option(help="Only this paper's tables.")] = None,
    method: Annotated[
        list[str] | None, typer.Option(help=f"Only this one of {', '.join(_ALL_METHODS.values())}. May be repeated.")
    ] = None,
    alpha: Annotated[
        list[float] | None, typer.Option(help="The share of positives to oversample to. May be repeated. Default 0.1.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How many times to run each method.")] = 5,
    codes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="RCV1's code table, to roll up and merge as the paper does.")
    ] = None,
    tagger: Annotated[str, typer.Option(help="The spaCy pipeline for parts of speech.")] = "en_core_web_sm",
    plots: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save a PNG of each table here.")] = None,
    field_map: common.FieldMap = None,
    label_separator: common.LabelSeparator = None,
    row_per_label: common.RowPerLabel = False,
    blank_is_no_sector: common.BlankIsNoSector = False,
    encoding: common.Encoding = "utf-8",
    skip_bad: common.SkipBad = False,
    as_json: common.AsJson = False,
) -> None:
    """Compare the default with the methods of the two papers behind it, on any labelled corpus.

    Takes minutes on ten thousand articles. Changes neither the archive nor the models.
    """
    if not find_spec("imblearn"):
        raise SettingsError(
            "This command needs the experiments extra: install sectorwire as 'sectorwire[experiments]'."
        )
    from classifiers.experiments.run import Plan, run
    from classifiers.experiments.split import Split
    from daemon.cli import reading
    from daemon.retraining.building import recipe_for
    from daemon.store import archive, installation, sectors, verdicts

    papers, methods = _chosen(paper, method)
    alphas = sorted(set(alpha or [0.1]))
    if not all(0 < each <= _LARGEST_ALPHA for each in alphas):
        raise InputError(f"--alpha is a share above 0 and up to {_LARGEST_ALPHA}, such as 0.1.")
    if plots:
        make_plot_folder(plots)

    flags = {"field_map": reading.field_map(field_map), "label_separator": label_separator}
    with common.opened(**flags) as (settings, database), database.read() as connection:
        taxonomy = sectors.load(connection)
        if codes:
            _roll_up_rcv1(taxonomy, codes, encoding)
        recipe = recipe_for(connection, settings, taxonomy, installation.load(connection).model_version)
        archived = [] if files else archive.load(connection, taxonomy).examples
        judged = verdicts.load(connection)
    if not files and not archived:
        raise InputError("The archive has no labelled articles: name a FILE, or run `sectorwire import FILE` first.")

    def read(paths: Sequence[str], part: Literal["train", "test"]) -> list["Example"]:
        options = reading.FileOptions(encoding, row_per_label, blank_is_no_sector, part)
        return _examples(reading.labelled_articles(reading.records(paths, settings, options), skip_bad), taxonomy)

    examples, test = read(files, "train") if files else archived, test or _with_own_split(files)
    split = Split(examples, read(test, "test")) if test else Split.by_time(examples)
    say(f"Training on {counted(len(split.train), 'article')}, and testing on {len(split.test):,}.")
    with progress() as report:
        tables = run(split, Plan(papers, methods, alphas, range(seeds), recipe, tagger), judged, report)
    if as_json:
        show_json({"tables": tables})
    else:
        show_tables(tables)
    if plots:
        save_plots(tables, plots)


def _chosen(paper: str | None, names: list[str] | None) -> tuple[list[str], list[str]]:
    """The papers and methods to run. Naming a paper's method leaves out the paper that has none named."""
    papers = [paper] if paper else list(PAPERS)
    offered = {key: method for key, method in _ALL_METHODS.items() if any(method in METHODS[each] for each in papers)}
    asked = {name.casefold() for name in names or offered}
    if unknown := sorted(asked - offered.keys()):
        raise InputError(f"There is no method {unknown[0]!r} here: choose from {', '.join(offered.values())}.")
    methods = [method for key, method in offered.items() if key in asked]
    return [each for each in papers if set(METHODS[each]) & set(methods) - {DEFAULT}] or papers, methods


def _roll_up_rcv1(taxonomy: "Taxonomy", table: Path, encoding: str) -> None:
    from daemon.lists import apply_taxonomy, read_taxonomy

    apply_taxonomy(taxonomy, read_taxonomy(table, encoding))
    taxonomy.shorten_codes(_RCV1_CODE_LENGTH)
    taxonomy.merge_same_titles()


def _with_own_split(files: list[str] | None) -> list[str]:
    """Those that are Reuters-21578 as published, whose stories say which part they are in."""
    return [
        file
        for file in files or ()
        if file.endswith((".tar", ".tar.gz", ".tgz", ".sgm")) or any(Path(file).glob("*.sgm"))
    ]


def _examples(articles: Iterable["Article"], taxonomy: "Taxonomy") -> list["Example"]:
    """As an import would leave them: with today's sector names, and only the last record of each id."""
    from classifiers.records import Example

    examples = []
    for article in {article.id: article for article in articles}.values():
        labels = taxonomy.current_names([taxonomy.ensure(name).id for name in article.labels or ()])
        examples.append(Example(article.id, article.title, article.body, labels, article.published_at))
    return examples
