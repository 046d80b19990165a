"""The API, one module a group of endpoints. Each is a thin wrapper around the function that the CLI calls."""

from daemon.http.api import articles, drift, installation, labels, models, texts

GROUPS = (texts.api, articles.api, labels.api, drift.api, models.api, installation.api)
