"""What a row owes to its place in the table, not to its content: the shading of its band, and the edge's borders."""

from collections.abc import Iterator, Sequence

from unabridged.template.model import Patch
from unabridged.template.patches import spliced
from unabridged.template.word.markup import Node

#: In rows: two bands of three.
LONGEST_CYCLE = 6
#: ECMA-376 17.4.69: the first children of `tcPr`, in the order that they must have.
_ORDER = ("cnfStyle", "tcW", "gridSpan", "hMerge", "vMerge", "tcBorders", "shd")


def cells(row: Node) -> list[Node]:
    found = []
    for child in row.findall("tc", "sdt", "sdtContent", "customXml"):
        found += [child] if child.local == "tc" else cells(child)
    return found


class Looks:
    """Of these rows, when `count` rows take their place."""

    def __init__(self, rows: Sequence[Node], count: int) -> None:
        self._rows, self._count = [cells(row) for row in rows], count
        #: Whether the last row's type sets it apart from two or more that are alike.
        self.ends_in_total = len(rows) > 2 and _type(rows[-3]) == _type(rows[-2]) != _type(rows[-1])
        banded = self._rows[:-1] if self.ends_in_total else self._rows
        self._bands = [_cycle([_property(cell, "shd") for cell in column]) for column in zip(*banded, strict=False)]

    def patches(self, index: int, place: int) -> Iterator[Patch]:
        """For the old row `index`, or a copy of it, to stand at `place`."""
        last = len(self._rows) - 1
        if self._count == len(self._rows) or (self.ends_in_total and index == last):
            return
        inner = max(min(max(index, 1), last - 1), 0)
        edge = {0: 0, self._count - 1: last}.get(place, inner)
        own, bordered = self._rows[index], self._rows[edge]
        for column, cell in enumerate(own):
            wanted = {"tcBorders": _property(bordered[column], "tcBorders")} if len(bordered) == len(own) else {}
            if len(own) == len(self._bands) and (band := self._bands[column]):
                wanted["shd"] = band[place % len(band)]
            if wanted := {tag: data for tag, data in wanted.items() if data != _property(cell, tag)}:
                yield _restyled(cell, wanted)


def _type(row: Node) -> tuple[bool, str]:
    """Whether its first text is bold, and its first paragraph's style."""
    run, style = next(row.iter("r"), None), next(row.iter("pStyle"), None)
    bold = run.find("rPr", "b") if run else None
    return bold is not None and bold.get("val") not in ("0", "false", "off"), style.get("val") if style else ""


def _cycle(shades: Sequence[bytes]) -> Sequence[bytes]:
    """The shortest pattern that repeats. Without one, the shading is a highlight, and stays with its row."""
    for length in (1, 2, 4, LONGEST_CYCLE):
        is_shown = length <= 2 or len(shades) > length
        if is_shown and all(shade == shades[index % length] for index, shade in enumerate(shades)):
            return shades[:length]
    return ()


def _property(cell: Node, tag: str) -> bytes:
    return node.raw if (node := cell.find("tcPr", tag)) else b""


def _restyled(cell: Node, wanted: dict[str, bytes]) -> Patch:
    properties = cell.find("tcPr")
    content = {child.local: child.raw for child in (properties.children if properties else ())} | wanted
    data = b"".join([*(content.pop(tag, b"") for tag in _ORDER), *content.values()])
    if properties:
        return properties.replaced(spliced(cell.data, [properties.filled(data)], properties.start, properties.end))
    name = f"{cell.prefix}tcPr".encode()
    return Patch(cell.part, cell.inner, cell.inner, b"<%s>%s</%s>" % (name, data, name))
