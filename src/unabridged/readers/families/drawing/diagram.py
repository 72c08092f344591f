"""SmartArt (ECMA-376 Part 1, 21.4) as a nested list, from its data model. The drawing beside it is a copy."""

from collections import defaultdict
from collections.abc import Iterator

from unabridged.model import Block, Box, Gap, ListItem
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.drawing.files import blip_figure
from unabridged.readers.families.drawing.markup import A, Origin, child, integer
from unabridged.readers.families.drawing.text import read_text
from unabridged.readers.families.slides.text import join_text

_D = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
#: Deeper points are listed at this depth, so that indentation does not grow with the square of a chain's length.
_DEEPEST = 16


def read_diagram(package: Package, part: str) -> list[Block]:
    origin, model = Origin(package, part), package.xml(part)
    blocks = list(_items(origin, model))
    blocks += [blip_figure(origin, blip, "") for blip in model.iter(A + "blip")]
    return [Box(blocks, label="Diagram", locator=part)] if blocks else []


def _items(origin: Origin, model: Element) -> Iterator[Block]:
    """Depth first from the root, and then whatever no connection reaches."""
    points = list(model.iter(_D + "pt"))
    by_id = {point.get("modelId", ""): point for point in points}
    below = _connections(model)
    reached = {name for names in below.values() for name in names}
    starts = sorted(points, key=lambda point: (point.get("type") != "doc", point.get("modelId") in reached))
    stack = [(point, 0) for point in reversed(starts)]
    seen: set[Element] = set()
    while stack:
        point, depth = stack.pop()
        if point in seen:
            continue
        seen.add(point)
        body = child(point, _D + "t")
        blocks = [] if body is None else read_text(origin, body)
        text, spans = join_text(blocks)
        if text:
            yield ListItem(text, spans, depth=depth)
            depth = min(depth + 1, _DEEPEST)
        yield from (block for block in blocks if isinstance(block, Gap))
        stack += [(by_id[name], depth) for name in reversed(below.pop(point.get("modelId", ""), [])) if name in by_id]


def _connections(model: Element) -> dict[str, list[str]]:
    """For each point, those below it in order. The text on a line or an arrow is a point before or after a child."""
    links = [link for link in model.iter(_D + "cxn") if link.get("type", "parOf") == "parOf"]
    below: dict[str, list[str]] = defaultdict(list)
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        below[link.get("srcId", "")] += filter(None, map(link.get, ("parTransId", "destId", "sibTransId")))
    return below
