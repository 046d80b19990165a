"""IPTC's ninjs, versions 1 to 3."""

from typing import Any

from daemon.feeds.errors import DecodeError
from daemon.feeds.mapping import Fields


def is_ninjs(record: dict[str, Any]) -> bool:
    """Our own JSON may carry a `uri` too, beside its `id`."""
    if "uri" not in record or "body" in record:
        return False
    return "id" not in record or any(
        name.lower().startswith(("headline", "body_", "bodies", "pubstatus")) for name in record
    )


def ninjs_fields(record: dict[str, Any]) -> Fields:
    item = _lower_keys(record)  # version 3 differs from 2 by its camelCase
    fields: Fields = {
        "id": item["uri"],
        "published_at": item.get("firstcreated") or item.get("versioncreated"),
        "source": item.get("copyrightholder"),
        "labels": item.get("labels"),
        "version": item.get("version"),
        "updated_at": item.get("versioncreated"),
        "status": item.get("pubstatus"),
        "embargoed_until": item.get("embargoed") or item.get("embargoeduntil"),
    }
    if title := _best(item, "headlines") or item.get("headline") or item.get("title"):
        fields["title"] = title
    if (
        body := _best(item, "bodies")
        or _flat(item, "body_")
        or _best(item, "descriptions")
        or _flat(item, "description_")
    ):
        fields["body"] = body
    return fields


def _lower_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in record.items()}


def _flat(item: dict[str, Any], prefix: str) -> Any:
    """Version 1 has one key for each rendering, such as body_text and body_xhtml."""
    return item.get(f"{prefix}text") or next((v for name, v in item.items() if name.startswith(prefix) and v), None)


def _best(item: dict[str, Any], name: str) -> Any:
    """Of a list of renderings, the main one, and plain text before markup."""
    renderings = item.get(name) or []
    if not isinstance(renderings, list) or not all(isinstance(rendering, dict) for rendering in renderings):
        raise DecodeError("invalid_field", f"ninjs {name} must be a list of objects")
    return min(map(_lower_keys, renderings), key=_rank, default={}).get("value")


def _rank(rendering: dict[str, Any]) -> tuple[bool, bool, bool]:
    is_main = rendering.get("role") in (None, "main", "text", "html", "xhtml")
    return not rendering.get("value"), not is_main, rendering.get("contenttype") not in (None, "text/plain")
