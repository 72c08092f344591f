"""A zip file, checked against the limits before any member is unpacked."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from unabridged.errors import DamagedError, LimitError, UnsupportedError, locked
from unabridged.parsers import zip_plain
from unabridged.parsers.zip_plain import Member
from unabridged.source import Source

CHUNK_BYTES = 1 << 18

#: Members are kept up to this sum, since the reader and the census each ask for them.
_CACHE_BYTES = 1 << 21
_ENCRYPTED_FLAG = 1
_END_RECORD_BYTES = 22
_METHOD_NAMES = {9: "Deflate64", 93: "Zstandard", 98: "PPMd", 99: "AES encryption"}
_NO_DIRECTORY = "it is cut short or damaged, so that the zip's directory can't be read"


def member_key(name: str) -> str:
    # ECMA-376 Part 2, 6.2.2.3: part names match without regard to case. Some writers use backslashes.
    return name.replace("\\", "/").lstrip("/").lower()


class Archive:
    """The members of a zip, by name. Get one with `source.shared(Archive)`.

    A zip that has lost its directory gives the members that are intact, and sets the source's `cut_short`.
    """

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._source = source
        self._is_salvaged = False
        self._cache: dict[str, bytes] = {}
        self._cache_room = _CACHE_BYTES
        #: Every file in the zip's order, also those whose names differ only in case, or not at all.
        self.entries = [member for member in self._directory() if not member.name.endswith("/")]
        self._members = {member_key(member.name): member for member in self.entries}

    def check_limits(self) -> None:
        """Refuse a zip with too many members or bytes. No member gives more than its declared size."""
        self._limits.check("members", len(self.entries), "the number of members in the zip")
        self._source.unpacked_bytes = unpacked = sum([member.size for member in self.entries])
        self._limits.check_unpacking(unpacked, self._source.size, "the zip")

    def check_password(self) -> None:
        """Raise EncryptedError unless the password fits the first member that needs one. Other faults come later."""
        first = next((member for member in self.entries if member.flags & _ENCRYPTED_FLAG), None)
        if first and not self._is_salvaged:
            with suppress(DamagedError, LimitError, UnsupportedError):
                next(self.unpack(first, 1), None)

    def replace(self, name: str, data: bytes) -> None:
        """Use `data` in place of a member that is lost."""
        self._members[member_key(name)] = Member(name, len(data))
        self._cache[name] = data

    def __contains__(self, name: str) -> bool:
        return member_key(name) in self._members

    def names(self) -> list[str]:
        return [member.name for member in self._members.values()]

    def size(self, name: str) -> int:
        return self._member(name).size

    def chunks(self, name: str, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        if (data := self.at_once(name, size)) is None:
            yield from self.unpack(self._member(name), size)
        else:
            for at in range(0, len(data), size):
                yield data[at : at + size]

    def unpack(self, member: Member, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        self._limits.check_unpacking(member.size, member.packed_size, member.name)
        given = 0
        if not self._is_salvaged:
            try:
                for chunk in zip_plain.chunks(self._source, member, size):
                    given += 1
                    yield chunk
                return
            except zip_plain.Unusual:
                pass  # the general way reads on from here, or names the fault
        yield from islice(self._unpack_slowly(member, size), given, None)

    def read(self, name: str) -> bytes:
        data = self.at_once(name, _CACHE_BYTES)
        return b"".join(self.unpack(self._member(name))) if data is None else data

    def at_once(self, name: str, most: int) -> bytes | None:
        """A member's bytes if they are cached, or if `zip_plain` can read it and it has at most `most`. Else None."""
        member = self._member(name)
        if (data := self._cache.get(member.name)) is not None or member.size > most or self._is_salvaged:
            return data
        self._limits.check_unpacking(member.size, member.packed_size, member.name)
        try:
            data = zip_plain.whole(self._source, member)
        except zip_plain.Unusual:
            return None
        if member.size <= self._cache_room:
            self._cache[member.name] = data
            self._cache_room -= member.size
        return data

    def close(self) -> None:
        self._cache.clear()

    def _unpack_slowly(self, member: Member, size: int) -> Iterator[bytes]:
        if method := _METHOD_NAMES.get(member.method):
            raise UnsupportedError(f"the zip packs it with {method}. Unpack it with 7-Zip, and read those files.")
        if member.flags & _ENCRYPTED_FLAG and (self._is_salvaged or not self._source.options.password):
            raise locked("the zip")
        if self._is_salvaged:
            from unabridged.parsers import zip_salvage

            return zip_salvage.chunks(self._source, member, size)
        from unabridged.parsers import zip_general

        return zip_general.chunks(self._source, member, size)

    def _directory(self) -> list[Member]:
        if (listed := zip_plain.directory(self._source)) is None:
            from unabridged.parsers import zip_general

            self._limits.check("members", zip_plain.zip64_count(self._source), "the number of members in the zip")
            listed = zip_general.directory(self._source)
        # The directory of a zip that is stored inside a cut one would pass for its own.
        if listed is not None and self._starts_where_it_should(listed):
            return listed
        from unabridged.parsers import zip_salvage

        self._is_salvaged = True
        if not (found := list(zip_salvage.scan(self._source))):
            raise DamagedError(f"{_NO_DIRECTORY}, and no member is left. Download or copy it again.")
        self._source.cut_short = _NO_DIRECTORY
        return found

    def _starts_where_it_should(self, members: list[Member]) -> bool:
        """Whether the directory is this file's own.

        Its first member starts the file, unless an update left dead space there and the directory ends the file.
        """
        source = self._source
        if not source.head.startswith(b"PK\x03\x04") or any(member.offset <= 0 for member in members):
            return True
        return source.read(max(source.size - _END_RECORD_BYTES, 0)).startswith(b"PK\x05\x06")

    def _member(self, name: str) -> Member:
        try:
            return self._members[member_key(name)]
        except KeyError:
            lost = "the file is cut short before" if self._source.cut_short else "the file lacks"
            raise DamagedError(f"{lost} its part {name}") from None
