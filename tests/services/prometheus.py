"""A real Prometheus, with the alert rules that are shipped."""

import json
import shutil
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tests.services.process import HOST, MissingToolError, Server


class Prometheus(Server):
    def __init__(self, folder: Path, rules: Path, targets: list[str]) -> None:
        if not shutil.which("prometheus"):
            raise MissingToolError("prometheus is not installed")
        super().__init__(folder)
        configuration = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(rules)],
            "scrape_configs": [{"job_name": "sectorwire", "static_configs": [{"targets": targets}]}],
        }
        (folder / "prometheus.yml").write_text(json.dumps(configuration))

    def command(self) -> list[str]:
        options = [
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={HOST}:{self.port}",
        ]
        return ["prometheus", *options]

    def is_ready(self) -> bool:
        try:
            return self._get("/-/ready")[0] == 200
        except OSError:
            return False

    def api(self, path: str, **parameters: str) -> Any:
        status, body = self._get(f"/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, body
        return json.loads(body)["data"]

    def values(self, query: str) -> list[float]:
        return [float(series["value"][1]) for series in self.api("query", query=query)["result"]]

    def _get(self, path: str) -> tuple[int, bytes]:
        with closing(HTTPConnection(HOST, self.port, timeout=60)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()
