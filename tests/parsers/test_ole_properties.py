import struct

from unabridged.parsers.ole.properties import summary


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
