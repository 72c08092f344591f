"""Hyperlinks: the HLink record ([MS-XLS] 2.4.140), and the object in it ([MS-OSHARED] 2.3.7.1)."""

from unabridged.errors import DamagedError
from unabridged.parsers.biff.fields import Fields
from unabridged.readers.families.sheets.binary import reference
from unabridged.readers.families.sheets.links import CellLinks

_HAS_TARGET, _HAS_LOCATION, _HAS_TEXT, _HAS_FRAME, _TARGET_IS_TEXT = 0x01, 0x08, 0x10, 0x80, 0x100
_URL = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
_FILE = bytes.fromhex("0303000000000000c000000000000046")


def add_link(links: CellLinks, fields: Fields) -> None:
    *cells, flags = fields.unpack("<4H20xI")
    for skipped in (_HAS_TEXT, _HAS_FRAME):
        if flags & skipped:
            _string(fields)
    target = ""
    if flags & _HAS_TARGET:
        target = _string(fields) if flags & _TARGET_IS_TEXT else _moniker(fields)
    links.add(reference(*cells), target, _string(fields) if flags & _HAS_LOCATION else "")


def _string(fields: Fields, unit_bytes: int = 2) -> str:
    return fields.take(unit_bytes * fields.number(4)).decode("utf-16-le", "replace").partition("\0")[0]


def _moniker(fields: Fields) -> str:
    kind = fields.take(len(_URL))
    if kind == _URL:
        return _string(fields, unit_bytes=1)
    if kind != _FILE:
        raise DamagedError("its target is neither an address nor a file")
    parents = fields.number()
    path = fields.take(fields.number(4)).decode(fields.codec, "replace").partition("\0")[0]
    if fields.skip(24).number(4):
        size = fields.number(4)
        path = fields.skip(2).take(size).decode("utf-16-le", "replace")
    return "..\\" * parents + path
