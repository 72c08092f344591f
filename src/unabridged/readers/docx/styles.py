"""Resolves paragraph, character and table styles, with all that they inherit (ECMA-376 Part 1, 17.7)."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from unabridged.model import Appearance, spans
from unabridged.parsers.symbol_fonts import is_symbol_font
from unabridged.parsers.xml import Element
from unabridged.readers.docx.index import Finder
from unabridged.readers.docx.markup import VAL, W, by_tag, child, color_of, integer, is_on, shading_of, value, value_of
from unabridged.readers.families.drawing.colors import BLACK, CLEAR, WHITE, blends, topmost
from unabridged.readers.families.word.styles import (
    Purpose,
    heading_level,
    is_prose_font,
    list_depth,
    outline_level,
    plain_name,
    purpose_of,
)

#: The key of the style that a paragraph has when it names none.
DEFAULT = ""
#: The key of what holds beneath all styles (17.7.5).
_DEFAULTS = (W + "docDefaults",)
_LONGEST_CHAIN = 32

_RUN_STYLE, _FONTS, _ALIGNMENT = W + "rStyle", W + "rFonts", W + "vertAlign"
_THEME_FONT, _FONT = W + "asciiTheme", W + "ascii"
_NAME, _BASE, _PARAGRAPH, _RUN = W + "name", W + "basedOn", W + "pPr", W + "rPr"
_OUTLINE, _NUMBERING = W + "outlineLvl", W + "numPr"
_TOGGLES: dict[object, spans.Style] = {
    W + "b": spans.BOLD,
    W + "i": spans.ITALIC,
    W + "strike": spans.STRIKE,
    W + "dstrike": spans.STRIKE,
    W + "vanish": spans.HIDDEN,
}
_EMPHASIS = (W + "b", W + "i")
_ALIGNMENTS: Mapping[object, spans.Style] = {"superscript": spans.SUPERSCRIPT, "subscript": spans.SUBSCRIPT}
_DOUBLE_STRIKE, _POSITION = W + "dstrike", W + "position"
_COLOR, _SHADING, _HIGHLIGHT = W + "color", W + "shd", W + "highlight"
_HIGHLIGHTS = {"none": CLEAR, "white": WHITE, "black": BLACK}
_W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
#: Each of these may make text visible whatever its colour.
_EFFECTS = frozenset(
    {W + name for name in ("outline", "shadow", "emboss", "imprint")}
    | {_W14 + name for name in ("textOutline", "textFill", "glow", "shadow")}
)
_PAINTS = (_COLOR, _SHADING, _HIGHLIGHT)
_OF_RUNS = frozenset({*_TOGGLES, *_EFFECTS, *_PAINTS, _RUN_STYLE, _FONTS, _ALIGNMENT, _POSITION})
_SIZE, _UNDERLINE, _CAPITALS, _JUSTIFICATION = W + "sz", W + "u", (W + "caps", W + "smallCaps"), W + "jc"
_OF_APPEARANCE = frozenset({_RUN_STYLE, _SIZE, _FONTS, _COLOR, _UNDERLINE, *_CAPITALS})
_USUAL_SIZE = "20"  # 17.3.2.38
_HALF_POINTS = {"pt": 2, "pc": 24, "pi": 24, "in": 144, "cm": 144 / 2.54, "mm": 144 / 25.4}

#: By tag: whether a toggle is on, or the value of another setting.
_Setting = str | int | None
_RunSettings = Mapping[object, _Setting]
#: A run's marks, and its font if that is one of symbols.
TextStyle = tuple[tuple[spans.Style, ...], str]

_TABLE_TOGGLES = (W + "strike", W + "dstrike", W + "vanish")
#: 17.4.56: the attributes of w:tblLook, and the bits of its value that older files have instead.
_TABLE_LOOKS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
_USUAL_LOOK = "04A0"
_WHOLE = "wholeTable"


class Container(NamedTuple):
    """The formatting that a paragraph gets from the cells or the text box around it."""

    backdrop: int | None = CLEAR
    #: The styles of the tables around it, which may shade it.
    tables: tuple[str, ...] = ()
    #: The tags of the toggles that its table's style turns on.
    toggles: frozenset[object] = frozenset()


ON_THE_PAGE = Container()


class Style:
    """A paragraph or character style, with all that it inherits. The defaults are those of one that sets nothing."""

    purpose = Purpose.TEXT
    level = 0  # in the outline, counted from 1
    list_id = ""
    list_level: int | None = None
    #: The style from which the numbering comes.
    list_style = ""
    #: "List Bullet 2" looks nested, though it is the first level of a list of its own.
    list_depth = 0
    run: _RunSettings = MappingProxyType({})
    #: Whether a run without properties of its own may be anything but plain.
    affects_runs = False
    #: The settings that make its `Appearance`, by tag.
    appearance: Mapping[object, str] = MappingProxyType({})
    is_centred = False
    language = ""
    shading: int | None = CLEAR
    container = ON_THE_PAGE


_ROOT = Style()


def style_keys(element: Element) -> Iterator[Hashable]:
    if name := element.get(W + "styleId"):
        yield name
    if element.get(W + "default") in ("1", "true", "on") and element.get(W + "type", "paragraph") == "paragraph":
        yield DEFAULT
    if element.tag == _DEFAULTS[0]:
        yield _DEFAULTS


def level_of(setting: Element) -> int:
    return outline_level(integer(setting.get(VAL), -1))


def list_and_level(style: Style, numbering: Element) -> tuple[str, int | None]:
    """The list and level that a w:numPr gives. It inherits whichever it does not name."""
    level = integer(value(numbering, "ilvl"), -1)
    return value(numbering, "numId", style.list_id), level if level >= 0 else style.list_level


class Styles:
    """A document's style sheet. Styles are resolved on demand, and cached."""

    def __init__(self, find: Finder, is_page_white: Callable[[], bool]) -> None:
        self._find = find
        self._is_page_white = is_page_white
        self._contained: dict[tuple[Style, int | None, Container], Style] = {}
        self._tables: dict[str, TableStyle] = {}
        self._styles: dict[str, Style] = {}
        self._text_styles: dict[tuple[object, ...], TextStyle] = {}
        self._appearances: dict[tuple[object, ...], Appearance] = {}

    def get(self, key: str) -> Style:
        return self._styles.get(key) or self._resolve(key)

    def in_container(self, style: Style, shading: int | None, container: Container) -> Style:
        """The style of a paragraph that has its own shading, or stands in a cell or a text box."""
        found = self._contained.get((style, shading, container))
        if found is None:
            found = self._contained[style, shading, container] = copy(style)
            found.shading, found.container = shading, container
            found.affects_runs = style.affects_runs or bool(container.toggles)
        return found

    def table(self, key: str) -> "TableStyle":
        if key not in self._tables:
            found: dict[str, Element] = {}
            at = key
            while at and at not in found and len(found) < _LONGEST_CHAIN:
                if (element := self._find(at)) is None:
                    break
                found[at], at = element, value(element, "basedOn")
            self._tables[key] = TableStyle([*found.values()][::-1])
        return self._tables[key]

    def language(self, paragraph: Style, mark: Element | None, first_run: Element | None) -> str:
        """A paragraph's language: from the run properties of its mark or first run, or else from its style."""
        for run in (mark, first_run):
            if found := value(run, "lang") or (self.get(key) if (key := value(run, "rStyle")) else _ROOT).language:
                return found
        if paragraph.language:
            return paragraph.language
        return value(child(child(self._find(_DEFAULTS), "rPrDefault"), "rPr"), "lang")

    def text_style(self, paragraph: Style, properties: Element | None) -> TextStyle:
        direct = () if properties is None else _run_settings(properties)
        if not direct and not paragraph.affects_runs:
            return (), ""
        key = (paragraph, *direct)
        text_style = self._text_styles.get(key)
        if text_style is None:
            text_style = self._text_styles[key] = self._text_style(paragraph, dict(direct))
        return text_style

    def appearance(self, paragraph: Style, is_centred: bool, properties: Element | None) -> Appearance:
        """The appearance of a paragraph whose main run has these properties."""
        direct = _appearance_settings(properties)
        key = (paragraph, is_centred, *direct)
        if (found := self._appearances.get(key)) is None:
            own = dict(direct)
            character = self.get(own[_RUN_STYLE]) if own.get(_RUN_STYLE) else _ROOT
            get = {**self._default_appearance, **paragraph.appearance, **character.appearance, **own}.get
            found = self._appearances[key] = Appearance(
                _half_points(get(_SIZE, _USUAL_SIZE)) / 2,
                get(_FONTS, ""),
                "" if get(_COLOR) in ("auto", "000000") else get(_COLOR, ""),
                get(_UNDERLINE, "none") != "none",
                any(get(tag, "0") not in ("0", "false", "off") for tag in _CAPITALS),
                is_centred,
            )
        return found

    @cached_property
    def _default_appearance(self) -> Mapping[object, str]:
        return dict(_appearance_settings(child(child(self._find(_DEFAULTS), "rPrDefault"), "rPr")))

    def is_hidden_text(self, paragraph: Style, properties: Element | None) -> bool:
        """Whether a run is formatted as hidden (w:vanish), as opposed to having its background's colour."""
        direct = {} if properties is None else dict(_run_settings(properties))
        return spans.HIDDEN in self._text_style(paragraph, direct | dict.fromkeys(_PAINTS))[0]

    def _resolve(self, key: str) -> Style:
        chain: dict[str, Mapping[object, Element]] = {}
        at: str | None = key
        while at is not None and at not in chain and at not in self._styles:
            chain[at] = by_tag(self._find(at))
            at = value_of(chain[at].get(_BASE)) or None
        style = _ROOT if at is None else self._styles.get(at, _ROOT)
        for name, settings in reversed(chain.items()):
            style = self._styles[name] = _derived(style, name, settings)
        return style

    def _text_style(self, paragraph: Style, direct: _RunSettings) -> TextStyle:
        character = self.get(str(direct[_RUN_STYLE])) if direct.get(_RUN_STYLE) else _ROOT
        settings = dict(paragraph.run)
        if paragraph.level or paragraph.purpose is not Purpose.TEXT:
            # A bold heading or an italic quotation stresses none of its words.
            settings = {tag: setting for tag, setting in settings.items() if tag not in _EMPHASIS}
        for tag, setting in (*((tag, True) for tag in paragraph.container.toggles), *character.run.items()):
            # 17.7.3: between styles, a toggle property turns over what it finds.
            turns = tag in _TOGGLES and tag != _DOUBLE_STRIKE
            settings[tag] = setting != settings.get(tag, False) if turns else setting
        settings |= direct
        marks = [mark for tag, mark in _TOGGLES.items() if settings.get(tag)]
        if alignment := _ALIGNMENTS.get(settings.get(_ALIGNMENT)):
            marks.append(alignment)
        else:
            marks += spans.shifted(_half_points(str(settings.get(_POSITION, ""))))
        if self._is_invisible(paragraph, settings):
            marks.append(spans.HIDDEN)
        if Purpose.CODE in (paragraph.purpose, character.purpose) and not is_prose_font(str(direct.get(_FONTS))):
            marks.append(spans.CODE)
        font = str(settings.get(_FONTS, ""))
        return tuple(dict.fromkeys(marks)), font if is_symbol_font(font) else ""

    def _is_invisible(self, paragraph: Style, settings: _RunSettings) -> bool:
        """Whether a run has the colour of what lies behind it."""
        if settings.keys().isdisjoint(_PAINTS) or any(settings.get(tag) for tag in _EFFECTS):
            return False
        color, shading, highlight = (_paint(settings.get(tag, CLEAR)) for tag in _PAINTS)
        container = paragraph.container
        beneath = topmost(shading, paragraph.shading, container.backdrop)
        if color == CLEAR:  # the automatic colour turns white on dark shading, but not on a highlight
            return highlight == BLACK and beneath in (CLEAR, WHITE) and not self._may_be_shaded(container)
        if (backdrop := topmost(highlight, beneath)) != CLEAR:
            return blends(color, backdrop)
        return blends(color, WHITE) and not self._may_be_shaded(container) and self._is_page_white()

    def _may_be_shaded(self, container: Container) -> bool:
        return any(self.table(key).has_shading for key in container.tables)


def _paint(setting: _Setting) -> int | None:
    return _HIGHLIGHTS.get(setting) if isinstance(setting, str) else setting


def _half_points(written: str) -> float:
    """Parses a measure (17.18.81): a number of half points, or a length with its unit."""
    try:
        return float(written[:-2]) * _HALF_POINTS[written[-2:]] if written[-2:] in _HALF_POINTS else int(written or 0)
    except (ValueError, OverflowError):
        return 0


def _run_settings(properties: Element) -> list[tuple[object, _Setting]]:
    settings: list[tuple[object, _Setting]] = []
    for setting in properties[:]:
        tag = setting.tag
        if tag not in _OF_RUNS:
            continue
        if tag in _TOGGLES:
            settings.append((tag, is_on(setting)))
        elif tag == _COLOR:
            settings.append((tag, CLEAR if setting.values() == ["auto"] else color_of(setting)))
        elif tag == _SHADING:
            settings.append((tag, shading_of(setting)))
        elif tag in _EFFECTS:
            settings.append((tag, is_on(setting) and setting.find(_W14 + "noFill") is None))
        elif tag != _FONTS:
            settings.append((tag, setting.get(VAL, "")))
        elif font := setting.get(_THEME_FONT) or setting.get(_FONT):
            settings.append((tag, font))
    return settings


def _appearance_settings(properties: Element | None) -> list[tuple[object, str]]:
    settings: list[tuple[object, str]] = []
    for setting in () if properties is None else properties[:]:
        if (tag := setting.tag) == _FONTS:
            if font := setting.get(_THEME_FONT) or setting.get(_FONT):
                settings.append((tag, font))
        elif tag in _OF_APPEARANCE:
            settings.append((tag, setting.get(VAL, "")))
    return settings


def _derived(base: Style, key: str, settings: Mapping[object, Element]) -> Style:
    """A style, from its base and its own settings. An undefined built-in style is known by its key."""
    name = plain_name(value_of(settings.get(_NAME), key))
    paragraph = by_tag(settings.get(_PARAGRAPH))
    style = copy(base)
    style.purpose = purpose_of(name, base.purpose)
    style.level = heading_level(name) or (level_of(paragraph[_OUTLINE]) if _OUTLINE in paragraph else base.level)
    if _NUMBERING in paragraph:
        style.list_id, style.list_level = list_and_level(base, paragraph[_NUMBERING])
        style.list_style, style.list_depth = key, list_depth(name)
    if _SHADING in paragraph:
        style.shading = shading_of(paragraph[_SHADING])
    if _JUSTIFICATION in paragraph:
        style.is_centred = value_of(paragraph[_JUSTIFICATION]) == "center"
    if _RUN in settings:
        style.appearance = {**base.appearance, **dict(_appearance_settings(settings[_RUN]))}
        style.language = value(settings[_RUN], "lang", base.language)
        style.run = {**base.run, **dict(_run_settings(settings[_RUN]))}
    marked = any(is_symbol_font(str(setting)) if tag == _FONTS else setting for tag, setting in style.run.items())
    style.affects_runs = marked or _COLOR in style.run or style.purpose is Purpose.CODE
    return style


class TableStyle:
    """Which cells a table style strikes, hides or shades (17.7.6). `chain` has its definitions, the base first."""

    def __init__(self, chain: Sequence[Element]) -> None:
        #: By the kind of region: whether each toggle is on.
        self._regions: dict[str, dict[object, bool]] = {}
        self._band_sizes = [1, 1]
        for style in chain:
            for region in (style, *style.iterchildren(W + "tblStylePr")):
                run = child(region, "rPr")
                settings = self._regions.setdefault(_WHOLE if region is style else region.get(W + "type", ""), {})
                settings |= (
                    {} if run is None else {found.tag: is_on(found) for found in run.iterchildren(*_TABLE_TOGGLES)}
                )
            for at, name in enumerate(("tblStyleRowBandSize", "tblStyleColBandSize")):
                self._band_sizes[at] = max(integer(value(child(style, "tblPr"), name), self._band_sizes[at]), 1)
        self.has_toggles = any(any(settings.values()) for settings in self._regions.values())
        shadings = (shading_of(found) for style in chain for found in style.iter(W + "shd"))
        self.has_shading = any(paint not in (CLEAR, WHITE) for paint in shadings)

    def toggles(self, setting: Element | None, row: int, rows: int, column: int, columns: int) -> frozenset[object]:
        """The tags of the toggle properties that are on in a cell. `setting` is its table's w:tblLook."""
        flags = _table_look(setting)
        top, bottom = "firstRow" in flags and row == 0, "lastRow" in flags and row == rows - 1
        left, right = "firstColumn" in flags and column == 0, "lastColumn" in flags and column == columns - 1
        down = (row - ("firstRow" in flags)) // self._band_sizes[0] % 2 + 1
        across = (column - ("firstColumn" in flags)) // self._band_sizes[1] % 2 + 1
        regions = {
            _WHOLE: True,
            f"band{across}Vert": not ("noVBand" in flags or left or right),
            f"band{down}Horz": not ("noHBand" in flags or top or bottom),
            "firstCol": left, "lastCol": right, "firstRow": top, "lastRow": bottom,
            "nwCell": top and left, "neCell": top and right, "swCell": bottom and left, "seCell": bottom and right,
        }  # fmt: skip
        settings: dict[object, bool] = {}
        for name, applies in regions.items():
            settings |= self._regions.get(name, {}) if applies else {}
        return frozenset(tag for tag, is_set in settings.items() if is_set)


def _table_look(setting: Element | None) -> set[str]:
    written = {} if setting is None else dict(setting.items())
    try:
        bits = int(written.get(VAL, _USUAL_LOOK), 16)
    except ValueError:
        bits = 0
    return {
        name
        for name, bit in _TABLE_LOOKS.items()
        if written.get(W + name, str(int(bool(bits & bit)))) in ("1", "true", "on")
    }
