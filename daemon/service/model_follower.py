"""Keeps a replica on the promoted model, or else on the last good one."""

import structlog
from sqlalchemy import select

from classifiers.errors import ClassifierError
from daemon.errors import CorruptModelError, NoModelError
from daemon.feeds.article import Article
from daemon.serving import Labeller, load_labeller
from daemon.settings.model import ModelSettings
from daemon.store import installation
from daemon.store.database import Database
from daemon.store.tables.learning import models
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


class ModelFollower:
    def __init__(self, database: Database, settings: ModelSettings, metrics: Metrics) -> None:
        self._database, self._settings, self._metrics = database, settings, metrics
        self._seen: installation.Installation | None = None
        self.labeller: Labeller | None = None

    def current(self) -> Labeller | None:
        """The model for the next batch, loaded anew after a promotion or a change of sectors."""
        with self._database.read() as connection:
            state = installation.load(connection)
        if state != self._seen:
            self._follow(state.model_version)
            self._seen = state
        return self.labeller

    def _follow(self, promoted: int | None) -> None:
        if promoted is None:
            self.labeller = None
            log.warning(f"{NoModelError()} Nothing is consumed until then.")
            return
        faults = []
        for version in self._line_of(promoted):
            try:
                self._serve(load_labeller(self._database, self._settings, version))
                return
            except (CorruptModelError, ClassifierError) as error:
                faults.append(error)
                self._metrics.model_load_failures.inc()
                log.error("A model cannot be loaded: going back to the last good one", reason=str(error))
        if self.labeller is None:
            raise faults[0]

    def _line_of(self, promoted: int) -> list[int]:
        """The promoted model, then the one in use, then each that the one before replaced."""
        with self._database.read() as connection:
            replaced = dict(connection.execute(select(models.c.version, models.c.replaced)).all())
        line, version = [promoted], self.labeller.version if self.labeller else replaced.get(promoted)
        while version is not None and version in replaced and version not in line:
            line.append(version)
            version = replaced[version]
        return line

    def _serve(self, labeller: Labeller) -> None:
        labeller.score([Article("", "Warm up", "Loads the compiled kernels before a batch needs them.")], [0])
        self.labeller = labeller
        self._metrics.model_version.set(labeller.version)
        log.info("Serving", model_version=labeller.version, sectors=len(labeller.model.sectors))
