"""The format of the cache's files: the model as JSON, in compressed records.

Each record has a checksum, so damage is found in just the bytes that are used. A JSON object names its type, and only
the types listed here can be made from a file.
"""

import dataclasses
import os
import struct
import zlib
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from typing import IO, Any, NoReturn

from unabridged import errors, model, ocr
from unabridged.coverage.ledger import PartCoverage, Status
from unabridged.coverage.tally import Tally

_HEAD = struct.Struct("<Q?I")  # the length of what follows, whether it is compressed, and its CRC-32
_FASTEST = 1


class Unusable(Exception):
    """A file of the cache is damaged, or what was to be kept must not be."""


def record(data: bytes, *, compress: bool = True) -> bytes:
    """The bytes that store `data` in a file."""
    body = zlib.compress(data, _FASTEST) if compress else data
    return _HEAD.pack(len(body), compress, zlib.crc32(body, compress)) + body


def read_record(file: IO[bytes], offset: int = 0) -> bytes:
    """The data of the record at `offset`."""
    try:
        size = file.seek(0, os.SEEK_END)
        file.seek(offset)
        length, compressed, checksum = _HEAD.unpack(file.read(_HEAD.size))
        if not 0 < length <= size or zlib.crc32(body := file.read(length), compressed) != checksum:
            raise Unusable
        return zlib.decompress(body) if compressed else body
    except (OSError, ValueError, OverflowError, struct.error, zlib.error) as error:
        raise Unusable from error


_PLAIN = frozenset({str, int, float, bool, type(None)})
_TYPE = ""  # the key that no field can have
_COLLECTIONS: dict[str, Callable[..., Any]] = {"tuple": tuple, "frozenset": frozenset, "dict": dict}


def _not_kept() -> NoReturn:
    raise Unusable


#: No window or search asks for a sheet's formulas or a picture's bytes.
_LEFT_OUT: dict[type, dict[str, Any]] = {model.Grid: {"cells": _not_kept}, model.Figure: {"read": None}}


def dumps(value: object) -> bytes:
    import json  # a first window uses no entry, and should not wait for this

    text = json.dumps(_encoded(value), ensure_ascii=False, check_circular=False, separators=(",", ":"))
    return text.encode(errors="surrogatepass")


def loads(data: bytes) -> Any:
    import json

    try:
        return json.loads(data.decode(errors="surrogatepass"), object_hook=_decoded)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise Unusable from error


def _encoded(value: Any) -> Any:
    kind: type = type(value)
    if kind in _PLAIN:
        return value
    if kind is list or kind is range:
        return list(value) if _PLAIN.issuperset(map(type, value)) else list(map(_encoded, value))
    if isinstance(value, str) and not isinstance(value, Enum):  # a reader's own kind of string, in a grid's header
        return value
    if fields := _fields(kind):
        found = {name: _encoded(item) for name, default in fields if (item := getattr(value, name)) != default}
        if kind is model.Grid:
            found["rows"] = value.rows  # strings alone, and most of a workbook: JSON takes them as they are
        return found | {_TYPE: kind.__name__}
    if isinstance(value, Enum):
        return {_TYPE: _name_of(kind), "value": value.value}
    if isinstance(value, Mapping):
        return {_TYPE: "dict", "items": [[_encoded(key), _encoded(item)] for key, item in value.items()]}
    return {_TYPE: _name_of(kind), "items": list(map(_encoded, value))}


def _decoded(fields: dict[str, Any]) -> Any:
    name = fields.pop(_TYPE)
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](fields["items"])
    kind = _type_named(name)
    return kind(**fields, **_LEFT_OUT.get(kind, {}))


@cache
def _fields(kind: type) -> list[tuple[str, object]]:
    """The fields of a dataclass or a named tuple that are stored, with their defaults."""
    if dataclasses.is_dataclass(kind):
        found = [(field.name, field.default) for field in dataclasses.fields(kind) if field.compare]
    else:
        found = [(name, dataclasses.MISSING) for name in getattr(kind, "_fields", ())]
    _name_of(kind)
    apart = {*_LEFT_OUT.get(kind, ()), "rows" if kind is model.Grid else ""}
    return [(name, default) for name, default in found if name not in apart]


def _name_of(kind: type) -> str:
    if kind.__name__ not in _COLLECTIONS and _type_named(kind.__name__) is not kind:
        raise Unusable
    return kind.__name__


@cache
def _type_named(name: str) -> Any:
    if name in ("Structure", "SheetTable", "Dependency", "Purpose"):
        from unabridged.render import workbook

        return getattr(workbook, name)
    if name in ("OutlineHeading", "OutlinePart"):
        from unabridged.render import outline

        return getattr(outline, name)
    if name in ("Catalogue", "QueryTable", "QueryColumn"):
        from unabridged.query import catalogue

        return getattr(catalogue, name)
    for module in (model, ocr):
        if isinstance(found := vars(module).get(name), type) and found.__module__ == module.__name__:
            return found
    for kind in (PartCoverage, Status, Tally, errors.Option, errors.Remedy):
        if kind.__name__ == name:
            return kind
    raise Unusable
