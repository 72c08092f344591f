"""Small .xlsb files, record by record. Rows and columns count from 0, as in the format."""

import struct

from builders.package import package

BOOK = "xl/workbook.bin"
SHEET = "xl/worksheets/sheet1.bin"
_TYPE = "application/vnd.ms-excel.sheet.binary.macroEnabled.main"


def _varying(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varying(number >> 7)


def record(type, *pieces):
    body = b"".join(pieces)
    return _varying(type) + _varying(len(body)) + body


def longs(*numbers):
    return b"".join((number & 0xFFFFFFFF).to_bytes(4, "little") for number in numbers)


def string(text):
    return longs(len(text)) + text.encode("utf-16-le")


def row(number, hidden=False):
    return record(0, longs(number, 0), bytes([0, 0, 0, 0x10 * hidden, 0]), longs(0))


def label(column, text):
    return record(6, longs(column, 0), string(text))


def number(column, value, style=0):
    return record(5, longs(column, style), struct.pack("<d", value))


def parsed(tokens, extra=b""):
    return longs(len(tokens)) + tokens + longs(len(extra)) + extra


def formula(column, tokens, extra=b""):
    return record(9, longs(column, 0), struct.pack("<dH", 1, 0), parsed(tokens, extra))


def worksheet(*records):
    return record(129) + b"".join(records) + record(130)


def workbook(sheets, *shared, parts=None, links=None, hidden=(), padding=b""):
    """`sheets` maps names to their parts' bytes, and `shared` are the workbook's own records."""
    listed, own, parts, links = [], {}, dict(parts or {}), links or {}
    for at, (name, data) in enumerate(sheets.items(), 1):
        listed.append(record(156, longs(name in hidden), padding, longs(at), string(f"s{at}"), string(name)))
        own[f"s{at}"] = ("worksheet", f"worksheets/sheet{at}.bin")
        parts[f"xl/worksheets/sheet{at}.bin"] = data
    parts[BOOK] = b"".join([record(131), *listed, *shared, record(132)])
    return package(BOOK, _TYPE, parts, {**links, BOOK: own})


def sheet(*records, shared=(), **settings):
    return workbook({"S": worksheet(*records)}, *shared, **settings)
