"""Settings, one module a topic. They come from flags, then `SECTORWIRE_*` variables, then the settings file."""

import os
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


def load_settings(**flags: Any) -> Settings:
    """A flag that is None was not given."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        variables = pydantic_settings.EnvSettingsSource(Settings)()
        return Settings(**_read_file() | variables | given)
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f"A {PREFIX}* variable is not valid JSON: {error}.") from None
    except ValidationError as error:
        raise SettingsError(_describe(error)) from None


def _read_file() -> dict[str, Any]:
    named = os.environ.get(FILE_VARIABLE)
    path = Path(named) if named else DEFAULT_FILE
    if not named and not path.exists():
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error}.") from None


def _describe(error: ValidationError) -> str:
    """Never quotes the value, which may be a secret."""
    first = error.errors()[0]
    name = str(first["loc"][0])
    if first["type"] != "extra_forbidden":
        return f"The setting {name} ({PREFIX}{name.upper()}) is not valid: {first['msg']}."
    nearest = get_close_matches(name.lower(), Settings.model_fields, n=1, cutoff=0)[0]
    return f"There is no setting {name!r}: the nearest is {nearest!r}."
