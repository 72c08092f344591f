"""Rewrites some members of a zip, and copies the rest as they are stored (APPNOTE 6.3, section 4.3)."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping

from unabridged.errors import LimitError

_LOCAL = struct.Struct("<4s5H3L2H")
_CENTRAL = struct.Struct("<4s6H3L5H2L")
_END = struct.Struct("<4s4H2LH")
_OFFSET_AT = 42
_IN_ZIP64 = 0xFFFFFFFF
_MOST_MEMBERS = 0xFFFF
_VERSION = 20
_UTF8_NAME = 0x800
_FIRST_DAY = 0x21  # 1 January 1980, as Word dates its parts


def rezipped(data: bytes, changes: Mapping[str, bytes | None]) -> bytes:
    """The zip with these members replaced, added at the end, or (for None) removed."""
    if not changes:
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        infos, directory, comment = file.infolist(), file.start_dir, file.comment
    records = dict(_records(data, directory, infos))
    stored = sorted(infos, key=lambda info: info.header_offset)
    starts = [*(info.header_offset for info in stored), directory]
    body = bytearray(data[: starts[0]])
    for info, end in zip(stored, starts[1:], strict=True):
        if info.filename not in changes:
            member = data[info.header_offset : end]
        elif (content := changes[info.filename]) is None:
            del records[info]
            continue
        else:
            member, records[info] = _packed(records[info], content)
        records[info] = _moved(records[info], len(body))
        body += member
    listed = list(records.values())
    for name in sorted(changes.keys() - {info.filename for info in infos}):
        if (content := changes[name]) is not None:
            member, record = _packed(_new_record(name), content)
            listed.append(_moved(record, len(body)))
            body += member
    return _closed(body, listed, comment)


def _records(data: bytes, at: int, infos: list[zipfile.ZipInfo]) -> Iterator[tuple[zipfile.ZipInfo, bytes]]:
    for info in infos:
        end = at + _CENTRAL.size + sum(_CENTRAL.unpack_from(data, at)[10:13])
        yield info, data[at:end]
        at = end


def _new_record(name: str) -> bytes:
    spelled = name.encode()
    head = (b"PK\1\2", _VERSION, _VERSION, 0 if name.isascii() else _UTF8_NAME, zipfile.ZIP_DEFLATED, 0, _FIRST_DAY)
    return _CENTRAL.pack(*head, 0, 0, 0, len(spelled), 0, 0, 0, 0, 0, 0) + spelled


def _packed(record: bytes, content: bytes) -> tuple[bytes, bytes]:
    """A member and its record in the directory, with the name, date and attributes of the old record."""
    mark, made_by, _, flags, method, time, date, _, _, _, length, _, _, _, inner, outer, _ = _CENTRAL.unpack_from(
        record
    )
    name = record[_CENTRAL.size : _CENTRAL.size + length]
    packed = content
    if method != zipfile.ZIP_STORED:
        method, packed = zipfile.ZIP_DEFLATED, zlib.compress(content, wbits=-zlib.MAX_WBITS)
    both = (_VERSION, flags & _UTF8_NAME, method, time, date, zlib.crc32(content), len(packed), len(content), length, 0)
    return _LOCAL.pack(b"PK\3\4", *both) + name + packed, _CENTRAL.pack(
        mark, made_by, *both, 0, 0, inner, outer, 0
    ) + name


def _moved(record: bytes, offset: int) -> bytes:
    fields = _CENTRAL.unpack_from(record)
    at, width = _OFFSET_AT, 4
    if fields[-1] == _IN_ZIP64:
        # 4.5.3: the extra field numbered 1 holds the two sizes and the offset, each only if its own field is full.
        at = _CENTRAL.size + fields[10]
        while (header := struct.unpack_from("<2H", record, at))[0] != 1:
            at += 4 + header[1]
        at, width = at + 4 + 8 * fields[8:10].count(_IN_ZIP64), 8
    return record[:at] + offset.to_bytes(width, "little") + record[at + width :]


def _closed(body: bytearray, records: list[bytes], comment: bytes) -> bytes:
    directory, count = b"".join(records), len(records)
    if count > _MOST_MEMBERS or len(body) >= _IN_ZIP64:
        raise LimitError("the file would have over 65,535 parts or 4 GiB. Split the report.")
    end = _END.pack(b"PK\5\6", 0, 0, count, count, len(directory), len(body), len(comment))
    return b"".join([body, directory, end, comment])
