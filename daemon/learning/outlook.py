"""How things stand: shares against their reference, how good the labels seem, and whether true ones are needed."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, exists, func, select

from daemon.learning.situation import read_situation
from daemon.learning.stories import current_scores, stack
from daemon.settings.learning import LearningSettings
from daemon.store import drift, monitor, rebuilds, sectors
from daemon.store.candidates import unpack
from daemon.store.drift import Change
from daemon.store.monitor import Summary
from daemon.store.tables.learning import models, review_picks
from daemon.store.tables.views import valid_labels, visible_articles
from daemon.taxonomy import Taxonomy
from monitoring import estimates, policy, review
from monitoring.estimates import Estimate
from monitoring.stories import NO_SECTOR

MEASURED_OVER = 1000


@dataclass(frozen=True, slots=True)
class Outlook:
    position: int
    shares: list[Change]
    """From the reference to the latest 1,000 stories, the largest first. It includes `drift.SIGNAL_NAMES`."""
    drifting: list[str]
    f1: list[Estimate]
    new_labels: int
    labels_needed: bool


def current(connection: Connection, settings: LearningSettings) -> Outlook:
    summary, taxonomy, situation = (
        monitor.load(connection, Summary),
        sectors.load(connection),
        read_situation(connection),
    )
    active = {sector.id for sector in taxonomy.active()}
    shares = [
        Change(drift.signal_name(taxonomy, signal), before, after)
        for signal, before, after in summary.shares
        if signal <= NO_SECTOR or signal in active
    ]
    new_labels = situation.new_labels if situation else 0
    lasts = any(event.lasting_at for event in drift.open_events(connection))
    was_skipped = any(
        last.outcome == rebuilds.SKIPPED and last.cause != policy.REVOKED
        for last in rebuilds.listed(connection, limit=1)
    )
    found = (
        summary.expected_f1,
        *(_measured(connection, taxonomy, each) for each in (estimates.FEEDBACK, estimates.RANDOM)),
    )
    return Outlook(
        position=summary.position,
        shares=sorted(shares, key=lambda change: -max(change.before, change.after)),
        drifting=[drift.signal_name(taxonomy, signal) for signal in summary.drifting],
        f1=[each for each in found if each],
        new_labels=new_labels,
        labels_needed=(lasts or was_skipped) and new_labels < settings.rebuild_after_urgent_labels,
    )


def _measured(connection: Connection, taxonomy: Taxonomy, basis: str) -> Estimate | None:
    """The stored predictions against the latest true labels, except where the model may have learnt the label."""
    label, article, other = valid_labels.c, visible_articles.c, valid_labels.alias().c
    same_text = func.coalesce(other.fingerprint, article.fingerprint) == article.fingerprint
    query = (
        select(label.sector_ids, article.candidates)
        .join_from(valid_labels, visible_articles, article.id == label.article_id)
        .outerjoin(models, models.c.version == article.model_version)
        .where(func.coalesce(label.fingerprint, article.fingerprint) == article.fingerprint)
        .where(label.id > func.coalesce(models.c.last_label_id, 0))
        .where(~exists().where(other.article_id == label.article_id, other.id > label.id, same_text))
        .order_by(label.id.desc())
        .limit(MEASURED_OVER)
    )
    if basis == estimates.RANDOM:
        query = query.where(label.article_id.in_(select(review_picks.c.article_id).filter_by(reason=review.RANDOM)))
    if not (rows := connection.execute(query).all()):
        return None
    sector_ids, _, chosen = current_scores(stack([unpack(row.candidates) for row in rows]), taxonomy)
    counts = []
    for row, ids, given in zip(rows, sector_ids, chosen, strict=True):
        true = {sector.id for sector in map(taxonomy.current, row.sector_ids) if sector}
        counts.append((len(true.intersection(ids[given].tolist())), given.sum(), len(true)))
    return estimates.measured_f1(basis, *np.array(counts).T)
