from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel, Field, SecretStr

from daemon.errors import SettingsError
from daemon.settings.secrets import secret


class DatabaseSettings(BaseModel):
    database_url: SecretStr | None = Field(
        default=None,
        description="`postgresql://USER:PASSWORD@HOST/NAME` or `sqlite:///PATH`. By default, SQLite in `data_dir`.",
    )
    database_url_file: Path | None = Field(default=None, description="A file that holds `database_url`.")
    data_dir: Path = Field(default=Path("sectorwire-data"), description="The folder of the default SQLite database.")
    retention_days: float | None = Field(
        default=None,
        ge=1,
        le=36500,
        description="Delete articles, rejects and models this long after their last change. Labelled articles and the "
        "models that rollback needs stay. By default nothing is deleted.",
    )

    def resolved_database_url(self) -> str:
        if url := secret(self, "database_url"):
            return url.strip()
        if self.database_url_file:
            raise SettingsError("The file that database_url_file names is empty.")
        return f"sqlite:///{quote(str(self.data_dir.expanduser() / 'sectorwire.db'))}"
