"""The parts of a package, read on demand and written back as they were encoded."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from unabridged.errors import DamagedError
from unabridged.parsers import xml
from unabridged.parsers.archive import member_key
from unabridged.parsers.opc import Package
from unabridged.template.model import Patch
from unabridged.template.patches import applied
from unabridged.template.word.markup import Node, parse_word
from unabridged.template.word.zipped import rezipped

_UTF16_MARKS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


class Parts(Mapping[str, bytes]):
    """The rare Word part in another encoding is given in UTF-8, and so are the patches to it."""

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
        for spelled, own in by_part.items():
            name = self.stored_name(spelled)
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
