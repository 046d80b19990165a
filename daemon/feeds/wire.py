"""Takes the framing and envelopes off a message, and parses its JSON."""

import json
from codecs import BOM_UTF8
from typing import Any

import msgspec

from daemon.feeds.errors import DecodeError
from daemon.feeds.text import storable

_REGISTRY_HEADER_BYTES = 5  # a zero byte and a four-byte schema id
_LISTS_OF_ARTICLES = ("articles", "news", "items", "data")
_REMEDY = "have the producer send JSON"


def unframed(payload: bytes) -> bytes:
    """The JSON or XML in a message, from its first character."""
    if not payload:
        raise DecodeError("syntax", "the message is empty")
    if payload.startswith(b"\0") and len(payload) > _REGISTRY_HEADER_BYTES:
        payload = payload[_REGISTRY_HEADER_BYTES:]
        if not payload.lstrip().startswith((b"{", b"[")):
            # Protobuf's framing goes on with a zero byte for a schema's first message; Avro may start with one too.
            formats = "Protobuf or Avro" if payload.startswith(b"\0") else "Avro or Protobuf"
            raise DecodeError("unsupported_format", f"the message is {formats} from a Schema Registry; {_REMEDY}")
    if payload.startswith((b"Obj\x01", b"\xc3\x01")):
        raise DecodeError("unsupported_format", f"the message is Avro; {_REMEDY}")
    return payload.removeprefix(BOM_UTF8).lstrip()


def as_text(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError as error:
        raise DecodeError(
            "encoding",
            f"byte {error.start + 1} (0x{raw[error.start]:02X}) is not UTF-8; save a file as UTF-8 or give its "
            "encoding, and send messages as JSON, not Avro or Protobuf",
        ) from None


def parse_json(raw: bytes) -> Any:
    try:
        try:
            return msgspec.json.decode(raw)
        except ValueError:
            # A title cut in the middle of an emoji, or pandas' NaN, is worth reading; msgspec refuses both.
            return json.loads(as_text(raw), parse_constant=lambda _: None, strict=False)
    except RecursionError:
        raise DecodeError("too_deep", "the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").lower()
        raise DecodeError("syntax", f"not valid JSON: {problem} at character {error.pos + 1}") from None
    except ValueError:
        raise DecodeError("syntax", "the JSON holds a number with thousands of digits") from None


def unwrapped(document: Any) -> list[Any]:
    """The records in a document: itself, or what an array, an API's response or a Kafka Connect envelope holds."""
    if isinstance(document, dict) and document.keys() == {"schema", "payload"}:
        document = document["payload"]
        if isinstance(document, str):
            document = parse_json(storable(document).encode())
    if isinstance(document, dict) and document.keys().isdisjoint(("id", "uri", "body")):
        for name in _LISTS_OF_ARTICLES:
            if isinstance(records := document.get(name), list) and records and isinstance(records[0], dict):
                return records
    return document if isinstance(document, list) and document else [document]
