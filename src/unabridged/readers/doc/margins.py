"""Reads headers and footers ([MS-DOC] 2.3.3)."""

from collections.abc import Iterator
from itertools import chain, cycle, islice, repeat
from typing import NamedTuple

from unabridged.model import Block, Box, Note, Role
from unabridged.parsers.doc import Structure, WordBinary, sprms
from unabridged.parsers.doc.records import number
from unabridged.readers.doc.blocks import read_blocks, unanchored_boxes
from unabridged.readers.doc.story import Story, WordFile
from unabridged.readers.families.word.stories import marking_repeats


class _MarginKind(NamedTuple):
    role: Role
    pages: str = ""


#: The rules and notices that are printed around footnotes and endnotes come first, and there are six.
_SEPARATOR, _SEPARATORS = _MarginKind(Role.BOILERPLATE), 6
_OF_A_SECTION = (
    _MarginKind(Role.HEADER, "even-page "),
    _MarginKind(Role.HEADER),
    _MarginKind(Role.FOOTER, "even-page "),
    _MarginKind(Role.FOOTER),
    _MarginKind(Role.HEADER, "first-page "),
    _MarginKind(Role.FOOTER, "first-page "),
)
_ORDER = (Role.HEADER, Role.FOOTER, Role.BOILERPLATE)


def read_margins(file: WordFile) -> Iterator[Block]:
    """A box for each header and then each footer: those of ordinary pages first, in their sections' order."""
    binary = file.binary
    positions = binary.plc(Structure.HEADERS, 0).positions
    kinds = _old_kinds(binary) if binary.old else chain(repeat(_SEPARATOR, _SEPARATORS), cycle(_OF_A_SECTION))
    # Text that lies past the listed stories is of no known kind, and is taken for a header.
    kinds = chain(islice(kinds, max(len(positions) - 2, 0)), repeat(_MarginKind(Role.HEADER)))
    places = binary.divide("headers", positions)
    found = [(kind, place) for kind, place in zip(kinds, places, strict=False) if file.has_text(place)]
    story = Story(file, Role.HEADER)
    margins: list[Block] = []
    for (role, pages), place in sorted(found, key=lambda pair: (_ORDER.index(pair[0].role), bool(pair[0].pages))):
        story.restart(role if role is not Role.BOILERPLATE else Role.FOOTER)
        blocks, locator = list(read_blocks(story, place)), f"cp{place.start}"
        if role is Role.BOILERPLATE:
            margins.append(Note(blocks, label="Note separator", role=role, locator=locator))
        else:
            margins.append(Box(blocks, label=f"{pages}{role}".capitalize(), role=role, locator=locator))
    yield from marking_repeats(margins)
    story.restart(Role.HEADER)
    if boxes := list(unanchored_boxes(story)):
        yield Box(boxes, label="Header", role=Role.HEADER)
    yield from file.missing("headers", "header boxes")


def _old_kinds(binary: WordBinary) -> Iterator[_MarginKind]:
    """The kinds of the stories that a Word 6 or 95 file stores. The settings and each section have a bit for each."""
    yield from repeat(_SEPARATOR, number(binary.structure(Structure.SETTINGS), 1, 1).bit_count())
    for section in binary.plc(Structure.SECTIONS, 12).items:
        at = number(section, 2, 4)
        properties = dict(sprms.split(binary.main[at + 2 : at + 2 + number(binary.main, at)], old=True))
        stored = number(properties.get(sprms.OLD_HEADERS, b""), 0, 1)
        yield from (kind for bit, kind in enumerate(_OF_A_SECTION) if stored >> bit & 1)
