"""Finds tables that only set out lines of text: bullets, notes and numbered headings with their marker in a cell."""

from collections.abc import Sequence

from unabridged.model import Block, Heading, ListItem, Paragraph, Text
from unabridged.tables import amounts
from unabridged.tables.rows import Entry, Row, joined
from unabridged.titles import numbering

_BULLETS = frozenset("•◦▪▫■●○◆◇❖➢➤►▶‣⁃·∙-–—")
_CHECK_BOXES = frozenset("☐☑☒")
#: More rows of numbered titles than this are a table, such as one of contents.
_MOST_HEADINGS = 3
#: In characters. Text that is longer than a label is prose.
_LONGEST_MARKER, _LONGEST_LABEL = 20, 60


def as_lines(rows: Sequence[Row]) -> list[Block] | None:
    """The table's content as ordinary blocks, or None if it is more than markers with their text."""
    if any(len(row.entries) > 2 or row.is_marked for row in rows):
        return None
    pairs = [row for row in rows if len(row.entries) == 2]
    if not pairs or not all(map(_is_marker_and_text, pairs)):
        return None
    texts = [row.entries[1] for row in pairs if not row.entries[1].is_bold]
    is_prose = 2 * sum(len(entry.text) > _LONGEST_LABEL for entry in texts) > len(texts)
    if not all(_is_item(row, len(rows), is_prose=is_prose) for row in pairs):
        return None
    return [block for row in rows for block in _blocks(*row.entries)]


def _is_marker_and_text(row: Row) -> bool:
    marker, content = row.entries
    is_text = isinstance(content.blocks[0], Paragraph | Heading) and any(map(str.isalpha, content.text))
    return bool(marker.line) and len(marker.text) <= _LONGEST_MARKER and is_text and not content.is_figure


def _is_item(row: Row, count: int, *, is_prose: bool) -> bool:
    marker, content = row.entries
    text = marker.text
    if text in _BULLETS or text in _CHECK_BOXES or amounts.is_note_mark(text) or marker.is_raised:
        return True
    if not (number := numbering(text + " ")) or text[number.end :].strip():
        return False
    is_clause = is_prose and (len(number.ordinal) > 1 or content.is_bold)
    if is_clause or (not number.word and text[-1] in ".)"):
        return True
    return count <= _MOST_HEADINGS and (text[-1] in ".:" or row.is_bold or isinstance(content.blocks[0], Heading))


def _blocks(marker: Entry, content: Entry | None = None) -> Sequence[Block]:
    if content is None:
        return marker.blocks
    first, *rest = content.blocks
    assert marker.line
    assert isinstance(first, Text)
    if marker.text in _BULLETS:
        return [ListItem(first.text, first.spans, role=first.role, locator=first.locator), *rest]
    line = joined(marker.line, " ", first)
    if isinstance(first, Heading):
        first.text, first.spans, line = line.text, line.spans, first
    return [line, *rest]
