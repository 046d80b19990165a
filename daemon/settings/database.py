from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel, Field, SecretStr


class DatabaseSettings(BaseModel):
    database_url: SecretStr | None = Field(
        default=None,
        description="`postgresql://USER:PASSWORD@HOST/NAME` or `sqlite:///PATH`. By default, SQLite in `data_dir`.",
    )
    data_dir: Path = Field(default=Path("sectorwire-data"), description="The folder of the default SQLite database.")

    def resolved_database_url(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{quote(str(self.data_dir.expanduser() / 'sectorwire.db'))}"
