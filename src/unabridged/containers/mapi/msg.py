"""The message in an Outlook file ([MS-OXMSG])."""

import re
import struct
from collections.abc import Container, Iterator
from functools import partial

from unabridged.containers.mapi import MULTIPLE, File, Key, Message, Properties, Property, constant, named_key, tags
from unabridged.containers.ole import Compound
from unabridged.errors import DamagedError
from unabridged.source import Source

_TABLE, _NAMES = "__properties_version1.0", "__nameid_version1.0"
_RECIPIENT, _ATTACHMENT = "__recip_version1.0_", "__attach_version1.0_"
_DATA, _OBJECT = "__substg1.0_37010102", "__substg1.0_3701000D"
_STREAM = re.compile(r"__substg1\.0_([0-9A-F]{4})([0-9A-F]{4})(-[0-9A-F]{8})?", re.IGNORECASE)
_ENTRY = struct.Struct("<HH4x8s")
# 2.4.1: the header of the table is 32 bytes in a message, 24 in an embedded one, and 8 elsewhere.
_MESSAGE_HEADER, _EMBEDDED_HEADER, _OTHER_HEADER = 32, 24, 8
_STRINGS_AND_BINARIES = frozenset({0x1E, 0x1F, 0x102})
_FIRST_GUID = 3  # 2.2.3.1.2: lower indexes stand for sets that are not stored


def message_of(source: Source) -> Message:
    """Use it through `source.container`."""
    return _Storages(source).message()


class _Storages:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._compound = source.container(Compound)
        self._damage: list[str] = []

    def message(self) -> Message:
        # An embedded message that was saved as it is keeps its shorter header.
        is_embedded = len(self._read(_TABLE)) % _ENTRY.size == _EMBEDDED_HEADER % _ENTRY.size
        found = self._found("", _EMBEDDED_HEADER if is_embedded else _MESSAGE_HEADER)
        if not found:
            raise DamagedError("it has none of a message's properties")
        named = {key: found[number] for number, key in self._named(found)}
        found = {key: value for key, value in found.items() if isinstance(key, int) and key < tags.FIRST_NAMED}
        message = Message(Properties(self._source, found | named, self._damage))
        for name in sorted(self._compound.names(), key=str.lower):
            if name.lower().startswith((_RECIPIENT, _ATTACHMENT)):
                inner = self._found(name, _OTHER_HEADER)
                properties = Properties(self._source, inner, self._damage, message.properties.charset)
                if name.lower().startswith(_RECIPIENT):
                    message.recipients.append(properties)
                else:
                    message.files.append(self._file(name, properties))
        return message

    def _found(self, storage: str, header: int) -> dict[Key, Property]:
        table = self._read(f"{storage}/{_TABLE}")[header:]
        found: dict[Key, Property] = {}
        streams: dict[tuple[int, int], list[str]] = {}
        for name in self._compound.names(storage):
            # The stream of a multiple value holds lengths alone. Each value has a numbered stream.
            if (tag := _STREAM.fullmatch(name)) and bool((kind := int(tag[2], 16)) & MULTIPLE) == bool(tag[3]):
                streams.setdefault((int(tag[1], 16), kind), []).append(f"{storage}/{name}")
        for kind, number, value in _ENTRY.iter_unpack(table[: len(table) - len(table) % _ENTRY.size]):
            if kind & ~MULTIPLE not in _STRINGS_AND_BINARIES:
                found[number] = constant(kind, value)
            elif (number, kind) not in streams and _is_lost(number, value):
                self._damage.append(f"the file lacks the stream of its property {number:04X}")
        for (number, kind), paths in streams.items():
            found[number] = Property(kind, partial(self._values, paths))
        return found

    def _named(self, used: Container[Key]) -> Iterator[tuple[int, Key]]:
        """2.2.3: what the ids from 0x8000 stand for in this file."""
        guids, entries, strings = (self._read(f"{_NAMES}/__substg1.0_000{number}0102") for number in (2, 3, 4))
        for name, place, index in struct.iter_unpack("<IHH", entries[: len(entries) & ~7]):
            if tags.FIRST_NAMED + index not in used:
                continue
            if place & 1:
                size = int.from_bytes(strings[name : name + 4], "little") & 0xFF
                name = strings[name + 4 : name + 4 + size].decode("utf-16-le", "replace")
            start = ((place >> 1) - _FIRST_GUID) * 16
            if key := named_key(guids[start : start + 16] if start >= 0 else b"", name):
                yield tags.FIRST_NAMED + index, key

    def _file(self, storage: str, properties: Properties) -> File:
        data, inner = f"{storage}/{_DATA}", f"{storage}/{_OBJECT}"
        if data in self._compound and not self._compound.is_storage(data):
            return File(properties, partial(self._whole, data), self._compound.size(data))
        if f"{inner}/{_TABLE}" in self._compound:
            return File(properties, partial(self._embedded_message, inner), kind="msg")
        if self._compound.is_storage(inner):
            return File(properties, partial(self._compound.export, inner), kind="ole")
        return File(properties, None)

    def _embedded_message(self, storage: str) -> bytes:
        """As a file of its own, which takes the longer header and the names that only the outer message stores."""
        from unabridged.containers.ole.writer import compound_file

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

    def _values(self, paths: list[str]) -> list[bytes]:
        values = list(map(self._compound.read, paths))
        if sum(map(len, values)) < sum(map(self._compound.size, paths)):
            self._damage.append("one of its streams is cut short")
        return values

    def _whole(self, path: str) -> bytes:
        if len(data := self._compound.read(path)) < self._compound.size(path):
            raise DamagedError("the message holds only the start of the file")
        return data

    def _read(self, path: str) -> bytes:
        return self._values([path])[0] if path in self._compound and not self._compound.is_storage(path) else b""


def _is_lost(number: int, entry: bytes) -> bool:
    """Whether an entry without a stream promises content. The size of an empty string is that of its terminator."""
    is_content = number in (tags.SUBJECT, tags.BODY, tags.HTML, tags.RTF_COMPRESSED)
    return is_content and 2 < int.from_bytes(entry[:4], "little") < 0xFFFFFFFF
