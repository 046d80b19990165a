"""Gives stored rejects another try, after a change of settings or an upgrade."""

from dataclasses import dataclass
from functools import partial

from sqlalchemy import ColumnElement, Connection

from daemon.batch import Batch, arrival
from daemon.feeds.decode import Decoder
from daemon.feeds.errors import PURGED, DecodeError
from daemon.serving import Labeller
from daemon.store import articles, audit, rejects
from daemon.store.articles import Scored
from daemon.store.database import Database


@dataclass(slots=True)
class Replayed:
    accepted: int = 0
    still_rejected: int = 0
    example: str | None = None
    """Why one of those is."""


def replay(
    database: Database, decoder: Decoder, labeller: Labeller, chosen: ColumnElement[bool], actor: str, commit: bool
) -> Replayed:
    """A message that can now be read is stored as if it had just come, with its own time, and its reject removed."""
    replayed, after = Replayed(), 0
    while True:
        with database.read() as connection:
            found = rejects.page(connection, chosen, after=after)
        if not found:
            return replayed
        batch, accepted, after = Batch(), [], max(found)
        for reject_id, reject in found.items():
            if reject.cause == PURGED:
                continue
            try:
                decoded = decoder.decode(reject.payload, reject.message_key)
            except DecodeError as error:
                replayed.still_rejected += 1
                replayed.example = replayed.example or f"reject {reject_id}: {error}"
            else:
                accepted.append(reject_id)
                batch.articles += decoded
                batch.arrivals += [arrival(reject.sent_at_ms, reject.message_offset)] * len(decoded)
        replayed.accepted += len(accepted)
        if accepted and commit:
            scored = labeller.score(batch.articles, batch.arrivals)
            database.transact(partial(_accept, scored, accepted, actor))


def _accept(scored: Scored, reject_ids: list[int], actor: str, connection: Connection) -> None:
    articles.save(connection, scored)
    rejects.remove(connection, reject_ids)
    audit.record(connection, actor, "replay rejects", rejects=len(reject_ids))
