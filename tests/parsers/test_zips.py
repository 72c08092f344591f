"""The fast zip reader gives what `zipfile` gives, or leaves the file to it."""

import io
import random
import zipfile
from contextlib import suppress

import pytest

from unabridged.errors import DamagedError, LimitError
from unabridged.limits import Limits
from unabridged.options import Options
from unabridged.parsers import zip_general, zip_plain
from unabridged.parsers.zip_archive import Archive
from unabridged.source import Source

MEMBERS = {"a.txt": b"alpha " * 50, "folder/": b"", "folder/größe.txt": b"beta", "empty": b""}


def zipped(members=MEMBERS, method=zipfile.ZIP_DEFLATED, comment=b""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.comment = comment
        for name, data in members.items():
            file.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def source_of(data):
    return Source(io.BytesIO(data), "", Options())


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_usual_zip_takes_the_short_way(method):
    source = source_of(zipped(method=method))
    listed = zip_plain.directory(source)
    assert listed == zip_general.directory(source)
    assert {member.name: b"".join(zip_plain.chunks(source, member, 7)) for member in listed} == MEMBERS
    assert {member.name: zip_plain.whole(source, member) for member in listed} == MEMBERS


@pytest.mark.parametrize(
    "data",
    [zipped(comment=b"remark"), b"MZ a program" + zipped(), zipped(method=zipfile.ZIP_BZIP2)],
    ids=["comment", "prefix", "bzip2"],
)
def test_unusual_zip_is_read_all_the_same(data):
    assert Archive(source_of(data)).read("a.txt") == MEMBERS["a.txt"]


def test_large_member_is_streamed_beside_small_ones():
    members = {"folder/": b"", "small": b"one", "large": b"0123456789" * 200_000}
    archive = Archive(source_of(zipped(members)))
    assert [archive.read(name) for name in ("large", "small", "small")] == [members["large"], b"one", b"one"]
    assert list(archive.chunks("small", 2)) == [b"on", b"e"]


def test_zip64_with_too_many_members_is_refused_before_it_is_listed(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 2)
    data = zipped()
    assert Archive(source_of(data)).read("a.txt") == MEMBERS["a.txt"]
    with pytest.raises(LimitError, match="members in the zip is 4, past the limit of 3"):
        Archive(Source(io.BytesIO(data), "", Options(limits=Limits(members=3))))


def test_wrong_checksum_is_named():
    data = zipped(method=zipfile.ZIP_STORED).replace(b"beta", b"bet!")
    with pytest.raises(DamagedError, match="CRC"):
        Archive(source_of(data)).read("folder/größe.txt")


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_chunks_before_a_fault_come_once(method):
    content = random.Random(1).randbytes(200_000)
    data = bytearray(zipped({"noise": content}, method))
    data[199_000] ^= 1
    found = []
    with pytest.raises(DamagedError):
        found.extend(Archive(source_of(data)).chunks("noise", 60_000))
    assert b"".join(found) == content[:180_000]


def test_short_way_gives_no_wrong_bytes_from_a_damaged_zip():
    chance, intact, compared = random.Random(1), zipped(), 0
    for _ in range(1500):
        data = bytearray(intact)
        data[chance.randrange(len(data))] = chance.randrange(256)
        source = source_of(data)
        if (listed := zip_plain.directory(source)) is None:
            continue
        assert [member.size for member in listed] == [member.size for member in zip_general.directory(source)]
        for member in listed:
            with suppress(zip_plain.Unusual):
                found = b"".join(zip_plain.chunks(source, member, 100))
                assert found in MEMBERS.values()
                compared += member.name == "a.txt"
            with suppress(zip_plain.Unusual):
                assert zip_plain.whole(source, member) in MEMBERS.values()
    assert compared > 500
