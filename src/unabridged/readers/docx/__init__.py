"""Word documents and templates (ECMA-376 Part 1, 17), Transitional and Strict."""

import itertools
from collections.abc import Iterator
from functools import partial

from unabridged.errors import DamagedError
from unabridged.model import Block, Contents, PartKind, PartPlan
from unabridged.model.gaps import damaged
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.blocks import UnparsedChildren, find_bookmarks, read_body
from unabridged.readers.docx.margins import ROLES, read_margins
from unabridged.readers.docx.markup import W
from unabridged.readers.docx.notes import note_parts, read_notes
from unabridged.readers.docx.story import COMMENT, ENDNOTE, FOOTNOTE, Story, WordFile
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.word.stories import marking_repeats
from unabridged.source import Source

#: In a shorter body, too little markup repeats for the fast path to gain on the parser.
LONG_BODY_BYTES = 1 << 18
_BODY = W + "body"
_NOTE_KINDS = {PartKind.NOTES: (FOOTNOTE, ENDNOTE), PartKind.COMMENTS: (COMMENT,)}


def read(source: Source) -> Contents:
    package = source.shared(Package)
    file = WordFile(package, find_bookmarks)
    plans = [PartPlan("body", PartKind.BODY, partial(_read_body, file), (package.main,))]
    for part_kind, kinds in _NOTE_KINDS.items():
        if parts := note_parts(file, kinds):
            plans.append(PartPlan(part_kind.value, part_kind, partial(read_notes, file, parts), tuple(parts.values())))
    if margins := tuple(part for role in ROLES for part in file.parts(role)):
        plans.append(PartPlan("margins", PartKind.MARGINS, lambda: marking_repeats(read_margins(file)), margins))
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
