"""The marks of footnotes and endnotes, which the document's settings and its sections choose."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from unabridged.parsers.doc import Entry, sprms
from unabridged.parsers.doc.records import number
from unabridged.readers.doc.file import ENDNOTE, NoteKind, WordFile
from unabridged.readers.families.word.list_codes import NUMBER_FORMATS
from unabridged.readers.families.word.note_marks import USUAL_ENDNOTES, USUAL_FOOTNOTES, NoteCounter, NoteFormat

# [MS-DOC] 2.7.2 and 2.7.4: where the settings have the format, and the first number with the rule for restarting.
_FOOTNOTE_SETTINGS, _ENDNOTE_SETTINGS = (492, 2), (494, 52)
# 2.6.4: a section's modifiers for the format, the first number and that rule.
_FOOTNOTE_CODES, _ENDNOTE_CODES = (0x5040, 0x503F, 0x303C), (0x5042, 0x5041, 0x303E)


def marks_of(file: WordFile, kind: NoteKind) -> Iterator[str]:
    """One for each note. That of a note whose mark is typed is empty."""
    binary, is_endnote = file.binary, kind is ENDNOTE
    settings, shared = binary.structure(Entry.SETTINGS), USUAL_ENDNOTES if is_endnote else USUAL_FOOTNOTES
    style_at, start_at = _ENDNOTE_SETTINGS if is_endnote else _FOOTNOTE_SETTINGS
    if not binary.old and len(settings) > style_at:
        start, restart = divmod(number(settings, start_at), 4)
        shared = NoteFormat(NUMBER_FORMATS.get(number(settings, style_at), "decimal"), start or 1, restart)
    starts, sections = binary.plc(Entry.SECTIONS, 12)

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
