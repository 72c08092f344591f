"""The style sheet ([MS-DOC] 2.9.271), with all that each style inherits."""

from collections.abc import Iterable, Mapping

from unabridged.parsers.doc import Entry, WordBinary, sprms
from unabridged.parsers.doc.records import counted_text, number
from unabridged.readers.families.word.styles import (
    Purpose,
    heading_level,
    list_depth,
    outline_level,
    plain_name,
    purpose_of,
)

#: Operands by their modifier's code.
Properties = Mapping[int, bytes]

ON = b"\x01"
_OFF, _AS_STYLE, _AGAINST_STYLE = b"\x00", b"\x80", b"\x81"
_TOGGLES = frozenset({
    sprms.BOLD, sprms.ITALIC, sprms.STRIKE, sprms.HIDDEN, sprms.DELETED, sprms.INSERTED, sprms.IS_SPECIAL,
    sprms.DOUBLE_STRIKE, *sprms.EFFECTS,
})  # fmt: skip
_PARAGRAPH_STYLE, _CHARACTER_STYLE = 1, 2
#: A built-in style is stored under its name in the writer's language, and is known by its number (2.9.260).
_BUILT_IN = {
    **{level: f"heading{level}" for level in range(1, 10)},
    **{52 + level: f"listbullet{level}" for level in range(2, 6)},
    **{56 + level: f"listnumber{level}" for level in range(2, 6)},
    **dict.fromkeys((98, 100, 101, 102, 103), "code"),
    **dict.fromkeys((84, 180, 181), "quote"),
    62: "title",
}


class Style:
    """A paragraph or character style, with all that it inherits."""

    __slots__ = ("level", "list_depth", "paragraph", "purpose", "run")

    def __init__(self, purpose: Purpose, level: int, list_depth: int, paragraph: Properties, run: Properties) -> None:
        self.purpose = purpose
        self.level = level  # in the outline, counted from 1
        self.list_depth = list_depth
        self.paragraph = paragraph
        self.run = run


def level_of(own: Properties, inherited: int) -> int:
    return outline_level(number(own[sprms.OUTLINE_LEVEL], 0, 1)) if sprms.OUTLINE_LEVEL in own else inherited


def applied(base: Properties, changes: Iterable[sprms.Sprm]) -> dict[int, bytes]:
    """`base` with `changes` applied. A toggle may be set to the style's value, or to its opposite (2.9.327)."""
    result = dict(base)
    for code, operand in changes:
        if code in _TOGGLES and operand in (_AS_STYLE, _AGAINST_STYLE):
            operand = ON if (base.get(code) == ON) == (operand == _AS_STYLE) else _OFF
        result[code] = operand
    return result


class Styles:
    """A file's style sheet. Styles are resolved on demand, and cached."""

    def __init__(self, binary: WordBinary) -> None:
        self._binary = binary
        data = binary.structure(Entry.STYLES)
        self._fixed_bytes = number(data, 4)
        self._root = Style(Purpose.TEXT, 0, 0, {}, {} if binary.old else {sprms.FONT: data[14:16]})
        self._styles: dict[int, Style] = {}
        self._records: dict[int, bytes] = {}
        at = 2 + number(data, 0)
        for index in range(number(data, 2)):
            start = at = at + 2
            if start > len(data):
                break
            if size := data[at - 2] | data[at - 1] << 8:
                at += size
                self._records[index] = data[start:at]
        self.damaged = at > len(data)

    def get(self, index: int) -> Style:
        if index in self._styles:
            return self._styles[index]
        chain: dict[int, bytes] = {}
        while self._records.get(index) and index not in self._styles and index not in chain:
            chain[index] = self._records[index]
            index = number(chain[index], 2) >> 4
        style = self._styles.get(index, self._root)
        for index, record in reversed(chain.items()):
            style = self._styles[index] = self._derived(style, record)
        return style

    def _derived(self, base: Style, record: bytes) -> Style:
        old = self._binary.old
        name, at = counted_text(record, self._fixed_bytes, self._binary.codec if old else "")
        name = _BUILT_IN.get(number(record, 0) & 0xFFF) or plain_name(name)
        first, second = _groups(record, at + (1 if old else 2))
        kind, purpose = number(record, 2) & 0xF, purpose_of(name, base.purpose)
        if kind == _CHARACTER_STYLE:  # its toggles wait for the style of the paragraph
            inherited = {} if base is self._root else base.run
            return Style(purpose, 0, 0, {}, {**inherited, **dict(sprms.split(first, old, sprms.OF_RUNS))})
        if kind != _PARAGRAPH_STYLE:
            return base
        own = dict(sprms.split(first[2:], old))
        level = heading_level(name) or level_of(own, base.level)
        depth = list_depth(name) if sprms.LIST in own else base.list_depth
        run = applied(base.run, sprms.split(second, old, sprms.OF_RUNS))
        return Style(purpose, level, depth, {**base.paragraph, **own}, run)


def _groups(record: bytes, at: int) -> list[bytes]:
    """The first two groups of properties. Each follows its size, at an even offset."""
    groups = []
    for _ in range(2):
        start = at + at % 2 + 2
        at = start + number(record, start - 2)
        groups.append(record[start:at])
    return groups
