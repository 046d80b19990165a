"""A backtest as a picture."""

from pathlib import Path

from daemon.errors import InputError
from daemon.learning.backtest import Backtest
from daemon.store.rebuilds import PROMOTED


def plot(result: Backtest, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    ends = [period.until for period in result.periods]
    swaps = [each.position for each in result.rebuilds if each.outcome == PROMOTED]
    for axes, (measure, title) in zip(
        figure.subplots(1, 2), [("macro_f1", "Macro-F1"), ("micro_f1", "Micro-F1")], strict=True
    ):
        for model, colour in (("adaptive", "tab:blue"), ("frozen", "tab:orange")):
            values = [getattr(getattr(period, model), measure) for period in result.periods]
            axes.stairs(values, [0, *ends], baseline=None, color=colour, linewidth=2, label=model)
        axes.vlines(swaps, 0, 0.04, "tab:gray", transform=axes.get_xaxis_transform(), label="model swap")
        axes.set(title=title, xlabel="Articles streamed")
        axes.margins(y=0.15)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    try:
        figure.savefig(path, dpi=120)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
