"""The labels of list items (5.3) and of headings (16.36), as a person sees them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from unabridged.addresses import column_letters
from unabridged.parsers.odf import FO, LOEXT, STYLE, TEXT, XML_ID, integer
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.parsers.xml import Element
from unabridged.readers.families.word.lists import ListMarker, bullet_label
from unabridged.readers.families.word.numbering import Language, format_number
from unabridged.readers.odf.styles import LEVELS, Styles, points

Levels = Mapping[int, Element]

_PLACEHOLDER = re.compile(r"%(\d\d?)%")
_TWIPS_PER_POINT = 20
#: 19.500 defines five formats, which are named by their first number. LibreOffice adds these, and others that are
#: named by their first few: "①, ②, ③, ...".
_WORDS = {"1st": "ordinal", "One": "cardinalText", "First": "ordinalText"}


@dataclass(eq=False)
class ListCounter:
    """The running numbers of a list and of those that continue it, by depth."""

    id: str = ""
    numbers: dict[int, int] = field(default_factory=dict)

    def restart(self, depth: int) -> None:
        self.numbers = {at: number for at, number in self.numbers.items() if at < depth}

    def item(self, levels: Levels, depth: int, start: str | None, language: Language) -> ListMarker | None:
        """Count an item. None when its level shows neither a number nor a bullet."""
        level = levels.get(depth)
        following = self.numbers[depth] + 1 if depth in self.numbers else _start(level)
        self.restart(depth)
        for above in range(depth):
            self.numbers.setdefault(above, _start(levels.get(above)))
        self.numbers[depth] = integer(start, following)
        label = "" if level is None else self._label(levels, depth, language)
        return None if label is None else ListMarker(depth, label, self.id, _indent(level))

    def _label(self, levels: Levels, depth: int, language: Language) -> str | None:
        level = levels[depth]
        if level.tag == TEXT + "list-level-style-image":
            return ""
        if level.tag == TEXT + "list-level-style-bullet":
            font = next((e.get(STYLE + "font-name") or e.get(FO + "font-family", "") for e in level[-1:]), "")
            return bullet_label(symbol_text(level.get(TEXT + "bullet-char") or " ", font))

        def shown(at: int) -> str:
            return _numeral(self.numbers[at], levels[at], language) if at in levels and at <= depth else ""

        if (pattern := level.get(LOEXT + "num-list-format") or level.get(STYLE + "num-list-format")) is not None:
            return _PLACEHOLDER.sub(lambda found: shown(int(found[1]) - 1), pattern).strip() or None
        first = max(depth + 1 - max(integer(level.get(TEXT + "display-levels")), 1), 0)
        numbers = ".".join(filter(None, map(shown, range(first, depth + 1)))) if shown(depth) else ""
        return (level.get(STYLE + "num-prefix", "") + numbers + level.get(STYLE + "num-suffix", "")).strip() or None


class Lists:
    """The lists of one story."""

    def __init__(self, styles: Styles) -> None:
        self.outline = ListCounter()
        self._styles = styles
        self._levels: dict[Element | None, Levels] = {None: {}}
        self._by_id: dict[str | None, ListCounter] = {}
        self._by_style: dict[str | None, ListCounter] = {}
        self._made = 0

    def counter(self, element: Element) -> ListCounter:
        """The counter of an outermost list. 19.786: text:continue-list overrules text:continue-numbering."""
        style = element.get(TEXT + "style-name")
        counter = self._by_id.get(element.get(TEXT + "continue-list") or element.get(TEXT + "list-id"))
        if counter is None and element.get(TEXT + "continue-numbering") == "true":
            counter = self._by_style.get(style)
        if counter is None:
            self._made += 1
            counter = ListCounter(str(self._made))
        self._by_style[style] = counter
        if id := element.get(TEXT + "list-id") or element.get(XML_ID):
            self._by_id[id] = counter
        return counter

    def forget(self) -> None:
        """Ends all lists. On a slide, none continues that of another shape."""
        self._by_style.clear()

    def levels(self, name: str | None) -> Levels:
        definition = self._styles.definitions.get(("list-style", name or ""))
        if definition is None and (outline := self._styles.outline) is not None and name:
            definition = outline if outline.get(STYLE + "name", "Outline") == name else None
        return self.levels_in(definition)

    def levels_in(self, definition: Element | None) -> Levels:
        if definition is not None and definition not in self._levels:
            self._levels[definition] = {min(integer(e.get(TEXT + "level")), LEVELS) - 1: e for e in definition}
        return self._levels[definition]


def _start(level: Element | None) -> int:
    return 1 if level is None else integer(level.get(TEXT + "start-value"))


def _numeral(number: int, level: Element, language: Language) -> str:
    name = level.get(STYLE + "num-format", "")
    if name in ("a", "A") and number and level.get(STYLE + "num-letter-sync") != "true":
        letters = column_letters(number)  # 19.501: after z come aa, ab and ac
        return letters if name == "A" else letters.lower()
    return name and format_number(number, "decimal" if name == "1" else _WORDS.get(name, name), language)


def _indent(level: Element | None) -> int | None:
    alignment = None if level is None else next(level.iter(STYLE + "list-level-label-alignment"), None)
    margin = None if alignment is None else points(alignment.get(FO + "margin-left"))
    return None if margin is None else round(margin * _TWIPS_PER_POINT)
