"""Reads a cell's attributes, rich text and formula, and shows its data by its type and style."""

import datetime
import re
from collections.abc import Iterator
from functools import lru_cache

from unabridged.addresses import column_letters
from unabridged.errors import DamagedError
from unabridged.model import spans
from unabridged.model.spans import STRIKE, SUBSCRIPT, SUPERSCRIPT
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.families.drawing.colors import WHITE, from_hex
from unabridged.readers.families.sheets.cell_styles import CellStyle, TextStyle, number_formatter, text_style
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW, TRUTH, boolean
from unabridged.readers.families.sheets.number_formats import Formatter, formatter, parse_number
from unabridged.readers.families.sheets.rich_text import Font, rich_text

_DATE, _TIME = "y-m-d", "h:mm:ss"
# Formats that go by a name. "Currency" is that of whichever machine opens the file, so it has no symbol here.
_NAMED = {
    **{name: '"{0}";"{0}";"{1}"'.format(*name.split("/")) for name in ("Yes/No", "True/False", "On/Off")},
    "General Number": "",
    "Currency": "#,##0.00;(#,##0.00)",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Scientific": "0.00E+00",
    **dict.fromkeys(["Long Date", "Medium Date", "Short Date"], _DATE),
    **dict.fromkeys(["Medium Time", "Short Time"], "h:mm"),
    "General Date": f"{_DATE} h:mm",
    "Long Time": _TIME,
    "Percent": "0.00%",
    "Euro Currency": "[$€]#,##0.00",
}
_SCRIPTS = {"Superscript": SUPERSCRIPT, "Subscript": SUBSCRIPT}
_DEFAULT = "Default"
_DEEPEST_PARENT = 32
_IS_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:T|$)|-?\d+:\d\d")
_EPOCH_1900, _EPOCH_1904 = datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)
#: Excel counts a 29 February 1900, so the days before it have a number that is less by one.
_FIRST_OF_MARCH = 61

TRUE = ("1", "true")
_MARKS = {"Sup": spans.SUPERSCRIPT, "Sub": spans.SUBSCRIPT, "S": spans.STRIKE}

_PLACE = r"(?:\[[-+]?[0-9]{1,7}\]|[0-9]{1,7})?"
_ROW, _COLUMN = f"R{_PLACE}", f"C{_PLACE}"
_TOKEN = re.compile(
    rf"""
    "[^"]*" | '[^']*' | \[[^\]\[]*\]                  # a string, a sheet's name, a workbook's name
  | (?: (?P<row>{_ROW})(?P<column>{_COLUMN})
      | (?P<lines>{_ROW}(?::{_ROW})? | {_COLUMN}(?::{_COLUMN})?) ) (?![\w.(\[!])
  | [\w.\\]+                                          # a name, a function or a number
    """,
    re.VERBOSE,
)


class CellValues:
    """Shows cells by the workbook's styles. A style takes from its parent the format, font or fill that it lacks."""

    def __init__(self, head: Element | DamagedError, rounds: bool) -> None:
        self.fault = head if isinstance(head, DamagedError) else None
        self._rounds = rounds
        self._date1904 = False
        self._styles: dict[str, Element] = {}
        self._cell_styles: dict[str, tuple[CellStyle, Formatter, TextStyle]] = {}
        if not isinstance(head, DamagedError):
            self._date1904 = head.find("{*}ExcelWorkbook/{*}Date1904") is not None
            self._styles = {attributes(style).get("ID", ""): style for style in head.iterfind("{*}Styles/{*}Style")}

    def shown(self, type: str, stored: str, style: str) -> str:
        if style not in self._cell_styles:
            cell_style = self._cell_style(style)
            self._cell_styles[style] = (
                cell_style,
                number_formatter(cell_style, self._date1904, self._rounds),
                text_style(cell_style),
            )
        cell_style, number, text = self._cell_styles[style]
        if type == "Number":
            return number(stored.strip())
        if type in ("DateTime", "Error"):  # a format's text section is for neither
            shown = self._moment(stored.strip(), cell_style.code) if type == "DateTime" else stored
            return text_style(cell_style._replace(code="")).show(shown)
        return text.show(boolean(stored) if type == "Boolean" else stored)

    def _cell_style(self, style: str) -> CellStyle:
        code, font, fill = (self._setting(style, name) for name in ("NumberFormat", "Font", "Interior"))
        script = _SCRIPTS.get(font.get("VerticalAlign", ""))
        styles = (STRIKE,) * (font.get("StrikeThrough") in TRUE) + ((script,) if script else ())
        pattern = fill.get("Pattern", "Solid" if "Color" in fill else "None")
        return CellStyle(
            _NAMED.get(code.get("Format", ""), code.get("Format", "")),
            Font(styles, from_hex(font.get("Color"))),
            WHITE if pattern == "None" else from_hex(fill.get("Color")) if pattern == "Solid" else None,
        )

    def _setting(self, id: str, name: str) -> dict[str, str]:
        for _ in range(_DEEPEST_PARENT):
            style = self._styles.get(id)
            if style is not None and (found := style.find("{*}" + name)) is not None:
                return attributes(found)
            id = _DEFAULT if style is None else attributes(style).get("Parent", _DEFAULT)
        return {}

    def _moment(self, stored: str, code: str) -> str:
        """Shows a DateTime. Excel writes a time or a duration as a date too, counted from the day before the first."""
        try:
            moment = datetime.datetime.fromisoformat(stored)
        except ValueError:
            return stored.removesuffix(".000").removesuffix("T00:00:00")
        days = (moment.replace(tzinfo=None) - (_EPOCH_1904 if self._date1904 else _EPOCH_1900)) / datetime.timedelta(1)
        if not self._date1904 and 1 <= days < _FIRST_OF_MARCH:
            days -= 1
        if days < 0 or moment.tzinfo:
            return moment.isoformat().removesuffix("T00:00:00")
        shown = formatter(code, self._date1904)(repr(days))
        return shown if _IS_MOMENT.match(shown) else formatter(_TIME if days < 1 else _DATE, self._date1904)(repr(days))


def stored_value(type: str, stored: str) -> str | float | bool:
    if type == "Number" and (number := parse_number(stored)) is not None:
        return int(number) if stored.strip().removeprefix("-").isdecimal() and abs(number) < 1 << 53 else number
    return TRUTH.get(stored.strip().lower(), stored) if type == "Boolean" else str(stored)


@lru_cache(maxsize=256)
def local(name: str) -> str:
    return name.rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    """An element's attributes by local name. Generators differ in which names they put in a namespace."""
    return {local(name): value for name, value in element.items()}


def text_of(data: Element) -> str:
    """The text of a Data element, whose rich text is a subset of HTML."""
    if not len(data):
        return _lines(data.text)
    return rich_text(_pieces(data, None))


def _pieces(element: Element, font: Font | None) -> Iterator[tuple[str, Font | None]]:
    """An element's texts with their fonts. Text in a tag has only the font that the tags state, not the cell's."""
    yield _lines(element.text), font
    for child in element:
        styles, colour = font or Font()
        if (mark := _MARKS.get(local(tag_of(child)))) and mark not in styles:
            styles = (*styles, mark)
        own = attributes(child).get("Color")
        yield from _pieces(child, Font(styles, from_hex(own) if own else colour))
        yield _lines(child.tail), font


def _lines(text: str | None) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if text else ""


def in_a1(formula: str, row: int, column: int) -> str:
    """A cell's R1C1 formula in A1 notation. One in another notation, such as LibreOffice's "of:=", is left alone."""

    def coordinate(stored: str) -> str:
        own, last = (row, LAST_ROW) if stored[0] == "R" else (column, LAST_COLUMN)
        is_fixed = stored[1:].isdecimal()
        # Excel wraps a reference round the sheet's edge.
        number = ((int(stored[1:]) if is_fixed else own + int(stored[2:-1] or 0)) - 1) % last + 1
        return "$" * is_fixed + (str(number) if stored[0] == "R" else column_letters(number))

    def reference(token: re.Match[str]) -> str:
        if token["row"]:
            return coordinate(token["column"]) + coordinate(token["row"])
        if token["lines"]:
            first, _, last = token["lines"].partition(":")
            return f"{coordinate(first)}:{coordinate(last or first)}"
        return token[0]

    return _TOKEN.sub(reference, formula) if formula.startswith("=") else formula
