import struct
import zlib

import pytest

from unabridged.errors import DamagedError
from unabridged.limits import Limits
from unabridged.parsers.officeart import Shape, blip_of, record_at

from builders.ppt import atom, container, longs, png_blip


def blip(data):
    return blip_of(record_at(data, 0), Limits())


def test_an_array_whose_size_leaves_out_its_header_does_not_shift_the_next_property():
    entries = struct.pack("<HIHI", 0x8145, 8, 0x8381, 6)
    table = atom(0xF00B, entries + struct.pack("<3H8x", 2, 2, 0xFFF0) + "Hi\0".encode("utf-16-le"), 2)
    assert Shape(record_at(container(0xF004, table), 0)).alt == "Hi"


def test_a_metafile_with_two_ids_is_unpacked():
    found = blip(atom(0xF01A, bytes(32) + struct.pack("<I28xBB", 7, 0, 0xFE) + zlib.compress(b"drawing"), 0x3D5))
    assert (found.media_type, found.size, found.read()) == ("image/x-emf", 7, b"drawing")


def test_a_bitmap_gets_the_header_of_a_file():
    dib = struct.pack("<IiiHH24x", 40, 1, 1, 1, 1) + bytes(12)
    assert blip(atom(0xF01F, bytes(17) + dib, 0x7A8)).read() == b"BM" + longs(66, 0, 62) + dib


def test_an_entry_may_hold_its_picture_or_be_empty():
    assert blip(atom(0xF007, bytes(36) + png_blip(b"cat"))).read() == b"cat"
    assert blip(atom(0xF007, bytes(36))) is None


def test_a_picture_that_is_cut_short_is_damaged():
    with pytest.raises(DamagedError, match="cut short"):
        blip(png_blip(b"cat")[:-1])
