"""Draws a table's macro-F1, with one panel for each column."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classifiers.experiments.methods import DEFAULT
from classifiers.experiments.tables import Row, Table


def plot(table: Table) -> Figure:
    """Lines over α where the table has several values of it, and otherwise bars. Whiskers are one deviation."""
    by_alpha = len({row.alpha for row in table.rows} - {None}) > 1
    height = 4 if by_alpha else 1.5 + 0.3 * len(table.rows)
    figure = Figure((2 + 3 * len(table.sectors), height), layout="constrained")
    figure.suptitle(f"{table.title}: macro-F1")
    panels = figure.subplots(1, len(table.sectors), sharey=not by_alpha, squeeze=False)[0]
    for panel, (column, sectors) in zip(panels, table.sectors.items(), strict=True):
        panel.set_title(f"{column} ({sectors:,})")
        (_lines if by_alpha else _bars)(panel, table.rows, column)
    if by_alpha:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _macro_f1(rows: list[Row], column: str) -> tuple[list[float], list[float]]:
    cells = [row.cells[column] for row in rows]
    return [cell.mean["macro_f1"] for cell in cells], [cell.deviation["macro_f1"] for cell in cells]


def _bars(panel: Axes, rows: list[Row], column: str) -> None:
    means, deviations = _macro_f1(rows, column)
    colours = ["C1" if row.method == DEFAULT else "C0" for row in rows]
    panel.barh([row.method for row in rows], means, xerr=deviations, color=colours)
    panel.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))


def _lines(panel: Axes, rows: list[Row], column: str) -> None:
    for number, method in enumerate(dict.fromkeys(row.method for row in rows)):
        own = [row for row in rows if row.method == method]
        means, deviations = _macro_f1(own, column)
        if alphas := [row.alpha for row in own if row.alpha]:
            panel.errorbar(alphas, means, deviations, marker="o", color=f"C{number}", label=method)
        else:
            panel.axhline(means[0], linestyle="--", color=f"C{number}", label=method)
    panel.set_xlabel("α")
