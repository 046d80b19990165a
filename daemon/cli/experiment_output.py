"""The tables and plots of `experiment`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from daemon.cli.output import counted, say, show, show_table
from daemon.errors import InputError

if TYPE_CHECKING:
    from classifiers.experiments.tables import Row, Table


def show_tables(tables: list["Table"]) -> None:
    for table in tables:
        show(f"{table.title} ({table.training_articles:,} training and {table.test_articles:,} test articles)")
        headings = [
            heading
            for column, size in table.sectors.items()
            for heading in (f"{column} ({size}): macro-F1", "micro-F1")
        ]
        show_table(("Method", *headings), map(_line, table.rows))
        show()


def _line(row: "Row") -> list[str]:
    figures = (
        f"{cell.mean[name]:.3f}" + (f" ± {cell.deviation[name]:.3f}" if cell.runs > 1 else "")
        for cell in row.cells.values()
        for name in ("macro_f1", "micro_f1")
    )
    return [f"{row.method}, α = {row.alpha:g}" if row.alpha else row.method, *figures]


def save_plots(tables: list["Table"], folder: Path) -> None:
    from classifiers.experiments.plots import plot

    for table in tables:
        with _writing(folder):
            plot(table).savefig(folder / f"{table.name}.png")
    say(f"Saved {counted(len(tables), 'plot')} in {folder}.")


def make_plot_folder(folder: Path) -> None:
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Plots cannot be saved in {folder} ({error.strerror}): name another folder.") from None
