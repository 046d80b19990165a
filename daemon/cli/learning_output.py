"""What the commands on drift, labels and models show in common."""

from typing import Annotated, Any

from typer import Option

from daemon.cli.output import counted, show, show_table

Limit = Annotated[int, Option(min=1, max=10_000, help="The most to list.")]

SECTORS_SHOWN = 10


def show_gate(gate: dict[str, Any] | None) -> None:
    if gate and gate["checks"]:
        rows = [
            (
                *(check[name] for name in ("labels", "measure", "articles", "serving", "candidate")),
                f"{check['low']:+.3f} to {check['high']:+.3f}",
                "pass" if check["passed"] else "FAIL",
            )
            for check in gate["checks"]
        ]
        show_table(("Labels", "Measure", "Articles", "Serving", "Candidate", "Gain, 95%", "Gate"), rows)
        show()


def show_shadow(shadow: dict[str, Any] | None) -> None:
    if not shadow or not shadow["articles"]:
        return
    show(f"Labels change on {shadow['changed']:,} of the latest {counted(shadow['articles'], 'story', 'stories')}.")
    if shadow["sectors"]:
        rows = [[each[name] for name in ("sector", "before", "gained", "lost")] for each in shadow["sectors"]]
        show_table(("Sector", "Before", "Gained", "Lost"), rows[:SECTORS_SHOWN])
    show()
