"""The marks that footnotes and endnotes are printed with (ECMA-376 Part 1, 17.11)."""

from typing import NamedTuple

CONTINUOUS, EACH_SECTION, EACH_PAGE = range(3)


class NoteFormat(NamedTuple):
    """How footnotes or endnotes are numbered."""

    style: str = "decimal"
    start: int = 1
    restart: int = CONTINUOUS


USUAL_FOOTNOTES, USUAL_ENDNOTES = NoteFormat(), NoteFormat("lowerRoman")


class NoteCounter:
    """Counts the notes of one kind that are numbered automatically."""

    def __init__(self) -> None:
        self._section = self._count = 0

    def next_mark(self, format: NoteFormat, section: int) -> str:
        """Counts a note and returns its mark, which is empty when it depends on where the pages break."""
        if format.restart == EACH_SECTION and section != self._section:
            self._count = 0
        self._section = section
        self._count += 1
        return "" if format.restart == EACH_PAGE else _formatted(format.start + self._count - 1, format.style)


def note_label(number: int, mark: str, is_endnote: bool) -> str:
    """The label of the note whose reference has this number. It names a mark that the number does not imply."""
    if mark in ("", str(number)) or (is_endnote and mark == _formatted(number, USUAL_ENDNOTES.style)):
        return "Endnote" if is_endnote else ""
    return f"{'Endnote' if is_endnote else 'Footnote'} {mark}"


def _formatted(number: int, style: str) -> str:
    if style == "decimal":
        return str(number)
    from unabridged.readers.families.word.numbering import format_number

    return format_number(number, style)
