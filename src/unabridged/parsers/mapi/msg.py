"""The message in an Outlook file ([MS-OXMSG])."""

import re
import struct
from codecs import utf_16_le_decode
from collections.abc import Iterator
from functools import cached_property, partial

from unabridged.errors import DamagedError
from unabridged.parsers.mapi import MULTIPLE, File, Key, Message, Properties, Property, named_key, tags
from unabridged.parsers.ole import CompoundFile
from unabridged.source import Source

_TABLE, _NAMES = "__properties_version1.0", "__nameid_version1.0"
_RECIPIENT, _ATTACHMENT = "__recip_version1.0_", "__attach_version1.0_"
_DATA, _OBJECT = "__substg1.0_37010102", "__substg1.0_3701000D"
_STREAM = re.compile(r"__substg1\.0_[0-9A-F]{4}([0-9A-F]{4})(-[0-9A-F]{8})?", re.IGNORECASE)
_ID_END = len("__substg1.0_0000")
_ENTRY = struct.Struct("<HH4x8s")
# 2.4.1: the header of the table is 32 bytes in a message, 24 in an embedded one, and 8 elsewhere.
_MESSAGE_HEADER, _EMBEDDED_HEADER, _OTHER_HEADER = 32, 24, 8
_STRINGS_AND_BINARIES = frozenset({0x1E, 0x1F, 0x102})
_CONTENT = (tags.SUBJECT, tags.BODY, tags.HTML, tags.RTF_COMPRESSED)
_FIRST_GUID = 3  # 2.2.3.1.2: lower indexes stand for sets that are not stored


def message_of(source: Source) -> Message:
    """Parses an Outlook file. Use it through `source.shared`."""
    return _MessageReader(source).message()


class _PropertyTable:
    """The properties in one storage. Each is read when it is asked for, which most never are."""

    def __init__(self, compound: CompoundFile, storage: str, entries: bytes, damage: list[str]) -> None:
        self._compound, self._storage, self._damage = compound, storage, damage
        whole = entries[: len(entries) - len(entries) % _ENTRY.size]
        self._entries = {number: (kind, value) for kind, number, value in _ENTRY.iter_unpack(whole)}
        self._streams: dict[str, list[str]] = {}
        for name in compound.names(storage):
            self._streams.setdefault(name[:_ID_END].lower(), []).append(name)
        for number in self._entries.keys() & _CONTENT:
            if self._is_lost(number):
                damage.append(f"the file lacks the stream of its property {number:04X}")

    def is_empty(self) -> bool:
        has_value = any(kind & ~MULTIPLE not in _STRINGS_AND_BINARIES for kind, _ in self._entries.values())
        return not (has_value or any(_STREAM.fullmatch(names[0]) for names in self._streams.values()))

    def find(self, number: Key) -> Property | None:
        if isinstance(number, str):
            return None
        if streams := self._streams_of(number):
            kind, paths = streams.popitem()
            return Property(kind, [_read(self._compound, path, self._damage) for path in paths])
        if (entry := self._entries.get(number)) and entry[0] & ~MULTIPLE not in _STRINGS_AND_BINARIES:
            return Property(entry[0], [entry[1]])
        return None

    def _streams_of(self, number: int) -> dict[int, list[str]]:
        """A property's streams by type. A multiple value has one of lengths, and then one for each value."""
        streams: dict[int, list[str]] = {}
        for name in self._streams.get(f"__substg1.0_{number:04x}", ()):
            if (tag := _STREAM.fullmatch(name)) and bool((kind := int(tag[1], 16)) & MULTIPLE) == bool(tag[2]):
                streams.setdefault(kind, []).append(f"{self._storage}/{name}")
        return streams

    def _is_lost(self, number: int) -> bool:
        """Whether an entry promises a stream that is not there. An empty string has the size of its terminator."""
        kind, value = self._entries[number]
        is_promised = kind in _STRINGS_AND_BINARIES and 2 < int.from_bytes(value[:4], "little") < 0xFFFFFFFF
        return is_promised and not self._streams_of(number)


class _MessageReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._compound = source.shared(CompoundFile)
        self._damage: list[str] = []

    def message(self) -> Message:
        entries = self._read(_TABLE)
        # An embedded message that was saved as it is keeps its shorter header.
        is_embedded = len(entries) % _ENTRY.size == _EMBEDDED_HEADER % _ENTRY.size
        table = _PropertyTable(
            self._compound, "", entries[_EMBEDDED_HEADER if is_embedded else _MESSAGE_HEADER :], self._damage
        )
        if table.is_empty():
            raise DamagedError("it has none of a message's properties")
        own = Properties(self._source, partial(self._find, table), self._damage)
        storages = sorted([name.lower() for name in self._compound.names()])
        recipients = [self._properties(name, own.charset) for name in storages if name.startswith(_RECIPIENT)]
        files = [self._file(name, own.charset) for name in storages if name.startswith(_ATTACHMENT)]
        return Message(own, recipients, files)

    def _properties(self, storage: str, charset: str) -> Properties:
        table = _PropertyTable(self._compound, storage, self._read(f"{storage}/{_TABLE}")[_OTHER_HEADER:], self._damage)
        return Properties(self._source, table.find, self._damage, charset)

    def _find(self, table: _PropertyTable, key: Key) -> Property | None:
        if isinstance(key, int) and key < tags.FIRST_NAMED:
            return table.find(key)
        return next(filter(None, map(table.find, self._numbers_of(key))), None)

    @cached_property
    def _names(self) -> list[bytes]:
        return [self._read(f"{_NAMES}/__substg1.0_000{number}0102") for number in (2, 3, 4)]

    def _numbers_of(self, key: Key) -> Iterator[int]:
        """2.2.3: the ids from 0x8000 that stand for a named property in this file."""
        guids, entries, strings = self._names
        for name, place, index in struct.iter_unpack("<IHH", entries[: len(entries) & ~7]):
            if isinstance(key, int):
                start = ((place >> 1) - _FIRST_GUID) * 16
                is_meant = name == key and not place & 1 and start >= 0 and named_key(guids[start : start + 16], name)
            else:
                is_meant = place & 1 and _name_at(strings, name) == key
            if is_meant:
                yield tags.FIRST_NAMED + index

    def _file(self, storage: str, charset: str) -> File:
        properties = self._properties(storage, charset)
        data, inner = f"{storage}/{_DATA}", f"{storage}/{_OBJECT}"
        if data in self._compound and not self._compound.is_storage(data):
            return File(properties, partial(self._whole, data), self._compound.size(data))
        if f"{inner}/{_TABLE}" in self._compound:
            return File(properties, partial(self._embedded_message, inner), kind="msg")
        if self._compound.is_storage(inner):
            return File(properties, partial(self._compound.export, inner), kind="ole")
        return File(properties, None)

    def _embedded_message(self, storage: str) -> bytes:
        """An embedded message as a file of its own, with the longer header and the outer message's property names."""
        from unabridged.parsers.ole.writer import compound_file

        streams = {f"{_NAMES}/{name}": self._read(f"{_NAMES}/{name}") for name in self._compound.names(_NAMES)}
        waiting = self._compound.names(storage)
        while waiting:
            path = waiting.pop()
            self._source.options.limits.check("depth", path.count("/") // 2, "the nesting of embedded messages")
            if self._compound.is_storage(f"{storage}/{path}"):
                waiting += [f"{path}/{name}" for name in self._compound.names(f"{storage}/{path}")]
            else:
                streams[path] = self._compound.read(f"{storage}/{path}")
        table = streams.get(_TABLE, b"")
        streams[_TABLE] = table[:_EMBEDDED_HEADER].ljust(_MESSAGE_HEADER, b"\0") + table[_EMBEDDED_HEADER:]
        return compound_file(streams)

    def _whole(self, path: str) -> bytes:
        if len(data := self._compound.read(path)) < self._compound.size(path):
            raise DamagedError("the message holds only the start of the file")
        return data

    def _read(self, path: str) -> bytes:
        is_stream = path in self._compound and not self._compound.is_storage(path)
        return _read(self._compound, path, self._damage) if is_stream else b""


def _read(compound: CompoundFile, path: str, damage: list[str]) -> bytes:
    try:
        data = compound.read(path)
    except DamagedError as error:
        damage.append(str(error))
        return b""
    if len(data) < compound.size(path):
        damage.append("one of its streams is cut short")
    return data


def _name_at(strings: bytes, at: int) -> str:
    """A property's name in lower case (2.2.3.1.4). Its length takes four bytes, but none needs more than the first."""
    size = strings[at] if at < len(strings) else 0
    return utf_16_le_decode(strings[at + 4 : at + 4 + size], "replace", True)[0].lower()
