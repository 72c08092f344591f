"""The message in a TNEF stream, which mail carries as winmail.dat ([MS-OXTNEF])."""

import datetime
import struct
from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers import mapi
from unabridged.parsers.mapi import File, Key, Message, Properties, Property, named_key, tags
from unabridged.source import Source

_SIGNATURE = b"\x78\x9f\x3e\x22"
_ATTRIBUTE = struct.Struct("<BH2xI")  # 2.1.3.2: level, id, type and size; a checksum follows the value
_ATTACHMENT_LEVEL = 2
_FROM, _DATE_SENT, _RENDERING, _PROPERTIES, _RECIPIENTS, _ATTACHMENT, _CODE_PAGE = (
    0x8000, 0x8005, 0x9002, 0x9003, 0x9004, 0x9005, 0x9007,
)  # fmt: skip
#: Old writers give these a wrong checksum.
_MESSAGE_CLASSES = (0x8008, 0x0006)
# The attributes that are one property each.
_PLAIN = {
    0x8004: (tags.SUBJECT, mapi.STRING8),
    0x8008: (tags.MESSAGE_CLASS, mapi.STRING8),
    0x800C: (tags.BODY, mapi.STRING8),
    0x800F: (tags.ATTACHED_DATA, mapi.BINARY),
    0x8010: (tags.FILENAME, mapi.STRING8),
    _CODE_PAGE: (tags.MESSAGE_CODE_PAGE, mapi.INTEGER),
}
# 2.1.3.4: the sizes of values by type, with their padding.
_SIZES = {1: 4, 2: 4, 3: 4, 4: 4, 5: 8, 6: 8, 7: 8, 0xA: 4, 0xB: 4, 0x14: 8, 0x40: 8, 0x48: 16}
_COUNTED = frozenset({mapi.OBJECT, mapi.STRING8, mapi.UNICODE, mapi.BINARY})
_INTERFACE_BYTES = 16  # before an object's data
_PropertyMap = dict[Key, Property]


class _Cursor:
    """Reads a list of properties, whose values are padded to four bytes."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise DamagedError("a list of its properties is cut short")
        start, self._at = self._at, self._at + size + -size % 4
        return self._data[start : start + size]

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little")


def message_of(source: Source) -> Message:
    """Parses a TNEF stream. Use it through `source.shared`."""
    data = source.whole()
    if not data.startswith(_SIGNATURE):
        raise DamagedError("it lacks the signature of TNEF")
    own: _PropertyMap = {}
    recipients: list[_PropertyMap] = []
    files: list[_PropertyMap] = []
    damage: list[str] = []
    for level, name, value in _attributes(data, damage):
        if level == _ATTACHMENT_LEVEL and (name == _RENDERING or not files):
            files.append({})
        try:
            _enter(name, value, files[-1] if level == _ATTACHMENT_LEVEL else own, recipients)
        except DamagedError as error:
            damage.append(str(error))
    properties = Properties(source, own.get, damage)
    return Message(
        properties,
        [Properties(source, found.get, damage, properties.charset) for found in recipients],
        [_file(Properties(source, found.get, damage, properties.charset)) for found in files],
    )


def _attributes(data: bytes, damage: list[str]) -> Iterator[tuple[int, int, bytes]]:
    at = len(_SIGNATURE) + 2
    while at + _ATTRIBUTE.size <= len(data):
        level, name, size = _ATTRIBUTE.unpack_from(data, at)
        if level not in (1, _ATTACHMENT_LEVEL):
            break
        start = at + _ATTRIBUTE.size
        value, at = data[start : start + size], start + size + 2
        checksum = int.from_bytes(data[at - 2 : at], "little") if at <= len(data) else 0
        if checksum and name not in _MESSAGE_CLASSES and checksum != sum(value) & 0xFFFF:
            damage.append("one of its attributes fails its checksum")
        yield level, name, value
    # Some writers leave out the last checksum.
    if at - 2 > len(data) or data[at:].strip(b"\0\r\n"):
        damage.append("its attributes break off before their end")


def _enter(name: int, value: bytes, found: _PropertyMap, recipients: list[_PropertyMap]) -> None:
    """Records an attribute's properties. One in a list outranks the older attribute for the same thing."""
    cursor = _Cursor(value)
    if name in _PLAIN:
        found.setdefault(_PLAIN[name][0], Property(_PLAIN[name][1], [value]))
    elif name in (_PROPERTIES, _ATTACHMENT):
        found.update(_properties(cursor))
    elif name == _RECIPIENTS:
        recipients.extend(dict(_properties(cursor)) for _ in range(cursor.number()))
    elif name == _FROM:  # 2.1.3.3.3: a header, the name, and the address after its type
        sender, _, address = value[8:].partition(b"\0")
        found.setdefault(tags.SENDER_NAME, Property(mapi.STRING8, [sender]))
        found.setdefault(tags.SENDER_ADDRESS, Property(mapi.STRING8, [address.strip(b"\0").split(b":", 1)[-1]]))
    elif name == _DATE_SENT:
        with suppress(ValueError, struct.error):
            sent = datetime.datetime(*struct.unpack_from("<6H", value)).isoformat()
            found[tags.LOCAL_DATE] = Property(mapi.STRING8, [sent.encode()])


def _properties(cursor: _Cursor) -> Iterator[tuple[Key, Property]]:
    for _ in range(cursor.number()):
        number, kind = divmod(cursor.number(), 0x10000)
        key: Key | None = number
        if number >= tags.FIRST_NAMED:
            guid, is_string, name = cursor.take(16), cursor.number(), cursor.number()
            key = named_key(guid, cursor.take(name).decode("utf-16-le", "replace").rstrip("\0") if is_string else name)
        single = kind & ~mapi.MULTIPLE
        if single not in _COUNTED and single not in _SIZES:
            raise DamagedError("one of its properties has no known type")
        count = cursor.number() if kind != single or single in _COUNTED else 1
        values = [cursor.take(_SIZES.get(single) or cursor.number()) for _ in range(count)]
        if key is not None:
            yield key, Property(kind, values)


def _file(properties: Properties) -> File:
    if not (stored := properties.find(tags.ATTACHED_DATA)):
        return File(properties, None)
    data, kind = properties.data(tags.ATTACHED_DATA), ""
    if stored.type == mapi.OBJECT:
        data = data[_INTERFACE_BYTES:]
        kind = "tnef" if data.startswith(_SIGNATURE) else "ole"
    return File(properties, lambda: data, len(data), kind)
