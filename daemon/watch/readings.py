"""The values of the learning metrics, from the database."""

from collections import Counter

from sqlalchemy import Connection, func, select

from daemon.learning import outlook
from daemon.settings.learning import LearningSettings
from daemon.store import drift, installation, models, rebuilds
from daemon.store.drift import SIGNAL_NAMES
from daemon.store.tables.learning import held_labels
from monitoring.drift import KINDS
from monitoring.learning_metrics import MOST_SECTORS, Readings
from monitoring.stories import NO_SECTOR, UNSURE


def read(connection: Connection, settings: LearningSettings) -> Readings:
    now, events = outlook.current(connection, settings), drift.open_events(connection)
    shown = [change for change in now.shares if change.name not in SIGNAL_NAMES.values()]
    shown = sorted(shown, key=lambda change: change.name not in now.drifting)[:MOST_SECTORS]
    kinds = Counter(event.kind for event in events)
    single = {
        "monitor_leader": 1,
        "monitor_stories": now.position,
        "drift_lasting_events": sum(event.lasting_at is not None for event in events),
        "labels_needed": now.labels_needed,
        "new_labels": now.new_labels,
        "held_labels": connection.execute(select(func.count()).select_from(held_labels)).scalar_one(),
        "rebuild_running": bool(rebuilds.unfinished(connection)),
    } | _of_model(connection)
    by_one_label: dict[str, dict] = {
        "sector_share": {change.name: change.after for change in shown},
        "sector_reference_share": {change.name: change.before for change in shown},
        "sector_drifting": {change.name: change.name in now.drifting for change in shown},
        "drift_open_events": {kind: kinds[kind] for kind in KINDS},
        "drift_events": drift.totals(connection),
        "f1_articles": {each.basis: each.articles for each in now.f1},
        "rebuilds": rebuilds.totals(connection),
    }
    for name, signal in (("no_sector_share", NO_SECTOR), ("unsure_share", UNSURE)):
        for change in now.shares:
            if change.name == SIGNAL_NAMES[signal]:
                by_one_label[name] = {"recent": change.after, "reference": change.before}
    return {
        **{name: {(): float(value)} for name, value in single.items()},
        **{name: {(key,): float(value) for key, value in each.items()} for name, each in by_one_label.items()},
        "f1": {(each.basis, bound): getattr(each, bound) for each in now.f1 for bound in ("estimate", "low", "high")},
    }


def _of_model(connection: Connection) -> dict[str, float]:
    serving = installation.load(connection)
    if serving.model_version is None:
        return {}
    model = models.describe(connection, serving.model_version)
    data = model.manifest.get("data", {})
    return {
        "model_trained_timestamp_seconds": model.created_at.timestamp(),
        "model_held": serving.pinned or serving.rolled_back,
        "model_pool_articles": data.get("pool", 0),
        "model_rare_sectors": len(data.get("rare_sectors", ())),
    }
