"""Word 97-2003 documents and templates ([MS-DOC]), and those of Word 6 and 95.

The parts are the body, the notes and comments (2.3.2, 2.3.4 and 2.3.5), and the headers and footers (2.3.3).
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, cycle, islice, repeat
from typing import NamedTuple

from unabridged.model import Block, Box, Contents, Gap, Note, Omission, PartKind, PartPlan, Reason, Role, Unit
from unabridged.parsers.doc import Structure, WordBinary, sprms
from unabridged.parsers.doc.records import counted_texts, number, signed
from unabridged.readers.doc.blocks import read_blocks, unanchored_boxes
from unabridged.readers.doc.story import COMMENT, ENDNOTE, FOOTNOTE, NoteKind, Story, WordFile
from unabridged.readers.families.headings import stream_with_headings
from unabridged.readers.families.word.lists import NUMBER_FORMATS
from unabridged.readers.families.word.stories import (
    USUAL_ENDNOTES,
    USUAL_FOOTNOTES,
    NoteCounter,
    NoteFormat,
    marking_repeats,
    note_label,
)
from unabridged.source import Source

_NOTE_KINDS = {PartKind.NOTES: (FOOTNOTE, ENDNOTE), PartKind.COMMENTS: (COMMENT,)}
_MARGINS = ("headers", "header boxes")

_THREAD_BYTES = 18

# [MS-DOC] 2.7.2 and 2.7.4: where the settings have the format, and the first number with the rule for restarting.
_FOOTNOTE_SETTINGS, _ENDNOTE_SETTINGS = (492, 2), (494, 52)
# 2.6.4: a section's modifiers for the format, the first number and that rule.
_FOOTNOTE_CODES, _ENDNOTE_CODES = (0x5040, 0x503F, 0x303C), (0x5042, 0x5041, 0x303E)


def read(source: Source) -> Contents:
    binary = source.shared(WordBinary)
    file = WordFile(binary)
    plans = [PartPlan("body", PartKind.BODY, partial(_read_body, file), ("body", "boxes"))]
    for part_kind, kinds in _NOTE_KINDS.items():
        if present := [kind for kind in kinds if binary.stories[kind.story]]:
            stories = tuple(kind.story for kind in present)
            plans.append(PartPlan(part_kind.value, part_kind, partial(_read_notes, file, present), stories))
    if any(file.has_text(binary.stories[name]) for name in _MARGINS):
        plans.append(PartPlan("margins", PartKind.MARGINS, partial(_read_margins, file), _MARGINS))
    return Contents(plans, binary.compound.metadata, attachments=file.attachments)


def _read_body(file: WordFile) -> Iterator[Block]:
    binary = file.binary
    story = Story(file, Role.BODY)
    if binary.text and (binary.character_runs.damaged or binary.paragraph_runs.damaged or file.formats.styles.damaged):
        story.degraded("formatting", "tables, headings, lists, and hidden or deleted text may pass as plain text")
    yield from stream_with_headings(read_blocks(story, binary.stories["body"]))
    yield from unanchored_boxes(story)
    yield from file.missing("body", "boxes")
    if count := len(binary.plc(Structure.SUBDOCUMENTS, 12).items):
        cause = "it is a file of its own, which Word merges in on opening"
        yield Gap(Omission("subdocument", Reason.UNSUPPORTED, count, Unit.ATTACHMENTS, cause, "read that file too"))


def _read_notes(file: WordFile, kinds: Sequence[NoteKind]) -> Iterator[Block]:
    for kind in kinds:
        yield from _read_kind(file, kind)
        yield from file.missing(kind.story)


def _read_kind(file: WordFile, kind: NoteKind) -> Iterator[Block]:
    binary = file.binary
    story = Story(file, Role.COMMENT if kind is COMMENT else Role.NOTE)
    records = [record for _, record in file.note_marks(kind)]
    if kind is COMMENT:
        headings = _comment_headings(binary, records)
    else:
        headings = [(note_label(at, mark, kind is ENDNOTE), "") for at, mark in enumerate(_note_marks(file, kind), 1)]
    for index, place in enumerate(binary.divide(kind.story, binary.plc(kind.texts, 0).positions)):
        blocks, locator = list(read_blocks(story, place)), f"cp{place.start}"
        if index < len(headings):
            label, author = headings[index]
            ref = f"{kind.prefix}{index + 1}"
            yield Note(blocks, ref=ref, label=label, author=author, role=story.role, locator=locator)
        elif blocks:  # nothing refers to it
            yield Note(blocks, label=kind.label or "Footnote", role=story.role, locator=locator)


def _comment_headings(binary: WordBinary, records: Sequence[bytes]) -> list[tuple[str, str]]:
    """Each comment's label and author. A record has the author's initials and then number (2.9.7)."""
    codec = binary.codec if binary.old else ""
    authors = dict(enumerate(counted_texts(binary.structure(Structure.COMMENT_AUTHORS), 0, codec)))
    threads = binary.structure(Structure.COMMENT_THREADS)
    headings = []
    for index, record in enumerate(records):
        parent = index + signed(threads, index * _THREAD_BYTES + 10, 4)  # 2.9.6
        label = f"Reply to {COMMENT.prefix}{parent + 1}" if 0 <= parent < index else COMMENT.label
        headings.append((label, authors.get(number(record, 10 if binary.old else 20), "")))
    return headings


def _note_marks(file: WordFile, kind: NoteKind) -> Iterator[str]:
    """Each note's printed mark, as the settings and sections choose it. Empty for a mark that is typed."""
    binary, is_endnote = file.binary, kind is ENDNOTE
    settings, shared = binary.structure(Structure.SETTINGS), USUAL_ENDNOTES if is_endnote else USUAL_FOOTNOTES
    style_at, start_at = _ENDNOTE_SETTINGS if is_endnote else _FOOTNOTE_SETTINGS
    if not binary.old and len(settings) > style_at:
        start, restart = divmod(number(settings, start_at), 4)
        shared = NoteFormat(NUMBER_FORMATS.get(number(settings, style_at), "decimal"), start or 1, restart)
    starts, sections = binary.plc(Structure.SECTIONS, 12)

    @cache
    def format_of(section: int) -> NoteFormat:
        if binary.old or not 0 <= section < len(sections):
            return shared
        at = number(sections[section], 2, 4)
        found = dict(sprms.split(binary.main[at + 2 : at + 2 + number(binary.main, at)], old=False))
        style, start, restart = (found.get(code) for code in (_ENDNOTE_CODES if is_endnote else _FOOTNOTE_CODES))
        return NoteFormat(
            NUMBER_FORMATS.get(number(style, 0), "decimal") if style else shared.style,
            number(start, 0) if start else shared.start,
            restart[0] if restart else shared.restart,
        )

    counter = NoteCounter()
    for position, is_automatic in file.note_marks(kind):
        section = bisect_right(starts, position) - 1
        yield counter.next_mark(format_of(section), section) if any(is_automatic) else ""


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


def _read_margins(file: WordFile) -> Iterator[Block]:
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
