import io
import random
import struct

import olefile
import pytest

from unabridged.errors import DamagedError
from unabridged.options import Options
from unabridged.parsers.ole import CompoundFile
from unabridged.parsers.ole.properties import summary
from unabridged.parsers.ole.writer import compound_file
from unabridged.source import Source

END, FREE, SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 512


def opened(data):
    return CompoundFile(Source(io.BytesIO(data), "", Options()))


def entry(name, type, start, size, child=FREE, right=FREE, high=0):
    stored = name.encode("utf-16-le") + b"\0\0"
    return struct.pack("<64sHBx3I36x3I", stored, len(stored), type, FREE, right, child, start, size, high)


def filled(sectors):
    return b"".join(struct.pack("<I", sector) * (SECTOR // 4) for sector in sectors)


def chained(chain, *, last=END, size=None, **fields):
    """Version 3, with one stream, "Data", in these sectors. Each is filled with its own number."""
    count = max(chain) + 1
    tables = list(range(count, count + count // 126 + 1))
    lists = [tables[-1] + 1] if len(tables) > 109 else []
    table = [END] * (128 * len(tables))
    for sector, following in zip(chain, [*chain[1:], last], strict=True):
        table[sector] = following
    directory = entry("Root Entry", 5, END, 0, child=1)
    directory += entry("Data", 2, chain[0], size or SECTOR * len(chain), **fields)
    places = tables + [FREE] * (109 + 127 - len(tables))
    header = olefile.MAGIC + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<8I", len(tables), 0, 0, 4096, END, 0, *(lists or [END]), len(lists))
    return b"".join([
        header, struct.pack("<109I", *places[:109]), directory.ljust(SECTOR, b"\0"), filled(range(1, count)),
        struct.pack(f"<{len(table)}I", *table), struct.pack("<128I", *places[109:], END) * len(lists),
    ])  # fmt: skip


def test_streams_of_every_size_read_as_olefile_reads_them():
    chance = random.Random(1)
    streams = {f"Pool/{size % 3}/S{size}": chance.randbytes(size) for size in (0, 1, 64, 65, 4095, 4096, 4097, 20_000)}
    data = compound_file(streams)
    compound, peer = opened(data), olefile.OleFileIO(io.BytesIO(data))
    for path, stored in streams.items():
        assert compound.read(path.upper()) == peer.openstream(path).read() == stored
        assert compound.read(path, 70) == stored[:70]
    assert compound.names("pool") == ["0", "1", "2"]
    assert "Pool/0/S0/inner" not in compound


@pytest.mark.parametrize("chain", [[*range(1, 10)], [7, 8, 9, 1, 2, 5, 4, 3, 12], [*range(1, 9), 14_100]])
def test_a_stream_follows_its_chain_wherever_the_table_is_listed(chain):
    data = chained(chain)
    assert opened(data).read("Data") == olefile.OleFileIO(io.BytesIO(data)).openstream("Data").read() == filled(chain)


@pytest.mark.parametrize("last", [END, 5000, 1])
def test_a_chain_that_ends_early_leaves_the_file_or_loops_gives_what_there_is(last):
    assert opened(chained([1, 2, 20], last=last, size=10_000)).read("Data") == filled([1, 2, 20])


@pytest.mark.parametrize("fields", [{"right": 0}, {"right": 1}, {"right": 2}, {"right": 99}, {"high": 7}])
def test_stray_links_and_the_high_half_of_a_size_are_ignored(fields):
    compound = opened(chained(range(1, 9), **fields))
    assert (compound.names(), compound.size("Data")) == (["Data"], 4096)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (olefile.MAGIC, "header is missing or cut short"),
        (olefile.MAGIC + bytes(2000), "no valid size of a sector"),
        (chained(range(1, 9))[:-1], "ends before its table of sectors does"),
        (compound_file({"s/" * 300 + "Data": b"x"}), "nested more than 256 deep"),
    ],
    ids=["header", "sector", "table", "nesting"],
)
def test_a_broken_structure_is_named(data, cause):
    with pytest.raises(DamagedError, match=cause):
        opened(data)


def property_set(values):
    offset, places = 8 + 8 * len(values), b""
    for id, value in values.items():
        places += struct.pack("<II", id, offset)
        offset += len(value)
    return bytes(44) + struct.pack("<III", 48, offset, len(values)) + places + b"".join(values.values())


def test_strings_are_in_the_code_page_and_times_in_utc():
    title = struct.pack("<II", 0x1E, 4) + "Да".encode("cp1251") + b"\0\0"
    data = property_set({1: struct.pack("<II", 2, 1251), 2: title, 12: struct.pack("<IQ", 0x40, 116444736000000000)})
    assert summary(data) == {"title": "Да", "created": "1970-01-01T00:00:00Z"}
    assert summary(data[:60]) == {}


def test_a_vector_of_four_billion_values_is_passed_over():
    data = property_set({2: struct.pack("<II", 0x101E, 0xFFFFFFFF), 4: struct.pack("<II", 0x1E, 4) + b"Ann\0"})
    assert summary(data) == {"author": "Ann"}
