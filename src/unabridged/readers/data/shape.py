"""The shape of a value: its keys and types, with all the items of an array folded into one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from unabridged.model import Bookmark

OBJECT, ARRAY, ELEMENT = "object", "array", "element"

#: Below this depth, and past this many keys of an object, nothing is kept.
DEEPEST = 8
MOST_KEYS = 100
_MOST_ENTRIES = 200
_KEY_CHARACTERS = 60
_SHAPE_CHARACTERS = 240


@dataclass(slots=True)
class Shape:
    """The types, keys and items of all the values that stand at one path."""

    line: int = 1
    depth: int = 0
    #: How many values of each type stand here.
    types: dict[str, int] = field(default_factory=dict)
    keys: dict[str, "Shape"] = field(default_factory=dict)
    has_more_keys: bool = False
    items: "Shape | None" = None
    #: Items that were counted and not looked into.
    skipped: int = 0

    def add(self, type: str) -> None:
        self.types[type] = self.types.get(type, 0) + 1

    def key(self, name: str, line: int) -> "Shape":
        """The shape under a key. Past the bounds, it is one that nothing refers to."""
        if name in self.keys:
            return self.keys[name]
        child = Shape(line, self.depth + 1)
        if len(self.keys) < MOST_KEYS and self.depth < DEEPEST:
            self.keys[name] = child
        else:
            self.has_more_keys = True
        return child

    def item(self, line: int) -> "Shape":
        child = self.items or Shape(line, self.depth + 1)
        if self.depth < DEEPEST:
            self.items = child
        return child

    @property
    def count(self) -> int:
        return sum(self.types.values())

    @property
    def is_branch(self) -> bool:
        """Whether its keys get entries of their own. Those of repeated records are told in one line."""
        return self.count == 1 and any(not key.startswith("@") for key in self.keys)


class UnreadableError(Exception):
    """The outline ends at a line. What was gathered before it holds."""

    def __init__(self, line: int, cause: str) -> None:
        self.line = line
        self.cause = cause


class LineCounter:
    """Gives the line numbers of offsets, which must be asked for in rising order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def bookmarks(top: Shape) -> list[Bookmark]:
    """The entries under `top`, as many levels deep as fit."""
    levels, size = 1, len(top.keys)
    row = list(top.keys.values())
    while row := [child for shape in row if shape.is_branch for child in shape.keys.values()]:
        size += len(row)
        if size > _MOST_ENTRIES:
            break
        levels += 1
    return list(_entries(top, 1, levels))


def _entries(parent: Shape, level: int, levels: int) -> Iterator[Bookmark]:
    for key, shape in parent.keys.items():
        if not shape.types:  # its value is where the file breaks
            continue
        opens = shape.is_branch and level < levels
        description = " | ".join(shape.types) if opens else _description(shape)
        yield Bookmark(level, f"{_short(key, _KEY_CHARACTERS)}: {description}", f"L{shape.line}")
        if opens:
            yield from _entries(shape, level + 1, levels)
    if parent.has_more_keys and parent.keys:
        yield Bookmark(level, "… and more keys", f"L{max(shape.line for shape in parent.keys.values())}")


def _description(shape: Shape) -> str:
    if shape.types.get(ELEMENT, 0) > 1:
        return f"{shape.count:,} elements {_inline(shape) if shape.keys else ''}".rstrip()
    if shape.types != {ARRAY: 1} or not shape.items:
        return _inline(shape)
    sampled = f" (as in the first {shape.items.count:,})" if shape.skipped else ""
    return f"array of {shape.items.count + shape.skipped:,} × {_inline(shape.items)}{sampled}"


def _inline(shape: Shape) -> str:
    return _short(" | ".join(_inline_type(shape, type) for type in shape.types), _SHAPE_CHARACTERS)


def _inline_type(shape: Shape, type: str) -> str:
    if type == ARRAY:
        return f"[{_inline(shape.items)}]" if shape.items else type
    if type not in (OBJECT, ELEMENT) or not shape.keys:
        return type
    members = [
        _short(key, _KEY_CHARACTERS) + (f": {_inline(child)}" if type == OBJECT or child.keys else "")
        for key, child in shape.keys.items()
    ]
    return "{" + ", ".join(members + ["…"] * shape.has_more_keys) + "}"


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
