"""Small .xls files, record by record. Rows and columns count from 0, as in the format."""

import struct

from unabridged.parsers.ole.writer import compound_file


def record(type, *pieces):
    body = b"".join(pieces)
    return struct.pack("<HH", type, len(body)) + body


def shorts(*numbers):
    return b"".join((number & 0xFFFF).to_bytes(2, "little") for number in numbers)


def string(text, count_bytes=2):
    units = text.encode("utf-16-le")
    return (len(units) // 2).to_bytes(count_bytes, "little") + b"\1" + units


def substream(*records, kind=0x10, version=0x600):
    return record(0x809, shorts(version, kind), bytes(12)) + b"".join(records) + record(0x0A)


def stream(sheets, *shared, hidden=(), version=0x600):
    """`sheets` maps names to lists of records, and `shared` are the workbook's own."""
    bodies = [substream(*records, version=version) for records in sheets.values()]

    def head(start):
        listed = []
        for name, body in zip(sheets, bodies, strict=True):
            text = string(name, 1) if version == 0x600 else bytes([len(name)]) + name.encode()
            listed.append(record(0x85, struct.pack("<IH", start, name in hidden), text))
            start += len(body)
        return substream(*listed, *shared, kind=5, version=version)

    return head(len(head(0))) + b"".join(bodies)


def workbook(sheets, *shared, streams=None, **settings):
    return compound_file({"Workbook": stream(sheets, *shared, **settings), **(streams or {})})


def sheet(*records, shared=(), **settings):
    return workbook({"S": records}, *shared, **settings)


def label(row, column, text):
    return record(0x204, shorts(row, column, 0), string(text))


def number(row, column, value, style=0):
    return record(0x203, shorts(row, column, style), struct.pack("<d", value))


def shared_cell(row, column, at):
    return record(0xFD, shorts(row, column, 0, at, 0))


def formula(row, column, tokens, result=1.0, extra=b""):
    """A result in bytes is the start of one that is no number."""
    stored = result.ljust(6, b"\0") + b"\xff\xff" if isinstance(result, bytes) else struct.pack("<d", result)
    return record(0x06, shorts(row, column, 0), stored, bytes(6), shorts(len(tokens)), tokens, extra)


def styles(*codes):
    """Style 0 is General, and the others have these formats."""
    formats = [record(0x41E, shorts(164 + at), string(code)) for at, code in enumerate(codes)]
    return [*formats, *(record(0xE0, shorts(0, id), bytes(16)) for id in [0, *range(164, 164 + len(codes))])]


def art(type, body=b"", options=0, more=0):
    return struct.pack("<HHI", options, type, len(body) + more) + body


def shape(kind, id, row=0, text="", fields=b"", picture=0):
    """An object of the kind `kind`, with its piece of the drawing."""
    properties = art(0xF00B, struct.pack("<HI", 0x4104, picture), 0x13) if picture else b""
    inside = properties + art(0xF010, shorts(0, 0, 0, row, 0, 1, 0, row + 1, 0)) + art(0xF011)
    records = record(0xEC, art(0xF004, inside, 0xF, more=8 * bool(text)))
    records += record(0x5D, shorts(0x15, 18, kind, id), bytes(14), fields, bytes(4))
    if text:
        records += record(0xEC, art(0xF00D)) + record(0x1B6, bytes(10), shorts(len(text), 16), bytes(4))
        records += record(0x3C, string(text)[2:]) + record(0x3C, shorts(0, 0, 0, 0, len(text), 0, 0, 0))
    return records


def note(row, column, id, author):
    return record(0x1C, shorts(row, column, 0, id), string(author), b"\0")
