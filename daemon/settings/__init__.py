"""Settings, one module a topic. They come from flags, then `SECTORWIRE_*` variables, then the settings file."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pydantic_settings
from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from daemon.errors import SettingsError
from daemon.feeds.settings import FeedSettings
from daemon.settings.database import DatabaseSettings
from daemon.settings.http import HttpSettings
from daemon.settings.kafka import KafkaSettings
from daemon.settings.learning import LearningSettings
from daemon.settings.model import ModelSettings
from daemon.settings.service import ServiceSettings

PREFIX = "SECTORWIRE_"
FILE_VARIABLE = f"{PREFIX}CONFIG"
DEFAULT_FILE = Path("sectorwire.toml")
_NOT_SETTINGS = {FILE_VARIABLE, f"{PREFIX}CORPORA"}
# Kubernetes gives every pod such variables for each service whose name starts with ours.
_SERVICE_LINK = re.compile(r".*_(SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_(TCP|UDP)\w*)=.*|.*_PORT=(tcp|udp)://.*")


class Settings(
    DatabaseSettings,
    KafkaSettings,
    FeedSettings,
    ModelSettings,
    LearningSettings,
    ServiceSettings,
    HttpSettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, extra="forbid", frozen=True)

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, init_settings: Any, **others: Any) -> tuple[Any, ...]:  # type: ignore[override]
        """`load_settings` reads the variables, and checks them first."""
        return (init_settings,)


def load_settings(**flags: Any) -> Settings:
    """A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**from_file() | from_variables() | given)
    except ValidationError as error:
        raise SettingsError(describe(error)) from None


def file_path() -> Path:
    return Path(os.environ.get(FILE_VARIABLE) or DEFAULT_FILE)


def from_file() -> dict[str, Any]:
    path = file_path()
    if not os.environ.get(FILE_VARIABLE) and not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error}.") from None
    for name, value in values.items():
        if name not in Settings.model_fields:
            written = f"{name}.{next(iter(value))}" if isinstance(value, dict) and value else name
            raise SettingsError(f"There is no setting {written!r} in {path}: the nearest is {_nearest(written)!r}.")
    return values


def from_variables() -> dict[str, Any]:
    for variable, value in os.environ.items():
        name = variable[len(PREFIX) :].lower()
        unknown = variable.upper().startswith(PREFIX) and value and name not in Settings.model_fields
        if unknown and variable not in _NOT_SETTINGS and not _SERVICE_LINK.fullmatch(f"{variable}={value}"):
            raise SettingsError(f"There is no setting {variable}: the nearest is {PREFIX}{_nearest(name).upper()}.")
    try:
        values = pydantic_settings.EnvSettingsSource(Settings)()
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f"A {PREFIX}* variable is not valid JSON: {error}.") from None
    return {name: value for name, value in values.items() if not _SERVICE_LINK.fullmatch(f"_{name.upper()}={value}")}


def describe(error: ValidationError) -> str:
    """Never quotes the value, which may be a secret."""
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ").rstrip(".")
    if not first["loc"]:
        return f"The settings do not fit together: {reason}."
    name = str(first["loc"][0])
    return f"The setting {name} ({PREFIX}{name.upper()}) is not valid: {reason}."


def _nearest(name: str) -> str:
    return get_close_matches(name.lower(), Settings.model_fields, n=1, cutoff=0)[0]
