"""The labels of numbered paragraphs (ECMA-376 Part 1, 17.9)."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import NamedTuple

from unabridged.containers.xml import Element
from unabridged.readers.docx.markup import VAL, W, child, integer, is_on, value
from unabridged.readers.docx.styles import Styles
from unabridged.readers.shared.numbering import Level, ListCounters
from unabridged.readers.shared.word.lists import Item, bullet_label

_LEVELS = 9
_NO_LIST = "0"
_ID_ATTRIBUTES = {W + "num": W + "numId", W + "abstractNum": W + "abstractNumId"}


class _List(NamedTuple):
    #: Lists with the same abstract definition share their counters.
    sequence: str
    levels: Mapping[int, Level]
    depth_of_style: Mapping[str, int]
    #: By depth: the number at which this list restarts the sequence. Each is used once.
    restarts: dict[int, int]
    indents: Mapping[int, int | None]


def numbering_keys(element: Element) -> Iterator[Hashable]:
    if attribute := _ID_ATTRIBUTES.get(str(element.tag)):
        yield attribute, integer(element.get(attribute), -1)


class Numbering:
    def __init__(self, find: Callable[[Hashable], Element | None], styles: Styles) -> None:
        self._find = find
        self._styles = styles
        self._lists: dict[str, _List | None] = {_NO_LIST: None}
        self._counters = ListCounters()

    def next_item(self, list_id: str, depth: int | None, style: str) -> Item | None:
        """Count a paragraph. Without a `depth`, it has the level that names its `style`. None if no label shows."""
        if list_id not in self._lists:
            self._lists[list_id] = self._list(list_id)
        found = self._lists[list_id]
        if found is None:
            return None
        depth = found.depth_of_style.get(style, 0) if depth is None else depth
        level = found.levels.get(depth)
        if level is None:
            return Item(depth, "")
        label = self._counters.advance(found.sequence, found.levels, depth, found.restarts.pop(depth, None))
        shown = bullet_label(level.text) if level.style == "bullet" else label or None
        return None if shown is None else Item(depth, shown, list_id, found.indents[depth])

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
        levels = {at: _level(level, restarts.get(at)) for at, level in elements.items() if 0 <= at < _LEVELS}
        styles = {style: at for at, level in elements.items() if (style := value(level, "pStyle"))}
        indents = {at: left_indent(child(child(level, "pPr"), "ind")) for at, level in elements.items()}
        return _List(abstract.get(W + "abstractNumId", ""), levels, styles, restarts, indents)

    def _definition(self, list_id: str) -> tuple[Element | None, Element | None]:
        instance = self._find((W + "numId", integer(list_id, -1)))
        if instance is None:
            return None, None
        return instance, self._find((W + "abstractNumId", integer(value(instance, "abstractNumId"), -1)))


def left_indent(setting: Element | None) -> int | None:
    """What a w:ind (17.3.1.12) gives, when it is in twips."""
    twips = "" if setting is None else setting.get(W + "left") or setting.get(W + "start", "")
    return integer(twips, 0) if twips.isdecimal() else None


def _depth(element: Element) -> int:
    return integer(element.get(W + "ilvl"), 0)


def _level(element: Element, start: int | None) -> Level:
    # A custom format comes as alternate content, and then the last one is its fallback.
    formats = [found.get(VAL, "") for found in element.iter(W + "numFmt")]
    restart_after = integer(value(element, "lvlRestart"), -1)
    return Level(
        formats[-1] if formats else "decimal",
        value(element, "lvlText"),
        integer(value(element, "start"), 0) if start is None else start,
        restart_after if restart_after >= 0 else None,
        is_on(child(element, "isLgl")),
    )
