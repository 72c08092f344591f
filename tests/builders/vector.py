"""Builds EMF, WMF and SVG pictures, each 1000 units square. A metafile's text is 20 high, and 10 a character."""

import io
import struct

from PIL import Image

import unabridged

OPAQUE, CLIPPED, GLYPH_INDEX = 0x2, 0x4, 0x10


def read(data, status="complete", **options):
    document = unabridged.extract(data, **{"ocr": "off", **options})
    assert document.coverage.status == status
    return document.markdown()


def _padded(data, size=4):
    return data + bytes(-len(data) % size)


def record(kind, layout="", *values, tail=b""):
    body = _padded(struct.pack(f"<{layout}", *values) + tail)
    return struct.pack("<II", kind, 8 + len(body)) + body


def emf(*records):
    body = font() + b"".join(records) + record(14, "3I", 0, 16, 20)
    frame = 0, 0, 999, 999, 0, 0, 25_000, 25_000
    return record(1, "8i4sIII16x4i", *frame, b" EMF", 0x10000, 88 + len(body), 0, 1000, 1000, 250, 250) + body


def font(face="Arial", *, height=-20, escapement=0, weight=400, struck=0, charset=0):
    fields = height, 0, escapement, escapement, weight, 0, 0, struck, charset
    return record(82, "I5i4B4x64s", 1, *fields, face.encode("utf-16-le")) + record(37, "I", 1)


def text(x, y, string, options=0, box=(0, 0, -1, -1)):
    """EMR_EXTTEXTOUTW, or for bytes EMR_EXTTEXTOUTA."""
    stored = string if isinstance(string, bytes) else string.encode("utf-16-le")
    count = len(stored) // (1 if stored is string else 2)
    fields = x, y, count, 76, options, *box, 76 + len(_padded(stored))
    steps = struct.pack(f"<{count}i", *[10] * count)
    return record(83 if stored is string else 84, "28x2i3I4iI", *fields, tail=_padded(stored) + steps)


def filled(colour, *box):
    brush = record(39, "4I", 2, 0, colour, 0) + record(37, "I", 2) + record(37, "I", 0x80000008)
    return brush + record(43, "4i", *box) + record(37, "I", 0x80000007) + record(37, "I", 0x80000005)


def table(rows, *, ruled=True):
    """The records of a table whose cells are 200 by 40."""
    return b"".join(
        record(43, "4i", 200 * x, 40 * y, 200 * x + 200, 40 * y + 40) * ruled + text(200 * x + 8, 40 * y + 8, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )


def dib(image):
    file = io.BytesIO()
    image.convert("RGB").save(file, "DIB")
    return file.getvalue()


def bitmap(image, x, y, width, height):
    """EMR_STRETCHDIBITS."""
    data = dib(image)
    places = 80, 40, 120, len(data) - 40
    return record(81, "16x6i4I2I2i", x, y, 0, 0, *image.size, *places, 0, 0xCC0020, width, height, tail=data)


def opened(figure):
    return Image.open(io.BytesIO(figure.read())).convert("L")


def plus(kind, flags=0, layout="", *values, tail=b""):
    """An EMF+ record in a comment of its own."""
    body = _padded(struct.pack(f"<{layout}", *values) + tail)
    return record(70, "I4sHHII", 16 + len(body), b"EMF+", kind, flags, 12 + len(body), len(body), tail=body)


def plus_header(*, dual=False):
    """The header, and Arial as the font 0."""
    face = "Arial".encode("utf-16-le")
    return plus(0x4001, dual, "4I", 0, 0, 96, 96) + plus(0x4008, 0x600, "If4I", 0, 20, 2, 0, 0, 5, tail=face)


def plus_string(x, y, string, width=0):
    return plus(0x401C, 0x8000, "3I4f", 0, 0xFFFFFFFF, len(string), x, y, width, 0, tail=string.encode("utf-16-le"))


def call(function, *words, tail=b""):
    """A WMF record."""
    body = struct.pack(f"<{len(words)}h", *words) + _padded(tail, 2)
    return struct.pack("<IH", 3 + len(body) // 2, function) + body


def wmf(*records, placeable=False):
    body = call(0x20C, 1000, 1000) + wmf_font() + call(0x12D, 0) + b"".join(records) + call(0)
    header = struct.pack("<3HIHIH", 1, 9, 0x300, 9 + len(body) // 2, 4, 0, 0)
    return struct.pack("<IH4hH6x", 0x9AC6CDD7, 0, 0, 0, 1000, 1000, 100) * placeable + header + body


def wmf_font(face=b"Arial", charset=0):
    return call(0x2FB, -20, 0, 0, 0, 400, tail=bytes([0, 0, 0, charset, 0, 0, 0, 0]) + face + b"\0")


def wmf_text(x, y, string):
    steps = struct.pack(f"<{len(string)}h", *[10] * len(string))
    return call(0xA32, y, x, len(string), 0, tail=_padded(string, 2) + steps)


def svg(*elements, prolog=""):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'{prolog}<svg {names} viewBox="0 0 1000 1000">{"".join(elements)}</svg>'.encode()


def svg_uses(depth):
    """A word that is drawn ten to the power of `depth` times."""
    use = '<use href="#g{}"/>'.format
    groups = (f'<g id="g{level + 1}">{use(level) * 10}</g>' for level in range(depth))
    return svg('<defs><text id="g0" y="20">Pallet</text>', *groups, "</defs>", use(depth))
