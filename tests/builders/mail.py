"""MIME messages, Outlook files and TNEF."""

import base64
import datetime
import hashlib
import struct
import uuid

import unabridged
from unabridged.parsers.ole.writer import compound_file

PNG = b"\x89PNG\r\n\x1a\n" + bytes(16)
APPOINTMENT, TASK, ADDRESS, COMMON = (uuid.UUID(f"0006200{n}-0000-0000-c000-000000000046").bytes_le for n in "2348")


def encoded(text):
    return text.encode() if isinstance(text, str) else text


def part(body, content_type="text/plain", *headers):
    return b"\r\n".join(map(encoded, [f"Content-Type: {content_type}", *headers, "", body]))


def binary(data, content_type, *headers):
    return part(base64.encodebytes(data), content_type, "Content-Transfer-Encoding: base64", *headers)


def attached(data, name, content_type="application/octet-stream"):
    return binary(data, content_type, f'Content-Disposition: attachment; filename="{name}"')


def multipart(subtype, *parts):
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:12]
    body = b"".join(f"--{boundary}\r\n".encode() + each + b"\r\n" for each in parts) + f"--{boundary}--\r\n".encode()
    return part(body, f'multipart/{subtype};\r\n boundary="{boundary}"')


def message(content, *headers):
    lines = ["MIME-Version: 1.0", "Message-ID: <1@example.org>", *headers]
    return b"".join(encoded(line) + b"\r\n" for line in lines) + content


def whole(data, **options):
    """The Markdown of a file that must be read without a loss."""
    document = unabridged.extract(data, **options)
    assert document.coverage.status == "complete"
    return document.markdown()


def losses(document):
    return [omission.subject for omission in document.coverage.omissions if omission.reason != "policy"]


class Ansi(bytes):
    """An 8-bit string."""


def _typed(value):
    if isinstance(value, str):
        return 0x1F, value.encode("utf-16-le")
    if isinstance(value, bytes):
        return 0x1E if isinstance(value, Ansi) else 0x102, value
    if isinstance(value, datetime.datetime):
        return 0x40, struct.pack("<Q", int((value - datetime.datetime(1601, 1, 1)).total_seconds()) * 10**7)
    if isinstance(value, float):
        return 5, struct.pack("<d", value)
    return 3, struct.pack("<I", value)


def _storage(properties, header):
    """A dictionary as a value is the streams of a storage."""
    streams, table = {}, bytes(header)
    for number, value in properties.items():
        if isinstance(value, dict):
            streams |= {f"__substg1.0_{number:04X}000D/{path}": data for path, data in value.items()}
            continue
        kind, data = _typed(value)
        if kind not in (3, 5, 0x40):
            streams[f"__substg1.0_{number:04X}{kind:04X}"], data = data, struct.pack("<I", len(data))
        table += struct.pack("<HH4x8s", kind, number, data)
    return {**streams, "__properties_version1.0": table}


def msg_streams(properties, recipients=(), files=(), header=24):
    streams = _storage(properties, header)
    for prefix, items in (("recip", recipients), ("attach", files)):
        for index, item in enumerate(items):
            streams |= {f"__{prefix}_version1.0_#{index:08X}/{path}": data for path, data in _storage(item, 8).items()}
    return streams


def msg(properties, recipients=(), files=(), names=()):
    """`names` has the set, and the long id or the name, of the properties from 0x8000."""
    entries = strings = b""
    for index, (_, name) in enumerate(names):
        is_string = isinstance(name, str)
        entries += struct.pack("<IHH", len(strings) if is_string else name, (3 + index) << 1 | is_string, index)
        if is_string:
            strings += struct.pack("<I", 2 * len(name)) + name.encode("utf-16-le") + bytes(len(name) % 2 * 2)
    mapping = {
        "__nameid_version1.0/__substg1.0_00020102": b"".join(guid for guid, _ in names),
        "__nameid_version1.0/__substg1.0_00030102": entries,
        "__nameid_version1.0/__substg1.0_00040102": strings,
    }
    return compound_file(msg_streams(properties, recipients, files, 32) | mapping)


def stored_rtf(rtf):
    return struct.pack("<II4sI", len(rtf) + 12, len(rtf), b"MELA", 0) + rtf


def tnef_properties(properties):
    data = struct.pack("<I", len(properties))
    for number, value in properties.items():
        kind, raw = _typed(value)
        counts = b"" if kind in (3, 0x40) else struct.pack("<II", 1, len(raw))
        data += struct.pack("<HH", kind, number) + counts + raw + bytes(-len(raw) % 4)
    return data


def tnef(*attributes):
    """Each attribute is a level, an id and a value."""
    packed = (
        struct.pack("<BH2xI", level, name, len(value)) + value + struct.pack("<H", sum(value) & 0xFFFF)
        for level, name, value in attributes
    )
    return b"\x78\x9f\x3e\x22\x01\x00" + b"".join(packed)
