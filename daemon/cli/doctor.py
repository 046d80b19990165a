"""`doctor`."""

from typing import Annotated

import typer

from daemon.cli import common
from daemon.cli.output import show, show_json, show_table

app = typer.Typer()


@app.command()
def doctor(
    messages: Annotated[int, typer.Option(min=0, max=1000, help="How many of the latest messages to preview.")] = 5,
    no_kafka: Annotated[bool, typer.Option("--no-kafka", help="Leave out the broker, if you only read files.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Check the database, model, NER pipeline, broker and topic.

    It shows how the topic's latest messages decode, and changes nothing. If a check fails, the exit status is 1.
    """
    from daemon.doctor import Examination
    from daemon.settings import load_settings

    examination = Examination(load_settings())
    checks = []
    for check in examination.checks(None if no_kafka else messages):
        checks.append(check)
        if not as_json:
            show(f"{check.state:<8} {check.name:<9} {check.detail}")
    healthy = all(check.state != "failed" for check in checks)
    if as_json:
        show_json({"ok": healthy, "checks": checks, "messages": examination.previews})
    elif examination.previews:
        rows = [
            (
                f"{each.partition}:{each.offset}",
                each.id,
                each.body_words,
                ", ".join(each.sectors or ()) or None,
                f"REJECT {each.reject}" if each.reject else each.title and each.title[:80],
            )
            for each in examination.previews
        ]
        show()
        show_table(("Message", "Id", "Body words", "Sectors", "Title"), rows)
    raise typer.Exit(0 if healthy else 1)
