"""Builds binary Word files. A story is a list of runs: plain strings, or those made by `r` and `p`."""

import struct
from itertools import accumulate
from typing import NamedTuple

import unabridged
from unabridged.parsers.doc import STORIES, Structure, sprms
from unabridged.parsers.ole.writer import compound_file

TEXT_START = 1536
FONTS = ("Times New Roman", "Symbol", "Wingdings")


class Run(NamedTuple):
    text: str
    character: bytes = b""
    paragraph: bytes = b"\0\0"


def sprm(code, operand=1):
    if isinstance(operand, int):
        operand = operand.to_bytes((1, 1, 2, 4, 2, 2, 0, 3)[code >> 13], "little")
    elif code >> 13 == 6:
        operand = bytes([len(operand)]) + operand
    return struct.pack("<H", code) + operand


SPECIAL, BOLD, IN_TABLE = sprm(sprms.IS_SPECIAL), sprm(sprms.BOLD), sprm(sprms.IN_TABLE)


def r(text, *properties):
    return Run(text, b"".join(properties))


def p(text, *properties, style=0, mark="\r"):
    return Run(text + mark, b"", struct.pack("<H", style) + b"".join(properties))


def item(text, depth=0, list=1):
    return p(text, sprm(sprms.LIST, list), sprm(sprms.LIST_LEVEL, depth))


def row(*texts, edges=None, flags=(), extra=b""):
    edges = edges or range(0, 1000 * len(texts) + 1, 1000)
    cells = struct.pack(f"<B{len(edges)}h", len(edges) - 1, *edges) + b"".join(struct.pack("<H18x", f) for f in flags)
    definition = struct.pack("<HH", sprms.DEFINE_CELLS, len(cells) + 1) + cells
    end = p("", IN_TABLE, sprm(sprms.ENDS_ROW), definition, extra, mark="\x07")
    return [*(p(text, IN_TABLE, mark="\x07") for text in texts), end]


def xst(text):
    return struct.pack("<H", len(text)) + text.encode("utf-16-le")


def sttb(*texts):
    return struct.pack("<3H", 0xFFFF, len(texts), 0) + b"".join(map(xst, texts))


def plc(positions, items=()):
    return struct.pack(f"<{len(positions)}I", *positions) + b"".join(items)


def divisions(*texts):
    return plc(list(accumulate(map(len, texts), initial=0)))


def style(name, *, built_in=0xFFE, base=0xFFF, paragraph=b"", run=b"", character=False):
    record = struct.pack("<HH6x", built_in, base << 4 | (2 if character else 1)) + xst(name) + b"\0\0"
    for group in [run] if character else [b"\0\0" + paragraph, run]:
        record += struct.pack("<H", len(group)) + group + bytes(len(group) % 2)
    return record


def level(text, format=0, start=1, flags=0):
    """In `text`, \\0 to \\x08 stand for the numbers of the levels."""
    return struct.pack("<iBB22x", start, format, flags) + xst(text)


def lists(levels, *overrides):
    """One definition, with a plain instance and then one for each (depth, start, level or None)."""
    definitions = struct.pack("<HI24x", 1, 77) + b"".join([*levels, *[level("")] * (9 - len(levels))])
    instances = [struct.pack("<I8xB3x", 77, count) for count in (0, *[1] * len(overrides))]
    data = [
        struct.pack("<4xiI", start or 0, depth | (0x10 if start else 0) | (0x20 if own else 0)) + (own or b"")
        for depth, start, own in overrides
    ]
    instance_table = struct.pack("<I", len(instances)) + b"".join([*instances, bytes(4), *data])
    return {Structure.LISTS: definitions, Structure.LIST_INSTANCES: instance_table}


def record(type, *contents, instance=0, container=False):
    body = b"".join(contents)
    return struct.pack("<HHI", instance << 4 | 15 * container, type, len(body)) + body


def shape(id, properties=None):
    table, texts = b"", b""
    for key, value in (properties or {}).items():
        text = (value + "\0").encode("utf-16-le") if isinstance(value, str) else b""
        table += struct.pack("<HI", key | 0xC000, len(text)) if text else struct.pack("<HI", key, value)
        texts += text
    options = record(0xF00B, table, texts, instance=len(properties or {}))
    return record(0xF004, record(0xF00A, struct.pack("<II", id, 0)), options, container=True)


def png_entry(data):
    return record(0xF007, bytes(36), record(0xF01E, bytes(17), data, instance=0x6E0))


def drawings(*shapes, pictures=(), header=False):
    group = record(0xF000, record(0xF001, *pictures, container=True), container=True)
    return group + bytes([header]) + record(0xF002, record(0xF003, *shapes, container=True), container=True)


def anchors(ids_by_position):
    return plc([*ids_by_position, 1 << 20], [struct.pack("<I22x", id) for id in ids_by_position.values()])


def boxes(texts_by_id):
    items = [struct.pack("<14xI4x", id) for id in (*texts_by_id, 0)]
    return divisions(*texts_by_id.values(), "\r") + b"".join(items)


def _runs(story):
    for part in [story] if isinstance(story, str | Run) else story:
        if isinstance(part, list):
            yield from _runs(part)
        else:
            yield Run(part) if isinstance(part, str) else part


def _page(start, end, group, is_paragraph, old):
    """A page for a single run, whose properties lie at byte 32."""
    if not is_paragraph:
        stored = bytes([len(group)]) + group
    elif old:
        stored = bytes([(len(group) + 1) // 2]) + group
    else:
        stored = (bytes([len(group) // 2 + 1]) if len(group) % 2 else bytes([0, len(group) // 2])) + group
    return (struct.pack("<IIB23x", start, end, 16) + stored).ljust(511, b"\0") + b"\x01"


def _piece_table(runs, offsets, codec, changes):
    ends = list(accumulate((len(run.text.encode("utf-16-le")) // 2 for run in runs), initial=0))
    places = [at if codec == "utf-16-le" else 2 * at | 1 << 30 for at in offsets]
    groups = [change for change in changes.values() if isinstance(change, bytes)]
    modifiers = {at: c if isinstance(c, int) else groups.index(c) << 1 | 1 for at, c in changes.items()}
    table = plc(ends, [struct.pack("<2xIH", place, modifiers.get(at, 0)) for at, place in enumerate(places)])
    return b"".join(struct.pack("<BH", 1, len(g)) + g for g in groups) + struct.pack("<BI", 2, len(table)) + table


def _fonts(old):
    if old:
        entries = [bytes([0, 0, 0, charset, 0]) + b"Arial\0" for charset in (0, 204)]
    else:
        entries = [bytes(39) + (name + "\0").encode("utf-16-le") for name in FONTS]
    return bytes(2 if old else 4) + b"".join(bytes([len(entry)]) + entry for entry in entries)


def streams(body, *, tables=None, styles=(), codec="utf-16-le", old=False, language=0x409, changes=None, **stories):
    """With `changes`, by run, it is saved as a fast save does: out of order, and with stale text in between."""
    stories = [list(_runs({"body": body, **stories}.get(name.replace(" ", "_"), []))) for name in STORIES]
    runs = [run for story in stories for run in story]
    main, places = bytearray(TEXT_START), {}
    for at, run in list(enumerate(runs))[:: 1 if changes is None else -1]:
        data = run.text.encode("latin-1" if old else codec)
        places[at] = (len(main), len(main) + len(data))
        main += data + (b"" if changes is None else "stale ".encode(codec))
    struct.pack_into("<II", main, 0x18, TEXT_START, len(main))
    main += bytes(-len(main) % 512)
    records = [style("Normal", built_in=0), *styles] * (not old)
    sheet = struct.pack("<3H14x", 18, len(records), 10) + b"".join(struct.pack("<H", len(s)) + s for s in records)
    found = {Structure.STYLES: sheet, Structure.FONTS: _fonts(old)}
    if not old:
        found[Structure.PIECES] = _piece_table(runs, [places[at][0] for at in sorted(places)], codec, changes or {})
    for entry, field in ((Structure.CHARACTER_PAGES, 1), (Structure.PARAGRAPH_PAGES, 2)):
        numbers = [(len(main) // 512 + at).to_bytes(2 if old else 4, "little") for at in range(len(runs))]
        main += b"".join(_page(*place, runs[at][field], field == 2, old) for at, place in places.items())
        found[entry] = plc([TEXT_START, *(end for _, end in places.values())], numbers)
    table = main if old else bytearray()
    for entry, data in (found | (tables or {})).items():
        at = 0x58 + 8 * entry + 10 * (entry > 37) if old else 0x9A + 8 * entry
        struct.pack_into("<II", main, at, len(table), len(data))
        table += data
    flags = 0 if old else 0x1200 | 4 * (changes is not None)
    struct.pack_into("<HH2xH2xH", main, 0, 0xA5DC if old else 0xA5EC, 101 if old else 193, language, flags)
    lengths = [sum(len(run.text.encode("utf-16-le")) // 2 for run in story) for story in stories]
    struct.pack_into("<8i", main, 0x34 if old else 0x4C, *lengths)
    if old:
        return {"WordDocument": bytes(main)}
    struct.pack_into("<H", main, 0x98, 108 if Structure.COMMENT_THREADS not in (tables or {}) else 113)
    return {"WordDocument": bytes(main), "1Table": bytes(table)}


def extract(body, *, more=None, **parts):
    return unabridged.extract(compound_file(streams(body, **parts) | (more or {})))


def read(body, **parts):
    """The Markdown of a document that must be complete."""
    document = extract(body, **parts)
    assert document.coverage.status == "complete", document.coverage.omissions
    assert not document.coverage.unexplained.characters
    return document.markdown()
