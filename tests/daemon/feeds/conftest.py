from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from daemon.feeds.decode import Decoder
from daemon.feeds.files import FileOptions, read
from daemon.feeds.settings import FeedSettings


@pytest.fixture
def read_saved(tmp_path: Path) -> Callable[..., list[Any]]:
    """Saves the content under the name, and reads it with the given settings."""

    def save_and_read(
        name: str, content: str | bytes, options: FileOptions | None = None, **settings: Any
    ) -> list[Any]:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(path, Decoder(FeedSettings(**settings)), options or FileOptions()))

    return save_and_read
