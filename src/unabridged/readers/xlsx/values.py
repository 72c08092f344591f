"""What a cell's stored text means, by its type (18.18.11), its style (18.8.10) and the shared strings (18.4)."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import repeat

from unabridged.errors import DamagedError
from unabridged.model.spans import STRIKE, SUBSCRIPT, SUPERSCRIPT, Style
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element, local_name
from unabridged.readers.families.drawing.colors import BLACK, WHITE, from_hex
from unabridged.readers.families.sheets.cell_styles import (
    CellStyle,
    Colour,
    Colours,
    TextStyle,
    number_formatter,
    text_style,
    tinted,
)
from unabridged.readers.families.sheets.markup import TRUTH, boolean, decoded, index, listed, without_entities
from unabridged.readers.families.sheets.number_formats import BUILT_IN, Formatter, general, parse_number
from unabridged.readers.families.sheets.rich_text import Font, RichText, rich_text, stored_text
from unabridged.readers.xlsx.splitter import XmlSplitter

_SIMPLE_ITEM = re.compile(r'<si><t(?: xml:space="preserve")?>([^<]*+)</t></si>')

_STYLES: dict[tuple[str, str | None], Style] = {
    ("vertAlign", "superscript"): SUPERSCRIPT,
    ("vertAlign", "subscript"): SUBSCRIPT,
    **dict.fromkeys([("strike", None), ("strike", "1"), ("strike", "true")], STRIKE),
}

NUMBER = "n"
INLINE = "inlineStr"
#: The type of a formula's cached text, which alone may be cached as empty.
CACHED_TEXT = "str"
#: How libraries write the result of a formula that they did not calculate.
ZEROS = frozenset({"0", "0.0"})
#: Excel allows about as many styles.
_MOST_FORMATTERS = 65_536


def text_of(item: Element, font: Callable[[Element], Font]) -> str:
    """The text of a string item, without its phonetic hints."""
    if len(item) == 1 and local_name(item[0]) == "t":
        return decoded(item[0].text or "")
    return rich_text(_piece(child, font) for child in item.iterchildren("{*}t", "{*}r"))


def _piece(element: Element, font: Callable[[Element], Font]) -> tuple[str, Font | None]:
    own = next(element.iterchildren("{*}rPr"), None)
    return decoded("".join([t.text or "" for t in element.iter("{*}t")])), None if own is None else font(own)


class SharedStrings:
    """The shared string table, read only as far as the highest entry asked for. White space counts as empty."""

    def __init__(self, package: Package, part: str, font: Callable[[Element], Font]) -> None:
        self._font = font
        self.has_rich_text = False  # as far as it has been read
        self._texts: list[str] = []
        self._damaged: dict[int, str] = {}
        self._unread = _pieces(package, part)
        self._fault = "the workbook has no shared string of that number"

    def text(self, reference: str) -> str:
        at = index(reference)
        if at is None or not self._reaches(at):
            raise DamagedError(self._fault)
        if at in self._damaged:
            raise DamagedError(self._damaged[at])
        return self._texts[at]

    def column(self, references: Sequence[str]) -> Sequence[str] | None:
        """`text` of many at once, or None unless each is plainly the number of an intact entry."""
        if not "".join(references).encode().isdigit():
            return None
        try:
            numbers = list(map(int, references))
        except ValueError:  # one is empty, or has thousands of digits
            return None
        if not self._reaches(max(numbers)) or self._damaged:
            return None
        return list(map(self._texts.__getitem__, numbers))

    def _reaches(self, at: int) -> bool:
        try:
            while at >= len(self._texts):
                self._read(*next(self._unread))
        except StopIteration:
            return False
        except DamagedError as error:
            self._fault = str(error)
            return False
        return True

    def _read(self, splitter: XmlSplitter, piece: bytes) -> None:
        texts = _simple_texts(splitter.text(piece)) or self._parsed_texts(splitter.elements(piece))
        self._texts += ["" if text.isspace() else text for text in texts]

    def _parsed_texts(self, items: Iterable[Element | DamagedError]) -> list[str]:
        texts: list[str] = []
        for item in items:
            if isinstance(item, DamagedError):
                self._damaged[len(self._texts) + len(texts)] = str(item)
                texts.append("")
            elif local_name(item) == "si":
                texts.append(text_of(item, self._font))
        self.has_rich_text |= RichText in map(type, texts)
        return texts


def _pieces(package: Package, part: str) -> Iterator[tuple[XmlSplitter, bytes]]:
    splitter = XmlSplitter(package, part, "sst", "si")
    yield from zip(repeat(splitter), splitter)


def _simple_texts(markup: str) -> list[str]:
    """The items' texts if each is one plain text, and else nothing."""
    found = _SIMPLE_ITEM.split(markup)
    if "".join(found[::2]).strip():
        return []
    if "&" in markup or "_x" in markup:
        return [decoded(without_entities(text)) for text in found[1::2]]
    return found[1::2]


def _stated(colour: Element) -> Colour:
    """A colour that is given in RGB. A sheet ignores the opacity that precedes it."""
    return from_hex(colour.get("rgb", "")[-6:])


class Styles:
    """A workbook's style sheet. Most styles are never used, so each is resolved on first use."""

    def __init__(self, root: Element | None, package: Package | None = None) -> None:
        self._styles, self._parents, formats, self._fonts, self._fills, self._conditional, colours = (
            [] if root is None else listed(root, name)
            for name in ("cellXfs", "cellStyleXfs", "numFmts", "fonts", "fills", "dxfs", "colors")
        )
        self._own = {index(f.get("numFmtId")): f.get("formatCode", "") for e in formats for f in e.iter("{*}numFmt")}
        palette = [_stated(one) for holder in colours for one in holder.iterchildren("{*}rgbColor")]
        self._colours = Colours(palette, package)
        self._cell_styles: dict[int, CellStyle] = {}

    def __len__(self) -> int:
        return len(self._styles)

    def cell_style(self, at: int) -> CellStyle:
        if at not in self._cell_styles:
            # A style in an AlternateContent takes one place, whichever of its versions is read.
            style = next(self._styles[at].iter("{*}xf"), self._styles[at])
            number, font, fill = (self._setting(style, name) for name in ("numFmtId", "fontId", "fillId"))
            self._cell_styles[at] = CellStyle(
                decoded(self._own.get(number, BUILT_IN.get(number, ""))),
                self.font(self._fonts[font]) if font < len(self._fonts) else Font(),
                self._fill(self._fills[fill]) if fill < len(self._fills) else WHITE,
            )
        return self._cell_styles[at]

    @cached_property
    def striking(self) -> set[int]:
        """The numbers of the conditional formats (18.8.14) that strike."""
        found = (at for at, one in enumerate(self._conditional) if next(one.iter("{*}strike"), None) is not None)
        return {at for at in found if STRIKE in self.font(self._conditional[at]).styles}

    def is_check_box(self, at: int) -> bool:
        """Whether a style shows TRUE or FALSE as a check box, which is all that Excel uses `xfComplement` for."""
        return next(self._styles[at].iter("{*}xfComplement"), None) is not None

    def font(self, font: Element) -> Font:
        styles, colour = [], None
        for found in font.iter("{*}vertAlign", "{*}strike", "{*}color"):
            if (name := local_name(found)) == "color":
                colour = self._colour(found)
            elif (setting := (name, found.get("val"))) in _STYLES:
                styles.append(_STYLES[setting])
        return Font(tuple(dict.fromkeys(styles)), colour)

    def _setting(self, style: Element, name: str) -> int:
        parent = index(style.get("xfId")) or 0
        return index(style.get(name, self._parents[parent].get(name) if parent < len(self._parents) else None)) or 0

    def _fill(self, fill: Element) -> Colour:
        if (pattern := next(fill.iter("{*}patternFill"), None)) is None:
            return None if len(fill) else WHITE
        type, colour = pattern.get("patternType", "none"), pattern.find("{*}fgColor")
        if type != "solid":
            return WHITE if type == "none" else None
        return BLACK if colour is None else self._colour(colour)  # openpyxl leaves black out, as the default

    def _colour(self, element: Element) -> Colour:
        if (at := index(element.get("theme"))) is not None:
            colour = self._colours.themed(at)
        elif (at := index(element.get("indexed"))) is not None:
            colour = self._colours.indexed(at)
        else:
            colour = _stated(element)
        return tinted(colour, parse_number(element.get("tint", "0")) or 0)


def _iso_date(stored: str) -> str:
    """Tidies a Strict workbook's ISO 8601 date, which has a midnight on each day and float noise in the seconds."""
    stored = stored.strip()
    dated = stored[2:3] != ":"
    try:
        moment = datetime.datetime.fromisoformat(stored if dated else f"2000-01-01T{stored}")
        moment += datetime.timedelta(microseconds=500)
    except (ValueError, OverflowError):
        return stored
    day, _, time = moment.isoformat(timespec="milliseconds").replace(".000", "").replace("+00:00", "").partition("T")
    if not dated:
        return time
    return day if time == "00:00:00" else f"{day}T{time}"


def _check_box(stored: str) -> str:
    truth = TRUTH.get(stored.strip().lower())
    return stored if truth is None else "☐☒"[truth]


def _text(read: Formatter, cell_style: TextStyle, stored: str) -> str:
    return cell_style.show(read(stored))


class _SharedText:
    """The formatter of shared strings in one cell_style, which can show many at once."""

    def __init__(self, strings: SharedStrings, cell_style: TextStyle) -> None:
        self._strings = strings
        self._cell_style = cell_style

    def __call__(self, reference: str) -> str:
        return self._cell_style.show(self._strings.text(reference))

    def column(self, references: Sequence[str]) -> Sequence[str] | None:
        texts = self._strings.column(references)
        is_plain = self._cell_style.is_plain and not self._strings.has_rich_text
        return texts if is_plain or texts is None else list(map(self._cell_style.show, texts))


_READERS: dict[str, Formatter] = {"b": boolean, "d": _iso_date}


class CellValues:
    """Gives the formatter for each type and style of cell, from the workbook's strings and styles."""

    def __init__(self, package: Package, date1904: bool) -> None:
        self._package = package
        self._date1904 = date1904
        self._rounds = package.source.options.numbers == "shown"
        self._formatters: dict[tuple[str, str], Formatter | None] = {}
        self._shared: dict[TextStyle, Formatter] = {}
        self.styles = Styles(None)
        self.styles_fault: DamagedError | None = None
        try:
            self.styles = Styles(package.xml(part) if (part := self._linked("styles")) else None, package)
        except DamagedError as error:
            self.styles_fault = error
        strings = self._linked("sharedStrings") or "xl/sharedStrings.xml"
        self._strings = SharedStrings(package, strings, self.styles.font)

    def formatter(self, type: str, style: str) -> Formatter | None:
        """The formatter for a type and style, or None for a number whose style the workbook lacks.

        A formatter raises DamagedError for a lost string.
        """
        if (type, style) not in self._formatters:
            if len(self._formatters) >= _MOST_FORMATTERS:
                self._formatters.clear()
            self._formatters[type, style] = self._numeric(style) if type == NUMBER else self._textual(type, style)
        return self._formatters[type, style]

    def text_style(self, style: str) -> TextStyle:
        return text_style(self._cell_style(style) or CellStyle())

    def is_struck(self, style: str | None) -> bool:
        return bool(style and (cell_style := self._cell_style(style)) and STRIKE in cell_style.font.styles)

    def _cell_style(self, style: str) -> CellStyle | None:
        at = index(style or "0")
        return self.styles.cell_style(at) if at is not None and at < len(self.styles) else None

    def _numeric(self, style: str) -> Formatter | None:
        if (cell_style := self._cell_style(style)) is None:
            return general if self.styles_fault or index(style or "0") == 0 else None
        return number_formatter(cell_style, self._date1904, self._rounds)

    def _textual(self, type: str, style: str) -> Formatter:
        cell_style = self.text_style(style)
        if type == "s":
            return self._shared.setdefault(cell_style, _SharedText(self._strings, cell_style))
        if type == "b" and self._cell_style(style) and self.styles.is_check_box(index(style) or 0):
            return _check_box
        if type in ("d", "e"):  # a format's text section is for neither
            cell_style = text_style((self._cell_style(style) or CellStyle())._replace(code=""))
        read = _READERS.get(type, decoded)
        return read if cell_style.is_plain else partial(_text, read, cell_style)

    def _linked(self, type: str) -> str:
        """The part of this type. Excel also finds one that stands under its usual name without a link."""
        usual = f"xl/{type}.xml"
        return next(iter(self._package.related(self._package.main, type)), usual * (usual in self._package.archive))


def stored_value(type: str, stored: str, shown: str) -> str | float | bool:
    if type == NUMBER and (number := parse_number(stored)) is not None:
        return int(stored) if stored.removeprefix("-").isdecimal() and stored[0] != "0" else number
    if type == "b":
        return TRUTH.get(stored.strip().lower(), stored)
    return stored if type == "d" else stored_text(shown)
