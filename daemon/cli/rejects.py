"""`rejects`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli import common
from daemon.cli.output import counted, say, show, show_json, show_table, when
from daemon.errors import InputError
from daemon.feeds.errors import CAUSES, PURGED

if TYPE_CHECKING:
    from daemon.store.rejects import Entry

app = typer.Typer(name="rejects", help="Messages that could not be read.", no_args_is_help=True)

LARGEST_ID = 2**63 - 1
SHOWN_CHARACTERS = 4000
Cause = Annotated[str | None, typer.Option(help=f"Only those with this cause: {', '.join(CAUSES)}.")]


@app.command("list")
def list_(
    cause: Cause = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to show.")] = 20,
    as_json: common.AsJson = False,
) -> None:
    """Count the rejects by cause, and show the newest."""
    from daemon.store import rejects

    with common.opened() as (_, database), database.read() as connection:
        counts, entries = rejects.counts(connection), rejects.newest(connection, limit, _known(cause))
    if as_json:
        show_json({"total": sum(counts.values()), "causes": counts, "rejects": entries})
        return
    if entries:
        rows = [(str(e.id), when(e.created_at), _place(e), e.cause, e.detail) for e in entries]
        show_table(("Id", "Stored", "From", "Cause", "Detail"), rows)
    causes = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    show(f"{counted(sum(counts.values()), 'reject')} in all: {causes}." if counts else "There are no rejects.")


@app.command("show")
def show_one(
    reject_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=LARGEST_ID, help="As `rejects list` gives it.")],
    raw: Annotated[bool, typer.Option("--raw", help="Write only the message, byte for byte.")] = False,
    as_json: common.AsJson = False,
) -> None:
    """Show one reject with its message."""
    from dataclasses import asdict

    from daemon.store import rejects

    with common.opened() as (_, database), database.read() as connection:
        entry, reject = rejects.load(connection, reject_id)
    key = reject.message_key and reject.message_key.decode(errors="backslashreplace")
    text = reject.payload.decode(errors="backslashreplace")
    if raw:
        sys.stdout.buffer.write(reject.payload)
    elif as_json:
        show_json(asdict(entry) | {"key": key or None, "payload": text, "payload_base64": reject.payload})
    else:
        show(f"Reject {entry.id}, stored {when(entry.created_at)}")
        show(f"From:    {_place(entry)}" + (f", key {key[:200]}" if key else ""))
        show(f"Cause:   {entry.cause}: {entry.detail}")
        show(f"Message: {text[:SHOWN_CHARACTERS]}")
        if len(text) > SHOWN_CHARACTERS:
            say(f"That is the start of {counted(entry.bytes, 'byte')}; --raw gives them all.")


@app.command()
def replay(
    ids: Annotated[
        list[int] | None, typer.Argument(metavar="[ID]...", min=1, max=LARGEST_ID, help="By default, all.")
    ] = None,
    cause: Cause = None,
    field_map: common.FieldMap = None,
    dry_run: common.DryRun = False,
    as_json: common.AsJson = False,
) -> None:
    """Read rejects again with today's settings.

    Those that can now be read are labelled and stored, and are rejects no longer. The others stay.
    """
    from daemon.cli import reading
    from daemon.feeds.decode import Decoder
    from daemon.service import replay as replaying
    from daemon.serving import load_labeller
    from daemon.store import rejects

    with common.opened(field_map=reading.field_map(field_map)) as (settings, database):
        with database.read() as connection:
            for reject_id in ids or ():
                rejects.load(connection, reject_id)
        chosen = rejects.matching(ids or (), _known(cause), not_from=settings.kafka_feedback_topic)
        labeller = load_labeller(database, settings)
        decoder = Decoder(settings, with_labels=False)
        replayed = replaying.replay(database, decoder, labeller, chosen, common.actor(), commit=not dry_run)
    if as_json:
        show_json(replayed)
        return
    verb = "Would accept" if dry_run else "Accepted"
    show(f"{verb} {counted(replayed.accepted, 'message')}; {replayed.still_rejected:,} still cannot be read.")
    if replayed.example:
        say(f"For one, {replayed.example}")


def _known(cause: str | None) -> str | None:
    if cause not in (None, PURGED, *CAUSES):
        raise InputError(f"There is no cause {cause!r}: choose from {', '.join(CAUSES)}.")
    return cause


def _place(entry: "Entry") -> str:
    if entry.topic.startswith("file:"):
        return f"{entry.topic.removeprefix('file:')}, line {entry.offset}"
    return f"{entry.topic}[{entry.partition}] offset {entry.offset}"
