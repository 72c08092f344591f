"""The summary properties of a compound file ([MS-OLEPS] 2.21 and 2.25.1)."""

import struct
from datetime import datetime, timedelta

from unabridged.parsers.code_pages import codec_of

_NAMES = {2: "title", 4: "author", 3: "subject", 6: "description", 5: "keywords", 12: "created", 13: "modified"}
_CODE_PAGE = 1
_STRING, _WIDE_STRING, _FILE_TIME = 0x1E, 0x1F, 0x40
_FIRST_SET_OFFSET = 44
_EPOCH = datetime(1601, 1, 1)


def summary(data: bytes) -> dict[str, str]:
    """The title, author and other properties in a summary stream. Damaged ones are left out."""
    try:
        (start,) = struct.unpack_from("<I", data, _FIRST_SET_OFFSET)
        (count,) = struct.unpack_from("<I", data, start + 4)
        places = {id: start + at for id, at in struct.iter_unpack("<II", data[start + 8 : start + 8 + 8 * count])}
        page = struct.unpack_from("<H", data, places[_CODE_PAGE] + 4)[0] if _CODE_PAGE in places else 0
        values = {name: _value(data, places[id], page) for id, name in _NAMES.items() if id in places}
    except (struct.error, OverflowError):
        return {}
    return {name: value for name, value in values.items() if value}


def _value(data: bytes, at: int, code_page: int) -> str:
    type, size = struct.unpack_from("<H2xI", data, at)
    if type == _FILE_TIME:
        time = _EPOCH + timedelta(seconds=struct.unpack_from("<Q", data, at + 4)[0] // 10_000_000)
        return time.isoformat() + "Z" if time.year > _EPOCH.year else ""
    if type not in (_STRING, _WIDE_STRING):
        return ""
    codec, size = ("utf-16-le", 2 * size) if type == _WIDE_STRING else (codec_of(code_page) or "cp1252", size)
    return data[at + 8 : at + 8 + size].decode(codec, "replace").partition("\0")[0].strip()
