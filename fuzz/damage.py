"""Seeded damage that reaches a parser: a container is unpacked, one member is damaged, and it is packed again."""

import io
import re
import zipfile
from contextlib import suppress
from random import Random

import olefile

from unabridged.containers.ole.writer import compound_file

_NUMBER = re.compile(rb"\d+")
_VALUE = re.compile(rb'(?<==")[^"]*')
#: An XML tag, an RTF control word or brace, a PDF name, or a line end.
_TOKEN = re.compile(rb"<[^<>]*>|\\[a-z]+-?\d*|[{}\[\]]|/\w+|\n")
_NUMBERS = [b"0", b"-1", b"255", b"65536", b"1048577", b"2147483648", b"9" * 20, b"9" * 5000, b"1e999", b"0.5", b""]
_VALUES = [*_NUMBERS, b"nan", b"x", b" ", b"../..", b"A0", b"XFE1:A1", b"&#0;", "²٣".encode(), b"rId1", b"100%"]
_FIELDS = [b"\0\0", b"\xff\xff", b"\xff\x7f", b"\0\x80", b"\0" * 4, b"\xff" * 4, b"\xff\xff\xff\x7f", b"\1\0\0\0"]


def damaged(data: bytes, chance: Random) -> bytes:
    """One time in five, the container itself is damaged."""
    with suppress(Exception):  # a real file may be damaged already
        if chance.random() < 0.2:
            return _spoilt(data, chance)
        if data.startswith(b"PK\3\4"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return _zipped(_one_damaged({name: archive.read(name) for name in archive.namelist()}, chance))
        if data.startswith(olefile.MAGIC):
            with olefile.OleFileIO(data) as ole:
                streams = {"/".join(path): ole.openstream(path).read() for path in ole.listdir()}
            return compound_file(_one_damaged(streams, chance))
    return _spoilt(data, chance)


def _zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


def _one_damaged(members: dict[str, bytes], chance: Random) -> dict[str, bytes]:
    (name,) = chance.choices(list(members), [len(data) + 500 for data in members.values()])
    if chance.random() < 0.03 and len(members) > 1:
        return {key: data for key, data in members.items() if key != name}
    return members | {name: _spoilt(members[name], chance)}


def _spoilt(data: bytes, chance: Random) -> bytes:
    harms = _OF_BINARY if b"\0" in data else _OF_TEXT
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        data = chance.choice(harms)(data, chance) if data else data
    return data


def _place(data: bytes, chance: Random) -> int:
    """Mostly near bytes that hold something, since binary formats are padded with zeros."""
    return max((chance.randrange(len(data)) for _ in range(6)), key=lambda at: any(data[at : at + 8]))


def _flip(data: bytes, chance: Random) -> bytes:
    at = _place(data, chance)
    return data[:at] + chance.randbytes(1) + data[at + 1 :]


def _field(data: bytes, chance: Random) -> bytes:
    at, value = _place(data, chance), chance.choice(_FIELDS)
    return data[:at] + value + data[at + len(value) :]


def _cut(data: bytes, chance: Random) -> bytes:
    return data[: chance.randrange(len(data))]


def _stretch(data: bytes, chance: Random) -> bytes:
    start = _place(data, chance)
    end = start + chance.randint(1, 64)
    return data[:start] + data[start:end] * chance.choice([0, 2, 50]) + data[end:]


def _swap(pattern: re.Pattern[bytes], values: list[bytes]):
    def swap(data: bytes, chance: Random) -> bytes:
        if not (found := list(pattern.finditer(data))):
            return _flip(data, chance)
        start, end = chance.choice(found).span()
        return data[:start] + chance.choice(values) + data[end:]

    return swap


def _token(data: bytes, chance: Random) -> bytes:
    """Drop, repeat or move one token."""
    if not (found := list(_TOKEN.finditer(data))):
        return _stretch(data, chance)
    one, other = chance.choice(found), chance.choice(found)
    return data[: one.start()] + chance.choice([b"", one[0] * 2, one[0] * 1500, other[0]]) + data[one.end() :]


def _element(data: bytes, chance: Random) -> bytes:
    """Drop, empty, repeat or nest one element, and leave the XML well formed."""
    starts = list(re.finditer(rb"<([\w:-]+)[^<>]*(?<!/)>", data))
    if not starts or (end := data.find(closer := b"</%s>" % (start := chance.choice(starts))[1], start.end())) < 0:
        return _token(data, chance)
    inner, depth = data[start.end() : end], chance.choice([2, 100, 240])
    whole = start[0] + inner + closer
    new = chance.choice([b"", inner, start[0] + closer, whole * 3, start[0] * depth + inner + closer * depth])
    return data[: start.start()] + new + data[end + len(closer) :]


_OF_BINARY = [_flip, _flip, _field, _field, _field, _stretch, _cut]
_OF_TEXT = [*[_swap(_NUMBER, _NUMBERS), _swap(_VALUE, _VALUES), _element] * 3, _token, _token, _flip, _stretch, _cut]
