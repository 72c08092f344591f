"""Small PowerPoint 97-2003 files ([MS-PPT]), and the OfficeArt in them."""

import struct
import zlib

from unabridged.parsers.ole.writer import compound_file

TITLE, BODY, NOTES, OTHER, SUBTITLE = 0, 1, 2, 4, 5
MASTER_ID = 0x8000_0000


def atom(type, body=b"", instance=0):
    return struct.pack("<HHI", instance << 4, type, len(body)) + body


def container(type, *children, instance=0):
    body = b"".join(children)
    return struct.pack("<HHI", instance << 4 | 0xF, type, len(body)) + body


def longs(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def string(text, instance=0):
    return atom(4026, text.encode("utf-16-le"), instance)


def tags(version, *records):
    return container(5000, container(5002, string(f"___PPT{version}"), atom(5003, b"".join(records))))


def text(words, *atoms, type=OTHER):
    characters = atom(4008, words.encode()) if words.isascii() else atom(4000, words.encode("utf-16-le"))
    return atom(3999, longs(type)) + characters + b"".join(atoms)


def formats(paragraphs, characters=()):
    """`paragraphs` are (length, level, has a bullet or None), and `characters` (length, mask, 16-bit fields...)."""
    body = b""
    for length, level, bullet in paragraphs:
        body += struct.pack("<IH", length, level) + (longs(0) if bullet is None else struct.pack("<IH", 1, bullet))
    for length, mask, *fields in characters:
        body += struct.pack(f"<II{len(fields)}h", length, mask, *fields)
    return atom(4001, body)


def numbering(scheme=None, start=1):
    """An entry of a StyleTextProp9Atom."""
    return (longs(0) if scheme is None else struct.pack("<IHHH", 0x300_0000, 1, scheme, start)) + longs(0, 0)


def action(link_id):
    return container(4082, atom(4083, longs(0, link_id, 4, 8)))


def link(id, target="", place=""):
    return container(4055, atom(4051, longs(id)), string(target, 1), string(place, 3))


def placeholder(kind):
    return atom(3011, longs(0, kind))


def margins(flags, instance=0, **texts):
    strings = (string(words, ("date", "header", "footer").index(name)) for name, words in texts.items())
    return container(4057, atom(4058, struct.pack("<HH", 0, flags)), *strings, instance=instance)


def shape(box=b"", at=(0, 2000, 1000, 2500), data=b"", properties=None, flags=0, child=False):
    """`box` is a text box's records, or its words. `at` is left, top, right and bottom."""
    box = text(box) if isinstance(box, str) else box
    entries = extra = b""
    for id, value in (properties or {}).items():
        value = (value + "\0").encode("utf-16-le") if isinstance(value, str) else value
        entries += struct.pack("<HI", *((id | 0x8000, len(value)) if isinstance(value, bytes) else (id, value)))
        extra += value if isinstance(value, bytes) else b""
    anchor = atom(0xF00F, longs(*at)) if child else atom(0xF010, struct.pack("<4h", at[1], at[0], *at[2:]))
    return container(
        0xF004,
        atom(0xF00A, longs(7, flags), 1),
        atom(0xF00B, entries + extra, len(entries) // 6),
        anchor,
        container(0xF011, data) if data else b"",
        container(0xF00D, box) if box else b"",
    )


def group(*shapes, **frame):
    return container(0xF003, shape(flags=1, **frame), *shapes)


def drawing(*shapes, background=b""):
    return container(1036, container(0xF002, group(*shapes), background))


def slide(*shapes, extra=b"", notes_id=0, background=b""):
    header = atom(1007, bytes(12) + longs(MASTER_ID, notes_id, 3 if background else 7))
    return container(1006, header, drawing(*shapes, background=background), extra)


def notes(slide_id, *shapes):
    return container(1008, atom(1009, longs(slide_id, 0)), drawing(*shapes))


def master(*shapes):
    """Its body has bullets, and its subtitle none."""
    body = atom(4003, struct.pack("<HIHI", 1, 1, 1, 0), BODY)
    subtitle = atom(4003, struct.pack("<HHIHI", 1, 0, 1, 0, 0), SUBTITLE)
    return container(1016, body, subtitle, drawing(*shapes))


def png_blip(data):
    return atom(0xF01E, bytes(17) + data, 0x6E0)


def blip_store(*blips):
    """For a Pictures stream that holds these in turn."""
    offsets = [sum(map(len, blips[:place])) for place in range(len(blips))]
    entries = (atom(0xF007, bytes(20) + longs(len(blip), 1, at, 0)) for blip, at in zip(blips, offsets, strict=True))
    return container(1035, container(0xF000, container(0xF001, *entries)))


def embedded(id, persist_id, program):
    return container(4044, atom(4035, longs(1, 0, id, 0, persist_id, 0)), string(program, 2))


def storage(data):
    return atom(4113, longs(len(data)) + zlib.compress(data), 1)


def streams(*slides, outlines=None, order=None, pages=(), template=None, extra=b"", stored=(), edits=None):
    """Slides have the ids 256, 257..., and so have the notes `pages`. `stored` records have persist ids from 100.

    `edits` maps a slide's place to the record that a later fast save puts in its stead.
    """
    order = range(len(slides)) if order is None else order
    listed = (atom(1011, longs(10 + at, 0, 0, 256 + at, 0)) + (outlines or {}).get(at, b"") for at in order)
    document = container(
        1000,
        atom(1001, longs(5760, 4320, 0, 0, 0, 0, 0, 0, 1, 0)),
        container(4080, atom(1011, longs(2, 0, 0, MASTER_ID, 0)), instance=1),
        container(4080, *listed),
        container(4080, *(atom(1011, longs(50 + at, 0, 0, 256 + at, 0)) for at in range(len(pages))), instance=2),
        extra,
    )
    first = {1: document, 2: template or master()}
    first |= {**dict(enumerate(slides, 10)), **dict(enumerate(pages, 50)), **dict(enumerate(stored, 100))}
    data, edit = b"", 0
    for save in filter(None, (first, {10 + at: record for at, record in (edits or {}).items()})):
        directory = b""
        for id, record in save.items():
            directory += longs(1 << 20 | id, len(data))
            data += record
        at = len(data)
        data += atom(6002, directory)
        data, edit = data + atom(4085, longs(0, 0, edit, at, 1, 200, 0)), len(data)
    return {"PowerPoint Document": data, "Current User": atom(4086, longs(20, 0xE391C05F, edit, 0, 0))}


def deck(*slides, pictures=(), extra=b"", **options):
    found = streams(*slides, extra=extra + blip_store(*pictures), **options)
    return compound_file({**found, "Pictures": b"".join(pictures)})
