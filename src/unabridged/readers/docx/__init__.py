"""Word documents and templates (ECMA-376 Part 1, 17), Transitional and Strict.

The parts are the body, the notes and comments, and the headers and footers.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Contents, Note, PartKind, PartPlan, Role
from unabridged.model.gaps import damaged
from unabridged.parsers import xml
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.docx.blocks import UnparsedChildren, find_bookmarks, read_blocks, read_body
from unabridged.readers.docx.markup import W, bytes_after, child, integer, overlapping_chunks, value, with_locators
from unabridged.readers.docx.story import COMMENT, ENDNOTE, FOOTNOTE, NoteKind, Story, WordFile, is_note
from unabridged.readers.families.drawing.package_objects import PackageObjects
from unabridged.readers.families.headings import stream_with_headings
from unabridged.readers.families.word.stories import (
    CONTINUOUS,
    EACH_PAGE,
    EACH_SECTION,
    USUAL_ENDNOTES,
    USUAL_FOOTNOTES,
    NoteCounter,
    NoteFormat,
    marking_repeats,
    note_label,
)
from unabridged.source import Source

#: In a shorter body, too little markup repeats for the fast path to gain on the parser.
LONG_BODY_BYTES = 1 << 18
_BODY = W + "body"
_NOTE_KINDS = {PartKind.NOTES: (FOOTNOTE, ENDNOTE), PartKind.COMMENTS: (COMMENT,)}

ROLES = (Role.HEADER, Role.FOOTER)  # their names are also the types of the links to their parts

_REFERENCE = rb"erReference\s([^<>]*)>"
_ATTRIBUTE = rb"""\b(type|id)\s*=\s*["']([^"']*)"""
_PAGES = {b"default": "", b"first": "first-page ", b"even": "even-page "}

_PARAGRAPH_ID = "{http://schemas.microsoft.com/office/word/2010/wordml}paraId"
_W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"
#: Word writes a part for the separator lines even when there is no note. Such a part is never this large.
_SURELY_FILLED_BYTES = 16_384
#: The whole of such a part: each entry is a paragraph whose one run is the line.
_ONLY_SEPARATORS = (
    rb'\s*<w:(\w+)s [^<>]*>(?:<w:\1 (?:w:id="-?\d" )?w:type="\w+eparator"[^<>]*><w:p\b[^<>]*>'
    rb"(?:<w:pPr>(?:<w:\w+ [^<>]*/>)*</w:pPr>)?<w:r><w:\w+eparator/></w:r></w:p></w:\1>)*</w:\1s>"
)

_SECTION = W + "sectPr"
_RESTARTS = {"continuous": CONTINUOUS, "eachSect": EACH_SECTION, "eachPage": EACH_PAGE}
#: What lies in one of these is not shown, or is shown from another copy.
_UNSEEN = (W + "del", W + "moveFrom", W + "sectPrChange", "{*}Fallback")


def read(source: Source) -> Contents:
    package = source.shared(Package)
    file = WordFile(package, find_bookmarks)
    plans = [PartPlan("body", PartKind.BODY, partial(_read_body, file), (package.main,))]
    for part_kind, kinds in _NOTE_KINDS.items():
        if parts := _note_parts(file, kinds):
            plans.append(PartPlan(part_kind.value, part_kind, partial(_read_notes, file, parts), tuple(parts.values())))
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
    yield from stream_with_headings(read_body(until_fault(), story))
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


def _note_parts(file: WordFile, kinds: Sequence[NoteKind]) -> dict[NoteKind, str]:
    """The package part for each of these kinds of note, unless it is missing or empty."""
    return {kind: part for kind in kinds for part in file.parts(kind.name + "s")[:1] if _is_filled(file, part)}


def _read_notes(file: WordFile, parts: Mapping[NoteKind, str]) -> Iterator[Block]:
    for kind, part in parts.items():
        try:
            yield from _read_part(file, kind, part)
        except DamagedError as error:
            yield damaged(f"list of {kind.name}s", error)


def _is_filled(file: WordFile, part: str) -> bool:
    try:
        if file.package.archive.size(part) > _SURELY_FILLED_BYTES:
            return True
        data = file.package.read(part)
        if b"</w:t>" in data:
            return True
        if re.fullmatch(_ONLY_SEPARATORS, data):
            return False
        return any(is_note(note) or note.find(f".//{W}t") is not None for note in file.package.xml(part))
    except DamagedError:
        return True  # so that reading it names the fault


def _read_part(file: WordFile, kind: NoteKind, part: str) -> Iterator[Block]:
    story = Story(file, part, Role.COMMENT if kind is COMMENT else Role.NOTE)
    comments, marks = (_CommentLabels(story), {}) if kind is COMMENT else (None, _note_marks(file, kind))
    numbers = count(1)
    for element, _, locator in with_locators(file.package.stream(part, f"{W}{kind.name}s"), kind.name + "s"):
        story.fields.clear()
        blocks = read_blocks(element, locator, story)
        if is_note(element):
            number = next(numbers)
            ref, mark = f"{kind.prefix}{number}", marks.get(element.get(W + "id"), "")
            label = comments.label(element, number) if comments else note_label(number, mark, kind is ENDNOTE)
            author = element.get(W + "author", "")
            yield Note(blocks, ref=ref, label=label, author=author, role=story.role, locator=locator)
        elif blocks:
            yield Note(blocks, label="Note separator", role=Role.BOILERPLATE, locator=locator)


class _CommentLabels:
    """Labels comments as replies or as resolved, from the commentEx part ([MS-DOCX])."""

    def __init__(self, story: Story) -> None:
        self._refs: dict[str, str] = {}
        #: The id of the last paragraph of the comment that one answers, and whether it is resolved.
        self._threads: dict[str, tuple[str, bool]] = {}
        try:
            for part in story.file.parts("commentsExtended"):
                for entry in story.package.xml(part):
                    thread = entry.get(_W15 + "paraIdParent", ""), entry.get(_W15 + "done") in ("1", "true")
                    self._threads[entry.get(_W15 + "paraId", "")] = thread
        except DamagedError as error:
            story.gaps.add_once(damaged("state of the comments", error))

    def label(self, comment: Element, number: int) -> str:
        ids = [id for paragraph in comment.iter(W + "p") if (id := paragraph.get(_PARAGRAPH_ID))]
        self._refs |= dict.fromkeys(ids, f"{COMMENT.prefix}{number}")
        parent, resolved = next((self._threads[id] for id in reversed(ids) if id in self._threads), ("", False))
        label = "comment"
        if parent:
            label = f"reply to {self._refs[parent]}" if parent in self._refs else "reply"
        return f"Resolved {label}" if resolved else label.capitalize()


def _note_marks(file: WordFile, kind: NoteKind) -> dict[str | None, str]:
    """Each note's printed mark, by its id (ECMA-376 Part 1, 17.11). Empty when the numbering is the default."""
    package, marks = file.package, dict[str | None, str]()
    usual = shared = USUAL_ENDNOTES if kind is ENDNOTE else USUAL_FOOTNOTES
    with suppress(DamagedError):  # the notes stand without their marks
        for part in file.parts("settings")[:1]:
            if _may_be_unusual(package, part, kind, usual):
                shared = _note_format(package.xml(part), kind, usual)
        if shared == usual and not _may_be_unusual(package, package.main, kind, usual):
            return marks
        counter, section, waiting = NoteCounter(), 0, list[str | None]()
        for block in package.stream(package.main, W + "body"):
            found = block.iter(f"{W}{kind.name}Reference", _SECTION)
            shown = [element for element in found if next(element.iterancestors(*_UNSEEN), None) is None]
            numbered = (e for e in shown if e.tag != _SECTION and e.get(W + "customMarkFollows", "0") in ("0", "false"))
            waiting += (reference.get(W + "id") for reference in numbered)
            for settings in (element for element in shown if element.tag == _SECTION):  # they end their section
                format = _note_format(settings, kind, shared)
                marks |= {id: counter.next_mark(format, section) for id in waiting}
                section, waiting = section + 1, []
        marks |= {id: counter.next_mark(shared, section) for id in waiting}
    return marks


def _may_be_unusual(package: Package, part: str, kind: NoteKind, usual: NoteFormat) -> bool:
    """Whether a part may change how notes are numbered. Most only spell out the default, and need no parser."""
    unusual = rb'customMark|numFmt w:val="(?!%b")|numStart w:val="(?!1")|"each' % usual.style.encode()
    settings = bytes_after(package, part, f"{kind.name}Pr>".encode(), b"customMarkFollows")
    return any(re.search(unusual, found.partition(b"</")[0].replace(b"'", b'"')) for found in settings)


def _note_format(holder: Element, kind: NoteKind, base: NoteFormat) -> NoteFormat:
    settings = child(holder, kind.name + "Pr")
    if settings is None:
        return base
    from unabridged.readers.docx.numbering import number_format

    restart = _RESTARTS.get(value(settings, "numRestart"), base.restart)
    return NoteFormat(number_format(settings) or base.style, integer(value(settings, "numStart"), base.start), restart)
