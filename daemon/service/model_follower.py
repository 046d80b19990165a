"""Keeps a replica on the promoted model."""

import structlog

from classifiers.errors import ClassifierError
from daemon.errors import CorruptModelError, NoModelError
from daemon.feeds.article import Article
from daemon.serving import Labeller, load_labeller
from daemon.settings.model import ModelSettings
from daemon.store import installation
from daemon.store.database import Database
from monitoring.metrics import Metrics

log = structlog.get_logger(__name__)


class ModelFollower:
    def __init__(self, database: Database, settings: ModelSettings, metrics: Metrics) -> None:
        self._database, self._settings, self._metrics = database, settings, metrics
        self._seen: installation.Installation | None = None
        self._labeller: Labeller | None = None

    def current(self) -> Labeller | None:
        """The model for the next batch, loaded anew after a promotion or a change of sectors."""
        with self._database.read() as connection:
            state = installation.load(connection)
        if state != self._seen:
            self._load()
            self._seen = state
        return self._labeller

    def _load(self) -> None:
        try:
            labeller = load_labeller(self._database, self._settings)
        except NoModelError as error:
            log.warning(f"{error} Nothing is consumed until then.")
        except (CorruptModelError, ClassifierError) as error:
            if self._labeller is None:
                raise
            self._metrics.model_load_failures.inc()
            log.error("Keeping the last good model", model_version=self._labeller.version, reason=str(error))
        else:
            labeller.score([Article("", "Warm up", "Loads the compiled kernels before a batch needs them.")], [0])
            self._labeller = labeller
            self._metrics.model_version.set(labeller.version)
            log.info("Serving", model_version=labeller.version, sectors=len(labeller.model.sectors))
