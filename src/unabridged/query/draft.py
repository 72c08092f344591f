"""A table's cells before they are typed, and what sheets and other formats share in getting them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from unabridged.model import Doubt, Mark, Omission, Span
from unabridged.model.headers import PATH_SEPARATOR
from unabridged.query.literals import is_blank, parse_date, parse_number
from unabridged.query.table import Value
from unabridged.tables.amounts import is_note_mark, is_period, is_units, is_year
from unabridged.tables.sheet_headers import SAMPLE_ROWS, count_header_rows, is_value

UNSEEN = (Mark.STRIKE, Mark.HIDDEN)
LEFT_OUT = "struck or hidden text is left out"
#: A longer text alone in its row is a sentence, and no label.
_LONGEST_LABEL_CHARS = 60
_starts_note = re.compile(
    r"(?i)[*†‡¹²³^]|[(\[]\w{1,2}[)\]] |\d\)|(?:sources?|notes?|quellen?|fuente|fonte|hinweis|remarques?|nb)\b"
    r"|注|资料来源"
).match


@dataclass(slots=True)
class Draft:
    """A table's header and body. A cell is its text, or the value that a sheet or a chart stores."""

    address: str
    #: Each column's header path, or "".
    headings: list[str]
    #: A list for each column.
    cells: list[list[Value]]
    addresses: list[str]
    caption: str = ""
    #: The name that the file gives it.
    name: str = ""
    #: The rows that a formula or the file's own definition makes totals, by index.
    totals: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)


def visible_text(text: str, spans: Sequence[Span]) -> str:
    """The text without what is struck or hidden. A superscript is set off, so that 12 with a note 3 is not 123."""
    if not (spans := [span for span in spans if span.mark in UNSEEN or span.mark is Mark.SUPERSCRIPT]):
        return text.strip()
    letters = list(text)
    for start, end, mark, *_ in sorted(spans, key=lambda span: span.mark in UNSEEN):
        if mark in UNSEEN:
            letters[start:end] = [""] * len(letters[start:end])
        elif is_note_mark(raised := text[start:end].strip()):
            letters[start] = " " * bool(text[start - 1 : start].strip()) + letters[start]
        elif re.match(r"(?!st|nd|rd|th|er)[-−]?\w", raised):
            letters[start] = "^" + letters[start].strip()
    return "".join(letters).strip()


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def path(levels: Iterable[str]) -> str:
    return PATH_SEPARATOR.join(dict.fromkeys(filter(None, map(one_line, levels))))


def units_in(text: str) -> str:
    """The words that give the scale of amounts, if the text has any: a short text itself, or a part in brackets."""
    brackets = re.findall(r"\([^()]*\)", text) if len(text) > _LONGEST_LABEL_CHARS else []
    return next(filter(is_units, [*brackets, text]), "")


def is_figure(text: str) -> bool:
    """Whether it is a number or a date."""
    return bool(parse_number(text) or parse_date(text))


def is_note(text: str) -> bool:
    """Whether a text that stands alone in a table's last row is a note on the table."""
    return len(text) > _LONGEST_LABEL_CHARS or _starts_note(text) is not None


def guess_header_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many of the first rows are a header, where the file doesn't say. A row that looks like data is none."""
    rows = rows[:SAMPLE_ROWS]
    if len(rows) < 2 or (all(row[0].endswith(":") for row in rows if row[0]) and any(row[0] for row in rows)):
        return 0
    columns = [(top, [t for t in below if t and not is_blank(t)]) for top, *below in zip(*rows, strict=True)]
    figures = [(top, below) for top, below in columns if 2 * sum(map(is_figure, below)) > len(below)]
    if not figures:
        return min(count_header_rows(rows), 1) or int(all(rows[0]) and not any(map(is_figure, rows[0])))
    heads = [_heads(top, below) for top, below in figures if top and not is_blank(top)]
    if 2 * sum(heads) <= len(heads) and (heads or rows[0][0]):
        return 0
    height = count_header_rows(rows) or int(bool(heads))
    return next((at for at in range(1, height) if _is_record(rows[at - 1], rows[at], rows[at + 1 :])), height)


def _is_record(above: Sequence[str], row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row has a label under a header that lacks nothing, or a figure of one kind with those under it."""
    if row[0] and all(above) and len(set(above)) == len(above) and not any(map(is_period, row)):
        return True
    columns = zip(row, *below, strict=True)
    return any(is_figure(top) and not _heads(top, list(filter(is_figure, rest))) for top, *rest in columns)


def _heads(top: str, figures: Sequence[str]) -> bool:
    """Whether a cell over some figures is of another kind than they are: a name, or a year or date over amounts."""
    if parse_date(top):
        return not any(map(parse_date, figures))
    if is_year(top):
        return not figures or 2 * sum(
            len(text) == len(top) and text[:2] in ("18", "19", "20", "21") for text in figures
        ) < len(figures)
    return not is_figure(top) and not is_value(top)
