"""Word documents and templates (ECMA-376 Part 1, 17), Transitional and Strict."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Contents, PartKind, PartPlan, Role
from unabridged.model.gaps import damaged
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.blocks import UnparsedChildren, find_bookmarks, read_blocks, read_body
from unabridged.readers.docx.markup import W, overlapping_chunks
from unabridged.readers.docx.notes import note_parts, read_notes
from unabridged.readers.docx.story import COMMENT, ENDNOTE, FOOTNOTE, Story, WordFile
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.word.stories import marking_repeats
from unabridged.source import Source

#: In a shorter body, too little markup repeats for the fast path to gain on the parser.
LONG_BODY_BYTES = 1 << 18
_BODY = W + "body"
_NOTE_KINDS = {PartKind.NOTES: (FOOTNOTE, ENDNOTE), PartKind.COMMENTS: (COMMENT,)}

ROLES = (Role.HEADER, Role.FOOTER)  # their names are also the types of the links to their parts

_REFERENCE = rb"erReference\s([^<>]*)>"
_ATTRIBUTE = rb"""\b(type|id)\s*=\s*["']([^"']*)"""
_PAGES = {b"default": "", b"first": "first-page ", b"even": "even-page "}


def read(source: Source) -> Contents:
    package = source.shared(Package)
    file = WordFile(package, find_bookmarks)
    plans = [PartPlan("body", PartKind.BODY, partial(_read_body, file), (package.main,))]
    for part_kind, kinds in _NOTE_KINDS.items():
        if parts := note_parts(file, kinds):
            plans.append(PartPlan(part_kind.value, part_kind, partial(read_notes, file, parts), tuple(parts.values())))
    if margins := tuple(part for role in ROLES for part in file.parts(role)):
        plans.append(PartPlan("margins", PartKind.MARGINS, lambda: marking_repeats(_read_margins(file)), margins))
    return Contents(plans, package.metadata, attachments=source.shared(PackageObjects).attachments)


def _read_body(file: WordFile) -> Iterator[Block]:
    package = file.package
    story = Story(file, package.main)
    faults: list[DamagedError] = []

    def until_fault() -> Iterator[Element | UnparsedChildren]:
        """The body's children up to a fault, which is saved so that pending blocks still come out."""
        try:
            yield from _body_children(story)
        except DamagedError as error:
            faults.append(error)

    try:
        package.relationships(package.main)
    except DamagedError as error:
        story.gaps.add_once(damaged("list of links", error))
    yield from read_body(until_fault(), story)
    if faults:
        raise faults[0]


def _body_children(story: Story) -> Iterator[Element | UnparsedChildren]:
    """Streams the children of the body. A long body goes through the fast path, and what that leaves is parsed."""
    if story.package.archive.size(story.part) < LONG_BODY_BYTES:
        yield from story.package.stream(story.part, _BODY)
        return
    from unabridged.readers.docx.fast_path import scan

    chunks = story.package.chunks(story.part)
    head = yield from scan(story, next(chunks), chunks)
    yield from xml.stream(itertools.chain([head], chunks), story.part, _BODY, story.package.limits)


def _read_margins(file: WordFile) -> Iterator[Block]:
    """A box for each header and then each footer: those of ordinary pages first, in their sections' order."""
    pages = _pages(file.package)
    order = {part: index for index, part in enumerate(pages)}
    for role in ROLES:
        for part in sorted(file.parts(role), key=lambda part: (bool(pages.get(part)), order.get(part, len(order)))):
            try:
                blocks = read_blocks(file.package.xml(part), part, Story(file, part, role))
            except DamagedError as error:
                yield damaged(str(role), error)
            else:
                yield Box(blocks, label=f"{pages.get(part, '')}{role}".capitalize(), role=role, locator=part)


def _pages(package: Package) -> dict[str, str]:
    """Which pages (first, even or ordinary) each part is for. The body's bytes are searched, not parsed."""
    pages: dict[str, str] = {}
    with suppress(DamagedError):  # the body names the fault
        links = package.relationships(package.main)
        for chunk in overlapping_chunks(package, package.main):
            for attributes in re.findall(_REFERENCE, chunk):
                found = dict(re.findall(_ATTRIBUTE, attributes))
                if link := links.get(found.get(b"id", b"").decode(errors="replace")):
                    kind = _PAGES.get(found.get(b"type", b""), "")
                    pages[link.target] = kind and pages.get(link.target, kind)
    return pages
