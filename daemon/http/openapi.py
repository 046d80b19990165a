"""The OpenAPI description, made from the endpoints' annotations and docstrings."""

from collections.abc import Sequence
from importlib.metadata import version
from inspect import getdoc
from typing import Any

import msgspec

from daemon.http.endpoints import PREFIX, Api, Endpoint, Problem

_REFERENCE = "#/components/schemas/{name}"
_ARTICLE = {
    "type": "object",
    "description": "An article. The id may be left out.",
    "properties": {name: {"type": "string"} for name in ("id", "title", "body")},
}
_PROBLEMS = {
    "400": "The request is not valid.",
    "401": "The token is missing, unknown, expired or revoked.",
    "403": "The token's role is too low.",
    "default": "404: not found. 409: in conflict with another change. 413: too large. 503: no model or database.",
}


def describe(groups: Sequence[Api]) -> dict[str, Any]:
    endpoints = [(group.tag, endpoint) for group in groups for endpoint in group.endpoints]
    types = [Problem, *(each.types[part] for _, each in endpoints for part in ("body", "return") if part in each.types)]
    found, components = msgspec.json.schema_components(types, ref_template=_REFERENCE)
    schemas = dict(zip(types, found, strict=True)) | {bytes: _ARTICLE}
    paths: dict[str, dict[str, Any]] = {}
    for tag, endpoint in endpoints:
        paths.setdefault(PREFIX + endpoint.path, {})[endpoint.method.lower()] = _operation(tag, endpoint, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "sectorwire", "version": version("sectorwire")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(tag: str, endpoint: Endpoint, schemas: dict[Any, Any]) -> dict[str, Any]:
    def content(kind: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schemas[kind]}}}

    summary, _, detail = (getdoc(endpoint.handler) or "").partition("\n\n")
    responses = {str(endpoint.status): {"description": "Success.", **content(endpoint.types["return"])}}
    responses |= {status: {"description": text, **content(Problem)} for status, text in _PROBLEMS.items()}
    operation = {
        "operationId": endpoint.handler.__name__,
        "tags": [tag],
        "summary": summary,
        "description": f"{' '.join(detail.split())} Needs the {endpoint.role} role.".strip(),
        "parameters": _parameters(endpoint.types["query"]) if "query" in endpoint.types else [],
        "responses": responses,
    }
    if "body" in endpoint.types:
        operation["requestBody"] = {"required": True, **content(endpoint.types["body"])}
    return operation


def _parameters(query: Any) -> list[dict[str, Any]]:
    schema = msgspec.json.schema(query)["$defs"][query.__name__]
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": _never_null(field)}
        for name, field in schema["properties"].items()
    ]


def _never_null(field: dict[str, Any]) -> dict[str, Any]:
    """A parameter that may be None is one that may be left out."""
    return next((option for option in field.get("anyOf", ()) if option != {"type": "null"}), field)
