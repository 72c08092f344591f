"""The labels of numbered paragraphs (ECMA-376 Part 1, 17.9)."""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.parsers.xml import Element
from unabridged.readers.docx.index import Finder
from unabridged.readers.docx.markup import W, by_tag, child, integer, is_on, left_indent, value, value_of
from unabridged.readers.docx.styles import Styles
from unabridged.readers.families.word.lists import ListMarker, bullet_label
from unabridged.readers.families.word.numbering import Language, ListCounters, ListLevel, is_known_example

_LEVELS = 9
_NO_LIST = "0"
_ID_ATTRIBUTES = {W + "num": "numId", W + "abstractNum": "abstractNumId"}
_FORMAT, _TEXT, _START, _RESTART = W + "numFmt", W + "lvlText", W + "start", W + "lvlRestart"
_LEGAL, _STYLE, _PARAGRAPH, _RUN = W + "isLgl", W + "pStyle", W + "pPr", W + "rPr"


class _List(NamedTuple):
    #: Lists with the same abstract definition share their counters.
    sequence: str
    levels: Mapping[int, ListLevel]
    depth_of_style: Mapping[str, int]
    #: By depth: the number at which this list restarts the sequence. Each is used once.
    restarts: dict[int, int]
    #: By depth: the properties of its paragraphs.
    properties: Mapping[int, Element | None]
    #: By depth: the run properties of its label.
    runs: Mapping[int, Element | None]
    #: The depths whose label is hidden text.
    unlabelled: frozenset[int]


def numbering_keys(element: Element) -> Iterator[Hashable]:
    if attribute := _ID_ATTRIBUTES.get(str(element.tag)):
        yield attribute, integer(element.get(W + attribute), -1)


class Numbering:
    """Counts the numbered paragraphs of one story, and gives each its label."""

    def __init__(self, find: Finder, styles: Styles, counters: ListCounters) -> None:
        self._find = find
        self._styles = styles
        self._lists: dict[str, _List | None] = {_NO_LIST: None}
        self._counters = counters

    def next_item(self, list_id: str, depth: int | None, style: str, language: Language) -> ListMarker | None:
        """Count a paragraph. Without a `depth`, it has the level that names its `style`. None if no label shows."""
        if list_id not in self._lists:
            self._lists[list_id] = self._list(list_id)
        found = self._lists[list_id]
        if found is None:
            return None
        depth = found.depth_of_style.get(style, 0) if depth is None else depth
        level = found.levels.get(depth)
        if level is None:
            return ListMarker(depth, "")
        run, start = found.runs[depth], found.restarts.pop(depth, None)
        label = self._counters.advance(
            found.sequence, found.levels, depth, start, lambda: value(run, "lang") or language()
        )
        shown = bullet_label(level.text) if level.style == "bullet" else label or None
        if shown is None or depth in found.unlabelled:
            return None
        return ListMarker(depth, shown, list_id, left_indent(child(found.properties[depth], "ind")))

    def _list(self, list_id: str) -> _List | None:
        instance, abstract = self._definition(list_id)
        # 17.9.21: a definition may only point to a list style, which names the list that has the levels.
        if link := value(abstract, "numStyleLink"):
            linked = self._definition(self._styles.get(link).list_id)[1]
            abstract = abstract if linked is None else linked
        if instance is None or abstract is None:
            return None
        elements = {_depth(level): level for level in abstract.iterchildren(W + "lvl")}
        restarts = {}
        for override in instance.iterchildren(W + "lvlOverride"):
            if (level := child(override, "lvl")) is not None and len(level):
                elements[_depth(override)] = level
            if start := value(override, "startOverride"):
                restarts[_depth(override)] = integer(start, 0)
        settings = {at: by_tag(level) for at, level in elements.items()}
        levels = {
            at: _level(elements[at], found, restarts.get(at)) for at, found in settings.items() if 0 <= at < _LEVELS
        }
        styles = {style: at for at, found in settings.items() if (style := value_of(found.get(_STYLE)))}
        properties = {at: found.get(_PARAGRAPH) for at, found in settings.items()}
        sequence = abstract.get(W + "abstractNumId", "")
        if name := value(abstract, "name"):
            self._counters.named[name.lower()] = sequence, levels
        runs = {at: found.get(_RUN) for at, found in settings.items()}
        unlabelled = frozenset(at for at, run in runs.items() if is_on(child(run, "vanish")))
        return _List(sequence, levels, styles, restarts, properties, runs, unlabelled)

    def _definition(self, list_id: str) -> tuple[Element | None, Element | None]:
        instance = self._with_id("numId", list_id)
        return instance, None if instance is None else self._with_id("abstractNumId", value(instance, "abstractNumId"))

    def _with_id(self, attribute: str, id: str) -> Element | None:
        return self._find((attribute, integer(id, -1)))


def number_format(holder: Element) -> str:
    """The format that a w:numFmt in `holder` names. A custom one that we don't know gives its fallback."""
    for format in holder.iter(_FORMAT):
        if (style := value_of(format)) != "custom":
            return style
        if is_known_example(example := format.get(W + "format", "")):
            return example
    return ""


def _depth(element: Element) -> int:
    return integer(element.get(W + "ilvl"), 0)


def _level(element: Element, settings: Mapping[object, Element], start: int | None) -> ListLevel:
    style, text = number_format(element) or "decimal", value_of(settings.get(_TEXT))
    if style == "bullet" and (font := child(settings.get(_RUN), "rFonts")) is not None:
        text = symbol_text(text, font.get(W + "ascii", ""))
    restart_after = integer(value_of(settings.get(_RESTART), "-1"), -1)
    return ListLevel(
        style,
        text,
        integer(value_of(settings.get(_START)), 0) if start is None else start,
        restart_after if restart_after >= 0 else None,
        is_on(settings.get(_LEGAL)),
    )
