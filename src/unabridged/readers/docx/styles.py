"""What styles, with all that they inherit, mean for a paragraph's kind and a run's look."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from unabridged.containers.xml import Element, tag_of
from unabridged.readers.docx.markup import VAL, W, child, integer, is_on, value
from unabridged.readers.shared import spans
from unabridged.readers.shared.symbols import is_symbol_font
from unabridged.readers.shared.word.styles import PROSE_FONT, Purpose, heading_level, list_depth, plain_name, purpose_of

#: The key of the style that a paragraph has when it names none.
DEFAULT = ""

_OUTLINE_LEVELS = 9
_RUN_STYLE, _FONTS, _ALIGNMENT = W + "rStyle", W + "rFonts", W + "vertAlign"
_TOGGLES = {
    W + "b": spans.BOLD,
    W + "i": spans.ITALIC,
    W + "strike": spans.STRIKE,
    W + "dstrike": spans.STRIKE,
    W + "vanish": spans.HIDDEN,
}
_EMPHASIS = (W + "b", W + "i")
_ALIGNMENTS: Mapping[object, spans.Style] = {"superscript": spans.SUPERSCRIPT, "subscript": spans.SUBSCRIPT}


@dataclass(frozen=True, slots=True, eq=False)
class Style:
    purpose: Purpose = Purpose.TEXT
    level: int = 0  # in the outline, counted from 1
    list_id: str = ""
    list_level: int | None = None
    #: The style from which the numbering comes.
    list_style: str = ""
    #: "List Bullet 2" looks nested, though it is the first level of a list of its own.
    list_depth: int = 0
    run: Mapping[str, str | bool] = field(default_factory=dict)
    #: Whether a run without properties of its own may be anything but plain.
    affects_runs: bool = False


class Look(NamedTuple):
    marks: tuple[spans.Style, ...]
    symbol_font: str


def style_keys(element: Element) -> Iterator[Hashable]:
    if name := element.get(W + "styleId"):
        yield name
    if element.get(W + "default") in ("1", "true", "on") and element.get(W + "type", "paragraph") == "paragraph":
        yield DEFAULT


def outline_level(setting: Element) -> int:
    """ECMA-376 Part 1, 17.3.1.20: 0 is the top level, and 9 is body text."""
    level = integer(setting.get(VAL), _OUTLINE_LEVELS)
    return level + 1 if 0 <= level < _OUTLINE_LEVELS else 0


def numbered(style: Style, numbering: Element) -> tuple[str, int | None]:
    """The list and level that a w:numPr gives. It inherits whichever it does not name."""
    level = integer(value(numbering, "ilvl"), -1)
    return value(numbering, "numId", style.list_id), level if level >= 0 else style.list_level


class Styles:
    def __init__(self, find: Callable[[str], Element | None]) -> None:
        self._find = find
        self._styles: dict[str, Style] = {}
        self._looks: dict[tuple[object, ...], Look] = {}

    def get(self, key: str) -> Style:
        return self._styles.get(key) or self._resolve(key)

    @cached_property
    def default(self) -> Style:
        return self.get(DEFAULT)

    def look(self, paragraph: Style, properties: Element | None) -> Look:
        """The look of a run with these properties, in a paragraph of this style."""
        direct = () if properties is None else _run_settings(properties)
        key = (paragraph, *direct)
        look = self._looks.get(key)
        if look is None:
            look = self._looks[key] = self._look(paragraph, dict(direct))
        return look

    def _resolve(self, key: str) -> Style:
        chain: dict[str, Element | None] = {}
        at: str | None = key
        while at is not None and at not in chain and at not in self._styles:
            chain[at] = self._find(at)
            at = value(chain[at], "basedOn") or None
        style = Style() if at is None else self._styles.get(at, Style())
        for name, element in reversed(chain.items()):
            style = self._styles[name] = _derived(style, name, element)
        return style

    def _look(self, paragraph: Style, direct: Mapping[str, str | bool]) -> Look:
        character = self.get(str(direct[_RUN_STYLE])) if direct.get(_RUN_STYLE) else Style()
        settings = dict(paragraph.run)
        if paragraph.level or paragraph.purpose is not Purpose.TEXT:
            # A bold heading or an italic quotation stresses none of its words.
            settings = {tag: setting for tag, setting in settings.items() if tag not in _EMPHASIS}
        for tag, setting in character.run.items():
            # 17.7.3: between styles, a toggle property turns over what it finds.
            settings[tag] = setting != settings.get(tag, False) if tag in _TOGGLES else setting
        settings |= direct
        marks = [mark for tag, mark in _TOGGLES.items() if settings.get(tag)]
        if alignment := _ALIGNMENTS.get(settings.get(_ALIGNMENT)):
            marks.append(alignment)
        if Purpose.CODE in (paragraph.purpose, character.purpose) and not PROSE_FONT.fullmatch(str(direct.get(_FONTS))):
            marks.append(spans.CODE)
        font = str(settings.get(_FONTS, ""))
        return Look(tuple(dict.fromkeys(marks)), font if is_symbol_font(font) else "")


def _run_settings(properties: Element) -> list[tuple[str, str | bool]]:
    settings: list[tuple[str, str | bool]] = []
    for setting in properties[:]:
        tag = tag_of(setting)
        if tag in _TOGGLES:
            settings.append((tag, is_on(setting)))
        elif tag in (_RUN_STYLE, _ALIGNMENT):
            settings.append((tag, setting.get(VAL, "")))
        elif tag == _FONTS and (font := setting.get(W + "asciiTheme") or setting.get(W + "ascii")):
            settings.append((tag, font))
    return settings


def _derived(base: Style, key: str, element: Element | None) -> Style:
    """Some generators use a built-in style without defining it, so the key stands in for a missing name."""
    name = plain_name(value(element, "name", key))
    paragraph, run = child(element, "pPr"), child(element, "rPr")
    purpose = purpose_of(name, base.purpose)
    settings = base.run if run is None else {**base.run, **dict(_run_settings(run))}
    if not (level := heading_level(name)):
        outline = child(paragraph, "outlineLvl")
        level = base.level if outline is None else outline_level(outline)
    if (numbering := child(paragraph, "numPr")) is None:
        listing = (base.list_id, base.list_level, base.list_style, base.list_depth)
    else:
        listing = (*numbered(base, numbering), key, list_depth(name))
    marked = any(is_symbol_font(str(setting)) if tag == _FONTS else setting for tag, setting in settings.items())
    return Style(purpose, level, *listing, settings, marked or purpose is Purpose.CODE)
