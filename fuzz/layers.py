"""What packs or encodes a file's content. Each layer is opened, one piece in it is harmed, and it is closed again."""

import base64
import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from random import Random

import olefile

from unabridged.parsers.ole.writer import compound_file

Harm = Callable[[bytes, Random], bytes]
Layer = Callable[[bytes, Random, Harm], bytes]

_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/]{40,}\r?\n)*[A-Za-z0-9+/]{24,}+(?:\r?\n[A-Za-z0-9+/]++(?=[=\r\n]))?={0,2}")
_RTF_HEX = re.compile(rb"(?:[0-9a-f]{2}\s*+){24,}", re.IGNORECASE)
_PDF_STREAM = re.compile(rb"/Length (\d+)\b(?! \d+ R)[^>]*+(?:>(?!>\s*stream)[^>]*+){0,8}>>\s*stream\r?\n")
_PDF_OFFSET = re.compile(rb"\d{10}(?= \d{5} n)|(?<=startxref\n)\d+|(?<=startxref\r\n)\d+")
_ZLIB_START = re.compile(rb"\x78[\x01\x9c\xda]")


def layer_of(data: bytes) -> Layer | None:
    for start, layer in _BY_START.items():
        if data.startswith(start):
            return layer
    return _tar if data[257:262] == b"ustar" else None


def inset_of(data: bytes) -> Layer | None:
    """What a file holds in the midst of its own syntax."""
    if data.startswith(b"{\\rtf"):
        return _encoded(_RTF_HEX, lambda text: bytes.fromhex(text.decode()), base64.b16encode)
    if b"\0" in data:
        return _deflated if _ZLIB_START.search(data) else None
    if b"base64" in data or b"binary-data" in data:
        return _encoded(_BASE64, base64.decodebytes, lambda data: base64.encodebytes(data).rstrip())
    return None


def _one_harmed(members: dict[str, bytes], chance: Random, harm: Harm) -> dict[str, bytes]:
    (name,) = chance.choices(list(members), [len(data) ** 0.5 + 10 for data in members.values()])
    if chance.random() < 0.03 and len(members) > 1:
        return {key: data for key, data in members.items() if key != name}
    return members | {name: harm(members[name], chance)}


def _zip(data: bytes, chance: Random, harm: Harm) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, content in _one_harmed(members, chance, harm).items():
            new.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def _tar(data: bytes, chance: Random, harm: Harm) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(data)) as old:
        members = {member.name: old.extractfile(member).read() for member in old if member.isfile()}
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as new:
        for name, content in _one_harmed(members, chance, harm).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            new.addfile(member, io.BytesIO(content))
    return file.getvalue()


def _ole(data: bytes, chance: Random, harm: Harm) -> bytes:
    with olefile.OleFileIO(io.BytesIO(data)) as ole:
        streams = {"/".join(path): ole.openstream(path).read() for path in ole.listdir()}
    return compound_file(_one_harmed(streams, chance, harm))


def _packed(unpack: Callable[[bytes], bytes], pack: Callable[[bytes], bytes]) -> Layer:
    return lambda data, chance, harm: pack(harm(unpack(data), chance))


def _encoded(run: re.Pattern[bytes], decode: Callable[[bytes], bytes], encode: Callable[[bytes], bytes]) -> Layer:
    def layer(data: bytes, chance: Random, harm: Harm) -> bytes:
        found = chance.choice(list(run.finditer(data)))
        return data[: found.start()] + encode(harm(decode(found[0]), chance)) + data[found.end() :]

    return layer


def _deflated(data: bytes, chance: Random, harm: Harm) -> bytes:
    """A zlib stream in a binary record. It keeps its length, so that what follows keeps its offset."""
    start, inflater = chance.choice(list(_ZLIB_START.finditer(data))).start(), zlib.decompressobj()
    content = inflater.decompress(data[start:])
    room = len(data) - start - len(inflater.unused_data)
    return data[:start] + zlib.compress(harm(content, chance), 9).ljust(room, b"\0")[:room] + inflater.unused_data


def _pdf(data: bytes, chance: Random, harm: Harm) -> bytes:
    """One stream, with its length and the offsets of later objects put right (ISO 32000-1, 7.3.8 and 7.5.4)."""
    head = chance.choice(list(_PDF_STREAM.finditer(data)))
    end = head.end() + int(head[1])
    stream, pack = data[head.end() : end], bytes
    with suppress(zlib.error):
        stream, pack = zlib.decompress(stream), zlib.compress
    stream = pack(harm(stream, chance))
    new = data[: head.start(1)] + b"%d" % len(stream) + data[head.end(1) : head.end()] + stream + data[end:]

    def moved(offset: re.Match[bytes]) -> bytes:
        return b"%010d" % (int(offset[0]) + len(new) - len(data)) if int(offset[0]) > head.start() else offset[0]

    return new[: head.end()] + _PDF_OFFSET.sub(moved, new[head.end() :])


_BY_START: dict[bytes, Layer] = {
    b"PK\3\4": _zip,
    olefile.MAGIC: _ole,
    b"%PDF": _pdf,
    b"\x1f\x8b": _packed(gzip.decompress, lambda data: gzip.compress(data, mtime=0)),
    b"BZh": _packed(bz2.decompress, bz2.compress),
    b"\xfd7zXZ": _packed(lzma.decompress, lambda data: lzma.compress(data, preset=0)),
}
