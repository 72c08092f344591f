"""Reads an OPC package's parts and relationships (ECMA-376 Part 2), and writes its zip back with changes."""

import io
import posixpath
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.errors import DamagedError, LimitError
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.zip_archive import member_key
from unabridged.template.model import Patch, applied
from unabridged.template.word.markup import Node, parse, parse_word

_UTF16_MARKS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}

CONTENT_TYPES = "[Content_Types].xml"

# The records of a zip (APPNOTE 6.3, section 4.3).
_LOCAL = struct.Struct("<4s5H3L2H")
_CENTRAL = struct.Struct("<4s6H3L5H2L")
_END = struct.Struct("<4s4H2LH")
_OFFSET_AT = 42
_IN_ZIP64 = 0xFFFFFFFF
_MOST_MEMBERS = 0xFFFF
_VERSION = 20
_UTF8_NAME = 0x800
_FIRST_DAY = 0x21  # 1 January 1980, as Word dates its parts


class Parts(Mapping[str, bytes]):
    """A package's parts by name, read on demand. One in another encoding is given, and patched, in UTF-8."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self._archive = package.archive
        self._names = {member_key(name): name for name in self._archive.names()}
        self._read: dict[str, bytes] = {}
        self._encodings: dict[str, str] = {}

    def __getitem__(self, name: str) -> bytes:
        name = self._names[member_key(name)]
        if name not in self._read:
            self._read[name] = self._in_utf8(name, self._archive.read(name))
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and member_key(name) in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names.values())

    def __len__(self) -> int:
        return len(self._names)

    def stored_name(self, name: str) -> str:
        return self._names.get(member_key(name), name)

    def tree(self, name: str) -> Node:
        self.package.limits.check("xml_bytes", self._archive.size(name), f"the size of {name} in bytes")
        return parse_word(self.stored_name(name), self[name])

    def rewritten(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        changes = {self.stored_name(name): data for name, data in parts.items()}
        by_part = defaultdict(list)
        for patch in patches:
            by_part[patch.part].append(patch)
        for encoded, own in by_part.items():
            name = self.stored_name(encoded)
            changes[name] = applied(changes.get(name) or self[name], own)
        changes = {name: data for name, data in changes.items() if data != self.get(name)}
        for name, encoding in self._encodings.items():
            if data := changes.get(name):
                changes[name] = data.decode().encode(encoding, "xmlcharrefreplace")
        return rezipped(self.package.source.read(), changes)

    def _in_utf8(self, name: str, data: bytes) -> bytes:
        if not name.lower().endswith((".xml", ".rels")):
            return data
        try:
            encoding = _UTF16_MARKS.get(data[:2]) or xml.encoding_of(data, name)
            if encoding != "utf-8":
                data, self._encodings[name] = data.decode(encoding).encode(), encoding
        except (DamagedError, UnicodeError):
            pass  # it can still be copied and compared, and whoever parses it reports the fault
        return data


class Relationship(NamedTuple):
    """A link from a part to another part or to a URI, with the node that declares it."""

    node: Node
    type: str  # the last step of its URI
    target: str  # a part's name as the package spells it, or an external URI
    external: bool


def relationships_part(part: str) -> str:
    folder, base = posixpath.split(part)
    return posixpath.join(folder, "_rels", base + ".rels")


def relationships_of(parts: Mapping[str, bytes], part: str) -> dict[str, Relationship]:
    return relationships_in(parts, relationships_part(part))


def relationships_in(parts: Mapping[str, bytes], name: str) -> dict[str, Relationship]:
    """The relationships in the `.rels` part with this name, by id."""
    if name not in parts:
        return {}
    folder = posixpath.dirname(posixpath.dirname(name))
    spellings = {unquote(part).lower(): part for part in parts}
    links = {}
    for node in parse(name, parts[name]).children:
        target, external = node.get("Target"), node.get("TargetMode") == "External"
        if not external:
            target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
            target = spellings.get(unquote(target).lower(), target)
        links[node.get("Id")] = Relationship(node, node.get("Type").rpartition("/")[2], target, external)
    return links


def without_types(parts: Mapping[str, bytes], removed: Collection[str]) -> list[Patch]:
    names = {f"/{part}".lower() for part in removed}
    entries = parse(CONTENT_TYPES, parts[CONTENT_TYPES]).findall("Override")
    return [entry.replaced() for entry in entries if entry.get("PartName").lower() in names]


def rezipped(data: bytes, changes: Mapping[str, bytes | None]) -> bytes:
    """The zip with these members replaced, added at the end, or (for None) removed. The rest are copied as stored."""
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
    encoded = name.encode()
    head = (b"PK\1\2", _VERSION, _VERSION, 0 if name.isascii() else _UTF8_NAME, zipfile.ZIP_DEFLATED, 0, _FIRST_DAY)
    return _CENTRAL.pack(*head, 0, 0, 0, len(encoded), 0, 0, 0, 0, 0, 0) + encoded


def _packed(record: bytes, content: bytes) -> tuple[bytes, bytes]:
    """A member and its record in the directory, with the name, date and attributes of the old record."""
    fields = _CENTRAL.unpack_from(record)
    mark, made_by, _, flags, method, time, date, _, _, _, length, _, _, _, inner, outer, _ = fields
    name = record[_CENTRAL.size : _CENTRAL.size + length]
    packed = content
    if method != zipfile.ZIP_STORED:
        method, packed = zipfile.ZIP_DEFLATED, zlib.compress(content, wbits=-zlib.MAX_WBITS)
    both = (_VERSION, flags & _UTF8_NAME, method, time, date, zlib.crc32(content), len(packed), len(content), length, 0)
    member = _LOCAL.pack(b"PK\3\4", *both) + name + packed
    return member, _CENTRAL.pack(mark, made_by, *both, 0, 0, inner, outer, 0) + name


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
