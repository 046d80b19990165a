"""The model's file format: one safetensors file of arrays, with everything else as JSON. Nothing in it is run."""

import dataclasses
import json
import zlib
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np
import safetensors.numpy

from classifiers.compiled import Array
from classifiers.errors import ModelFormatError

FORMAT = 1
"""A model's meaning also rests on the word hashes, the featuriser's constants and the combiner's inputs. A change to
any of those is a new format, and must keep the answers of the models in tests/classifiers/formats."""
Record = TypeVar("Record")


def pack(record: Any) -> bytes:
    """A dataclass or named tuple of arrays, JSON values and such records. Each is stored under its dotted name."""
    fields = _flatten(record, "")
    arrays = {name: np.ascontiguousarray(value) for name, value in fields.items() if isinstance(value, np.ndarray)}
    plain = {name: value for name, value in fields.items() if name not in arrays}
    arrays["json"] = np.frombuffer(json.dumps(plain).encode(), np.uint8)
    return safetensors.numpy.save(arrays | {"format": np.array([FORMAT, _checksum(arrays)], np.int64)})


def unpack(kind: type[Record], data: bytes) -> Record:
    try:
        arrays = safetensors.numpy.load(bytes(data))
        version, checksum = arrays.pop("format").tolist()
        if version > FORMAT:
            raise ModelFormatError(f"The model has format {version}, and this release reads up to {FORMAT}: upgrade.")
        if checksum != _checksum(arrays):
            raise ModelFormatError("The model is damaged: its checksum does not match. Retrain, or roll back.")
        return _rebuild(kind, "", json.loads(arrays.pop("json").tobytes()) | arrays)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelFormatError(f"This is not a sectorwire model ({error}). Retrain, or roll back.") from error


def _checksum(arrays: dict[str, Array]) -> int:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(array.data, zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum))
    return checksum


def _flatten(record: Any, prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, hint in get_type_hints(type(record)).items():
        value = getattr(record, name)
        flat |= _flatten(value, f"{prefix}{name}.") if _is_record(hint) else {prefix + name: value}
    return flat


def _is_record(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")


def _rebuild(kind: Any, prefix: str, flat: dict[str, Any]) -> Any:
    values = {}
    for name, hint in get_type_hints(kind).items():
        if _is_record(hint):
            values[name] = _rebuild(hint, f"{prefix}{name}.", flat)
        else:
            values[name] = tuple(flat[prefix + name]) if get_origin(hint) is tuple else flat[prefix + name]
    return kind(**values)
