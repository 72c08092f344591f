"""Charts and diagrams, whose labels and grid lines can look like a table."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import isclose

from unabridged.layout.geometry import Pane
from unabridged.layout.tables.rules import Lattice
from unabridged.model import Rectangle

#: The least that a table draws of the grid that its rules imply. Bars and boxes draw less.
DRAWN = 0.5
#: A lattice that draws less, with this many upright rules, is itself a drawing.
BARS = 8
#: A picture that covers this share of the page is its background, or its scan.
BACKGROUND = 0.8
#: Text is on a drawing that covers this share of its box, or among this many smaller ones.
COVERED, PIECES = 0.2, 3
#: The fewest numbers on an axis.
TICKS = 4


def drawn_share(lattice: Lattice) -> float:
    left, top, right, bottom = lattice.box
    whole = drawn = 0.0
    for rules, length in ((lattice.level, right - left), (lattice.upright, bottom - top)):
        whole += length * len({rule.at for rule in rules})
        drawn += sum([rule.end - rule.start for rule in rules])
    return drawn / whole


def drawings(pane: Pane, lattices: Iterable[Lattice]) -> list[Rectangle]:
    page = BACKGROUND * pane.width * pane.height
    bars = [found.box for found in lattices if len(found.upright) >= BARS and drawn_share(found) < DRAWN]
    return [box for box in (*pane.artwork, *bars) if _shared_area(box, box) < page]


def is_on(box: Rectangle, artwork: Sequence[Rectangle], *, or_among: bool) -> bool:
    areas = [area for drawing in artwork if (area := _shared_area(box, drawing))]
    return sum(areas) > COVERED * _shared_area(box, box) or (or_among and len(areas) >= PIECES)


def _shared_area(a: Rectangle, b: Rectangle) -> float:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))


def is_axis(texts: Iterable[str]) -> bool:
    """Numbers that fall by equal steps."""
    digits = (text.strip("%$€£").replace(",", "").replace(" ", "").replace("−", "-") for text in texts)
    values = [float(text) for text in digits if text.removeprefix("-").replace(".", "", 1).isdecimal()]
    steps = [above - below for above, below in pairwise(values)]
    return len(values) >= TICKS and steps[0] > 0 and all(isclose(step, steps[0], rel_tol=0.01) for step in steps)
