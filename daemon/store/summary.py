"""The counts that reports show."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, FromClause, func, select

from daemon.store import installation, labels, sectors
from daemon.store.database import clock
from daemon.store.tables import learning, stream, views

ACTIVE = "active"


@dataclass(frozen=True, slots=True)
class Status:
    daemon_running: bool
    model_version: int | None
    model_trained_at: datetime | None
    articles: int
    """Distinct ids stored from the stream."""
    rejects: int
    labelled_articles: int
    sectors: int
    last_story_at: datetime | None
    """When the stream last brought a new story."""


@dataclass(frozen=True, slots=True)
class SectorSummary:
    sector: str
    labelled_articles: int
    """Those that people put in it, or in a sector merged into it."""
    state: str
    counts_as: str | None
    parent: str | None
    title: str | None


def status(connection: Connection) -> Status:
    def count(rows: FromClause) -> int:
        return connection.execute(select(func.count()).select_from(rows)).scalar_one()

    version = installation.load(connection).model_version
    last_batch = select(learning.story_batches.c.created_at).order_by(learning.story_batches.c.id.desc()).limit(1)
    return Status(
        daemon_running=daemon_running(connection),
        model_version=version,
        model_trained_at=connection.scalar(select(learning.models.c.created_at).filter_by(version=version)),
        articles=count(stream.articles),
        rejects=count(stream.rejects),
        labelled_articles=count(select(views.valid_labels.c.article_id).distinct().subquery()),
        sectors=len(sectors.load(connection).active()),
        last_story_at=connection.scalar(last_batch),
    )


def daemon_running(connection: Connection) -> bool:
    """While any daemon runs, one of them holds the monitor's lease."""
    lease = learning.leases.c
    return bool(
        connection.scalar(select(lease.name).filter_by(name="monitor").where(lease.expires_at > clock(connection)))
    )


def sector_list(connection: Connection) -> list[SectorSummary]:
    """Every sector, by name."""
    taxonomy = sectors.load(connection)
    label_sets = connection.scalars(select(labels.latest().c.sector_ids))
    counts = Counter(name for sector_ids in label_sets for name in taxonomy.current_names(sector_ids))
    return [
        SectorSummary(
            sector=sector.name,
            labelled_articles=counts[sector.name],
            state="retired" if sector.retired else "merged" if sector.merged_into else ACTIVE,
            counts_as=current.name if (current := taxonomy.current(sector.id)) else None,
            parent=taxonomy.sectors[sector.parent_id].name if sector.parent_id else None,
            title=sector.title,
        )
        for sector in sorted(taxonomy.sectors.values(), key=lambda sector: sector.name.casefold())
    ]
