"""A caller of a daemon's API."""

import json
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode


@dataclass(frozen=True)
class Client:
    address: str
    token: str | None = None

    def send(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        headers = {"authorization": f"Bearer {self.token}"} if self.token else {}
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(HTTPConnection(self.address.removeprefix("http://"), timeout=120)) as connection:
            connection.request(method, path if path.startswith("/") else f"/api/v1/{path}", payload, headers)
            response = connection.getresponse()
            is_json = response.headers["content-type"] == "application/json"
            return response.status, json.load(response) if is_json else response.read().decode()

    def get(self, path: str, **query: object) -> Any:
        status, answer = self.send("GET", f"{path}?{urlencode(query)}")
        assert status == 200, answer
        return answer

    def post(self, path: str, **body: object) -> Any:
        status, answer = self.send("POST", path, body)
        assert status in (200, 202), answer
        return answer
