"""Secrets, each given as a setting's value or in a file that its twin, NAME_file, names."""

from pathlib import Path

from pydantic import BaseModel

from daemon.errors import SettingsError


def secret(settings: BaseModel, name: str) -> str | None:
    """A file is read each time, so a client that reconnects finds a rotated password."""
    value = getattr(settings, name)
    file: Path | None = getattr(settings, f"{name}_file")
    if file is None:
        return value and value.get_secret_value()
    if value:
        raise SettingsError(f"Both {name} and {name}_file are set: keep one.")
    # Neither the path nor the decoder's complaint is shown: a secret may have been put where its path belongs.
    try:
        return file.expanduser().read_text(encoding="utf-8-sig").rstrip("\r\n")
    except OSError as error:
        raise SettingsError(f"Cannot read the file that {name}_file names: {error.strerror}.") from None
    except ValueError:
        raise SettingsError(f"The file that {name}_file names is not UTF-8 text.") from None
