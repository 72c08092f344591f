"""Reads footnotes, endnotes and comments ([MS-DOC] 2.3.2, 2.3.4 and 2.3.5), and works out notes' marks."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from unabridged.model import Block, Note, Role
from unabridged.parsers.doc import Structure, WordBinary, sprms
from unabridged.parsers.doc.records import counted_texts, number, signed
from unabridged.readers.doc.blocks import read_blocks
from unabridged.readers.doc.story import COMMENT, ENDNOTE, NoteKind, Story, WordFile
from unabridged.readers.families.word.lists import NUMBER_FORMATS
from unabridged.readers.families.word.stories import (
    USUAL_ENDNOTES,
    USUAL_FOOTNOTES,
    NoteCounter,
    NoteFormat,
    note_label,
)

_THREAD_BYTES = 18

# [MS-DOC] 2.7.2 and 2.7.4: where the settings have the format, and the first number with the rule for restarting.
_FOOTNOTE_SETTINGS, _ENDNOTE_SETTINGS = (492, 2), (494, 52)
# 2.6.4: a section's modifiers for the format, the first number and that rule.
_FOOTNOTE_CODES, _ENDNOTE_CODES = (0x5040, 0x503F, 0x303C), (0x5042, 0x5041, 0x303E)


def read_notes(file: WordFile, kinds: Sequence[NoteKind]) -> Iterator[Block]:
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
