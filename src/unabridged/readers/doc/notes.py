"""Footnotes, endnotes and comments ([MS-DOC] 2.3.2, 2.3.4 and 2.3.5)."""

from collections.abc import Iterator, Sequence

from unabridged.model import Block, Note, Role
from unabridged.parsers.doc import Entry, WordBinary
from unabridged.parsers.doc.records import counted_texts, number, signed
from unabridged.readers.doc.blocks import read_blocks
from unabridged.readers.doc.file import COMMENT, ENDNOTE, NoteKind, WordFile
from unabridged.readers.doc.story import Story

_THREAD_BYTES = 18


def read_notes(file: WordFile, kinds: Sequence[NoteKind]) -> Iterator[Block]:
    for kind in kinds:
        yield from _read_kind(file, kind)
        yield from file.missing(kind.story)


def _read_kind(file: WordFile, kind: NoteKind) -> Iterator[Block]:
    binary = file.binary
    story = Story(file, Role.COMMENT if kind is COMMENT else Role.NOTE)
    records = [record for _, record in file.note_marks(kind)]
    headings = _comment_headings(binary, records) if kind is COMMENT else _note_headings(file, kind)
    for index, place in enumerate(binary.divide(kind.story, binary.plc(kind.texts, 0).positions)):
        blocks, locator = list(read_blocks(story, place)), f"cp{place.start}"
        if index < len(headings):
            label, author = headings[index]
            ref = f"{kind.prefix}{index + 1}"
            yield Note(blocks, ref=ref, label=label, author=author, role=story.role, locator=locator)
        elif blocks:  # nothing refers to it
            yield Note(blocks, label=kind.label or "Footnote", role=story.role, locator=locator)


def _note_headings(file: WordFile, kind: NoteKind) -> list[tuple[str, str]]:
    from unabridged.readers.doc.note_marks import marks_of
    from unabridged.readers.families.word.note_marks import note_label

    return [(note_label(at, mark, kind is ENDNOTE), "") for at, mark in enumerate(marks_of(file, kind), 1)]


def _comment_headings(binary: WordBinary, records: Sequence[bytes]) -> list[tuple[str, str]]:
    """Each comment's label and author. A record has the author's initials and then number (2.9.7)."""
    codec = binary.codec if binary.old else ""
    authors = dict(enumerate(counted_texts(binary.structure(Entry.COMMENT_AUTHORS), 0, codec)))
    threads = binary.structure(Entry.COMMENT_THREADS)
    headings = []
    for index, record in enumerate(records):
        parent = index + signed(threads, index * _THREAD_BYTES + 10, 4)  # 2.9.6
        label = f"Reply to {COMMENT.prefix}{parent + 1}" if 0 <= parent < index else COMMENT.label
        headings.append((label, authors.get(number(record, 10 if binary.old else 20), "")))
    return headings
