"""How list items nest, and what their bullets say."""

from typing import NamedTuple

from unabridged.parsers.symbol_fonts import CHECK_BOXES

_LEVELS = 9
#: The least indent, in twips, that reads as a deeper level: half a centimetre.
_INDENT_STEP = 280


class Item(NamedTuple):
    depth: int
    label: str  # empty for a bullet
    list_id: str = ""
    indent: int | None = None  # that of its level, in twips


class Nesting(list[Item]):
    """The items that the next one may stand under. Word often stores a sublist as a new list, further indented."""

    def depth_of(self, item: Item) -> int:
        if item.indent is None:
            self.clear()
            return item.depth
        while self and item.indent < (self[-1].indent or 0) + _INDENT_STEP:
            self.pop()
        under_another = any(above.list_id != item.list_id for above in self)
        depth = min(max(item.depth, self[-1].depth + 1), _LEVELS - 1) if under_another else item.depth
        self[_LEVELS:] = []
        self.append(item if depth == item.depth else item._replace(depth=depth))
        return depth


def bullet_label(sign: str) -> str | None:
    """A blank bullet marks a further paragraph of an item. One that says something is kept as the label."""
    if sign.isspace():
        return None
    speaks = sign in CHECK_BOXES or sum(map(str.isalnum, sign)) > 1
    return sign.strip() if speaks else ""
