"""`drift` and `shares`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from daemon.cli import common
from daemon.cli.output import counted, say, show, show_json, show_table, when

if TYPE_CHECKING:
    from daemon.store.drift import DriftEvent

app = typer.Typer()

EVENTS_SHOWN, SECTORS_SHOWN = 10, 6
ENDINGS = {
    "returned": "the shares went back",
    "adapted": "a model trained on later labels took over",
    "faded": "this became the usual news",
}


@app.command()
def drift(
    open_only: Annotated[bool, typer.Option("--open", help="Only the events that have not ended.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help=f"The latest so many. By default {EVENTS_SHOWN}, or all as JSON."),
    ] = None,
    as_json: common.AsJson = False,
) -> None:
    """Show what has changed in the news, and how good the labels seem."""
    from daemon.learning import outlook
    from daemon.store.drift import events

    with common.opened() as (settings, database), database.read() as connection:
        found = events(connection, open_only, limit or (None if as_json else EVENTS_SHOWN))
        now = outlook.current(connection, settings)
    if as_json:
        show_json({"events": found} | asdict(now))
        return
    for event in found:
        _show(event)
    stories = counted(now.position, "story", "stories")
    show(f"{stories} watched." if found else f"No {'open ' if open_only else ''}drift event in {stories}.")
    for each in now.f1:
        interval = f"{each.estimate:.3f} ({each.low:.3f} to {each.high:.3f})"
        show(f"Micro-F1, {each.basis}: {interval} on {counted(each.articles, 'article')}.")
    if now.labels_needed:
        say("A rebuild needs new labels: see `sectorwire review`.")


def _show(event: "DriftEvent") -> None:
    state = "open, and lasting" if event.lasting_at else "open"
    if event.end_reason:
        state = f"ended {when(event.ended_at)}: {ENDINGS[event.end_reason]}"
    show(f"Event {event.id} ({event.kind}) at story {event.position:,}, news of {when(event.news_time)}; {state}")
    for change in event.changes:
        show(f"  {change.name}: {change.before:.1%} to {change.after:.1%}")
    if event.words:
        show("  Words: " + ", ".join(f"{word.name} {word.before:.1%} to {word.after:.1%}" for word in event.words))
    if event.companies:
        show(f"  Companies: {', '.join(event.companies)}")
    for headline in event.headlines:
        show(f"  - {' '.join(headline.title.split())} [{headline.id}]")
    show()


@app.command()
def shares(
    by: Annotated[Literal["day", "hour", "source"], typer.Option(help="What a row stands for.")] = "day",
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How far back from the newest story.")] = 14,
    source: Annotated[str | None, typer.Option(help="Only the stories of this source.")] = None,
    as_json: common.AsJson = False,
) -> None:
    """Show each sector's share of the stories, over time or by source. JSON has all sectors."""
    from collections import Counter

    from daemon.store import shares as stored

    with common.opened() as (_, database), database.read() as connection:
        found = stored.by_source(connection, days) if by == "source" else stored.over_time(connection, days, by, source)
    found = [each for each in found if source is None or each.source == source]
    if as_json:
        show_json({"shares": found})
        return
    sizes: Counter[str] = Counter()
    for each in found:
        sizes.update({name: round(share * each.stories) for name, share in each.sectors.items()})
    names = [name for name, _ in sizes.most_common(SECTORS_SHOWN)]
    rows = [
        (
            when(each.period) if each.period else each.source,
            each.stories,
            each.no_sector,
            *(each.sectors.get(n, 0.0) for n in names),
        )
        for each in found
    ]
    show_table((by.title(), "Stories", "No sector", *names), rows)
