"""The labels of numbered paragraphs ([MS-DOC] 2.4.6.3 and 2.4.6.4)."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from unabridged.parsers.doc import Structure, WordBinary, sprms
from unabridged.parsers.doc.records import counted_text, number, signed
from unabridged.parsers.symbol_fonts import symbol_text
from unabridged.readers.doc.formats import ParagraphFormat, Properties
from unabridged.readers.families.word.lists import NUMBER_FORMATS, PLACEHOLDERS, ListMarker, bullet_label
from unabridged.readers.families.word.numbering import Language, ListCounters, ListLevel

_LEVELS = 9
_LIST_BYTES, _LEVEL_BYTES, _INSTANCE_BYTES, _OVERRIDE_BYTES = 28, 28, 16, 8
_ONE_LEVEL = 0x01
_LEGAL, _NO_RESTART = 0x04, 0x08
_NEW_START, _NEW_FORMAT = 0x10, 0x20
_SYMBOL_SPACE = "\uf020"

# Word 6 and 95 keep the numbering in each paragraph, and Word 97 marks what it took over from them.
_OLD_LIST = 0x7FF
_OLD_NUMBERED, _OLD_BULLETED, _OLD_SKIPPED = 10, 11, 12
_WITH_HIGHER_LEVELS = 0x04


class NumberedList(NamedTuple):
    """One list instance, resolved against its definition."""

    #: The instances of one definition share their counters.
    sequence: int
    levels: Mapping[int, ListLevel]
    properties: Mapping[int, bytes]
    #: By depth: the number at which this instance restarts the sequence.
    restarts: Mapping[int, int]


class Lists:
    """The file's list instances (2.9.200), by the number that paragraphs use. Levels are read on demand."""

    def __init__(self, binary: WordBinary) -> None:
        self.damaged = binary.is_cut(Structure.LISTS) or binary.is_cut(Structure.LIST_INSTANCES)
        self._binary = binary
        self._definitions = _definitions(binary)
        self._data = data = binary.structure(Structure.LIST_INSTANCES)
        self._lists: dict[int, NumberedList | None] = {}
        #: The definition of each, and where its own levels start.
        self._instances: dict[int, tuple[int, list[int]]] = {}
        count = min(number(data, 0, 4), len(data) // _INSTANCE_BYTES)
        at = 4 + count * _INSTANCE_BYTES
        for index in range(count):
            start = 4 + index * _INSTANCE_BYTES
            overrides, at = _overrides(data, at + 4, number(data, start + 12, 1))
            self._instances[index + 1] = number(data, start, 4), overrides

    def get(self, key: int) -> NumberedList | None:
        if key not in self._lists:
            self._lists[key] = self._list(*self._instances[key]) if key in self._instances else None
        return self._lists[key]

    def _list(self, sequence: int, overrides: Iterable[int]) -> NumberedList | None:
        data = self._data
        levels, properties, restarts = {}, {}, {}
        for depth, at in self._definitions.get(sequence, {}).items():
            levels[depth], properties[depth] = _level(self._binary.table, at, self._binary)
        for at in overrides:
            start, flags = signed(data, at, 4), number(data, at + 4, 1)
            depth = flags & 0xF
            if _has_level(data, at):
                levels[depth], properties[depth] = _level(data, at + _OVERRIDE_BYTES, self._binary)
                start = levels[depth].start
            if flags & _NEW_START and depth in levels:
                restarts[depth] = start
                levels[depth] = levels[depth]._replace(start=start)
        return NumberedList(sequence, levels, properties, restarts) if levels else None


def _definitions(binary: WordBinary) -> dict[int, dict[int, int]]:
    """Where each list's levels start, by depth. 2.9.201: they follow the structure, outside its declared size."""
    data, (start, size) = binary.table, binary.place(Structure.LISTS)
    at = end = start + 2 + (number(data, start) if size else 0) * _LIST_BYTES
    definitions: dict[int, dict[int, int]] = {}
    for record in range(start + 2, end, _LIST_BYTES):
        levels = definitions.setdefault(number(data, record, 4), {})
        for depth in range(1 if number(data, record + 26, 1) & _ONE_LEVEL else _LEVELS):
            if at + _LEVEL_BYTES > len(data):
                return definitions
            levels[depth], at = at, _level_end(data, at)
    return definitions


def _overrides(data: bytes, at: int, count: int) -> tuple[list[int], int]:
    """Where each of an instance's own levels (2.9.133) starts, and where the last ends."""
    starts = []
    for _ in range(count):
        starts.append(at)
        at = _level_end(data, at + _OVERRIDE_BYTES) if _has_level(data, at) else at + _OVERRIDE_BYTES
    return starts, at


def _has_level(data: bytes, override: int) -> bool:
    return override + _OVERRIDE_BYTES + _LEVEL_BYTES <= len(data) and bool(data[override + 4] & _NEW_FORMAT)


def _level_end(data: bytes, at: int) -> int:
    text = at + _LEVEL_BYTES + data[at + 24] + data[at + 25]
    return text + 2 + 2 * number(data, text)


def _level(data: bytes, at: int, binary: WordBinary) -> tuple[ListLevel, bytes]:
    """Reads a list level (2.9.149), and the properties of its paragraphs."""
    flags, properties = data[at + 5], at + _LEVEL_BYTES
    run = properties + data[at + 25]
    text, _ = counted_text(data, run + data[at + 24])
    style = NUMBER_FORMATS.get(data[at + 4], "decimal")
    restart_after = data[at + 26] if flags & _NO_RESTART else None
    if style == "bullet":
        text = text.strip("\0").replace(_SYMBOL_SPACE, " ")
        for _, font in sprms.split(data[run : run + data[at + 24]], old=False, only=(sprms.FONT,))[-1:]:
            text = symbol_text(text, "".join(found.name for found in binary.fonts[number(font, 0) :][:1]))
    else:
        text = text.translate(PLACEHOLDERS)
    return ListLevel(style, text, signed(data, at, 4), restart_after, bool(flags & _LEGAL)), data[properties:run]


def _indent(properties: Properties) -> int | None:
    operand = properties.get(sprms.INDENT) or properties.get(sprms.INDENT_97)
    return signed(operand) if operand and signed(operand) >= 0 else None


def list_number(format: ParagraphFormat) -> int:
    """The number of a paragraph's list, or 0.

    A negative one names the same list, with the paragraph's indent (2.6.2).
    """
    found = signed(format.get(sprms.LIST))
    return 0 if found == -_OLD_LIST else abs(found)


class Numbering:
    """Counts the numbered paragraphs of one story, and gives each its label."""

    def __init__(self, lists: Lists, old_codec: str, counters: ListCounters) -> None:
        self._lists = lists
        self._old_codec = old_codec
        self._counters = counters
        self._started: set[tuple[int, int]] = set()
        self._old_levels: dict[int, ListLevel] = {}
        self._old_end = self._old_sequence = 0

    def lacks(self, format: ParagraphFormat) -> bool:
        return (found := list_number(format)) not in (0, _OLD_LIST) and self._lists.get(found) is None

    def next_item(self, format: ParagraphFormat, place: range, language: Language) -> ListMarker | None:
        """Count the paragraph at these positions. None if no label shows."""
        key, depth = list_number(format), number(format.get(sprms.LIST_LEVEL), 0, 1)
        found = self._lists.get(key)
        if self._old_codec or (key == _OLD_LIST and found is None):
            return self._old_item(format, place, language)
        if found is None or depth >= _LEVELS:
            return None
        level = found.levels.get(depth)
        if level is None:
            return ListMarker(depth, "")
        restart = None if (key, depth) in self._started else found.restarts.get(depth)
        self._started.add((key, depth))
        label = self._counters.advance(found.sequence, found.levels, depth, restart, language)
        shown = bullet_label(level.text) if level.style == "bullet" else label or None
        indent = _indent(format.own) if sprms.LIST in format.own else None
        if indent is None and sprms.LIST in format.own:
            indent = _indent(dict(sprms.split(found.properties[depth], old=False)))
        return None if shown is None else ListMarker(depth, shown, str(key), indent)

    def _old_item(self, format: ParagraphFormat, place: range, language: Language) -> ListMarker | None:
        """Counts a Word 6 or 95 item. A plain list restarts after any other paragraph, and an outline runs on."""
        description = format.get(sprms.OLD_NUMBERING)
        kind = number(format.get(sprms.OLD_LIST_LEVEL), 0, 1) or (0 if self._old_codec else _OLD_NUMBERED)
        if not kind or not description:
            return None
        self._old_sequence += place.start != self._old_end
        self._old_end = place.stop
        if kind >= _OLD_SKIPPED:
            return None
        style = NUMBER_FORMATS.get(description[0], "decimal")
        if kind == _OLD_BULLETED or style == "bullet":
            return ListMarker(0, "")
        depth = 0 if kind == _OLD_NUMBERED else kind - 1
        text = description[20:].decode(self._old_codec or "utf-16-le", "replace")
        before, after = number(description, 1, 1), number(description, 2, 1)
        first = 0 if number(description, 3, 1) & _WITH_HIGHER_LEVELS else depth
        numbers = ".".join(PLACEHOLDERS[at] for at in range(first, depth + 1))
        level = ListLevel(style, text[:before] + numbers + text[before:after], number(description, 10))
        if kind == _OLD_NUMBERED:
            return ListMarker(0, self._counters.advance(("plain", self._old_sequence), {0: level}, 0, None, language))
        self._old_levels[depth] = level
        return ListMarker(depth, self._counters.advance("outline", self._old_levels, depth, None, language))
