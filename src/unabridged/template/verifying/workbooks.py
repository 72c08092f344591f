"""A chart's embedded workbook may differ in the cells that the chart draws, and in what records their extent."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from unabridged.readers.families.sheets.markup import Position, index, position
from unabridged.template.patches import spliced
from unabridged.template.verifying.proof import Proof
from unabridged.template.word.charts import caches
from unabridged.template.word.charts.sheet import cell_name
from unabridged.template.word.charts.workbook import main_part, sheet_key, stretch, unpacked
from unabridged.template.word.links import links_of
from unabridged.template.word.markup import Node, parse

Parts = Mapping[str, bytes]

#: ECMA-376 18.2, 18.3 and 18.5: what follows from the data's extent, or asks Excel to calculate again.
_DERIVED = {
    "sheet": re.compile(
        rb'<(?:\w+:)?dimension\s[^>]*>|\sspans="[^"]*"|<((?:\w+:)?row) r="\d+"(?: spans="[^"]*")?></\1>'
    ),
    "table": re.compile(
        rb'\s(?:ref|count)="[^"]*"|<(?:\w+:)?tableColumn\s[^>]*/>|<((?:\w+:)?sortState)\s(?:[^>]*/>|.*?</\1>)'
    ),
    "other": re.compile(rb'\sfullCalcOnLoad="[^"]*"|<(?:\w+:)?(?:Override|Relationship)\s[^>]*calcChain[^>]*>'),
}


def compare(proof: Proof, chart: Node, sources: Sequence[tuple[Node, Node]]) -> None:
    """`sources` pairs each old reference to cells with the new one."""
    data = chart.find("externalData")
    link = links_of(proof.old.parts, chart.part).get(data.get("id")) if data else None
    name = link.target if link else ""
    drawn = _drawn(proof, chart.part, sources)
    if name.lower().endswith(".xlsb") or not all(
        side.parts.get(name, b"").startswith(b"PK") for side in (proof.old, proof.new)
    ):
        return
    proof.settled.add(name)
    old, new = unpacked(name, proof.old.parts[name]), unpacked(name, proof.new.parts[name])
    sheets = {part: drawn[title] for title, part in _sheets(old).items() if title in drawn}
    tables = {link.target for part in sheets for link in links_of(old, part).values() if link.type == "table"}
    for part in {**old, **new}:
        place = f"{name}/{part}"
        if part not in old or part not in new:
            if part in new or not part.endswith("calcChain.xml"):
                proof.differ(place, f"the part was {'added' if part in new else 'removed'}")
            continue
        one, other = old[part], new[part]
        if part in sheets:
            one, other = _without_data(proof, place, parse(part, one), parse(part, other), sheets[part], new)
        derived = _DERIVED["sheet" if part in sheets else "table" if part in tables else "other"]
        if one != other and (one := derived.sub(b"", one)) != (other := derived.sub(b"", other)):
            texts = one.decode(errors="replace"), other.decode(errors="replace")
            proof.differ(place, "changed outside the chart's data", *texts)


def _drawn(proof: Proof, place: str, sources: Sequence[tuple[Node, Node]]) -> dict[str, dict[Position, str]]:
    """By sheet, the text that each cell must have. One that the chart no longer draws must be empty."""
    drawn: dict[str, dict[Position, str]] = defaultdict(dict)
    for one, other in sources:
        before, after = (node.text if (node := source.find("f")) else "" for source in (one, other))
        if bool(before) != bool(after) or (before != after and _origin(before) != _origin(after)):
            proof.differ(place, "the chart draws other cells", before, after)
        elif before:
            title = sheet_key(stretch(before).sheet)
            points = {node.get("idx"): value.text for node in other.iter("pt") if (value := node.find("v"))}
            for cell in _cells(before):
                drawn[title].setdefault(cell, "")
            drawn[title].update((cell, points.get(str(at), "")) for at, cell in enumerate(_cells(after)))
    return drawn


def _origin(formula: str) -> tuple[str, int, int]:
    sheet, area = stretch(formula)
    return sheet, area.top, area.left


def _cells(formula: str) -> list[Position]:
    top, left, height, width = stretch(formula).area
    return [(top + row, left + column) for row in range(height) for column in range(width)]


def _sheets(parts: Parts) -> dict[str, str]:
    main = main_part(parts)
    links, sheets = links_of(parts, main), parse(main, parts[main]).iter("sheet") if main in parts else ()
    return {node.get("name").lower(): links[node.get("id")].target for node in sheets if node.get("id") in links}


def _without_data(
    proof: Proof, place: str, old: Node, new: Node, drawn: Mapping[Position, str], parts: Parts
) -> tuple[bytes, bytes]:
    before, after = _chosen(old, drawn), _chosen(new, drawn)
    linked = (link.target for link in links_of(parts, main_part(parts)).values() if link.type == "sharedStrings")
    strings = [_text(item) for part in linked if part in parts for item in parse(part, parts[part]).findall("si")]
    styles = {"", *(cell.get("s") for cell in before.values())}
    for at, expected in drawn.items():
        cell, was = after.get(at), before.get(at)
        found = _value(cell, strings) if cell else ""
        numbers = caches.number(found), caches.number(expected)
        if found != expected and (numbers[0] is None or numbers[1] is None or not math.isclose(numbers[0], numbers[1])):
            proof.differ(f"{place}!{cell_name(at)}", f"the chart shows {expected!r}, and its workbook has {found!r}")
        elif cell and (not was or cell.raw != was.raw) and (cell.find("f") or cell.get("s") not in styles):
            proof.differ(f"{place}!{cell_name(at)}", "the cell has a new formula or style", "", cell.raw.decode())
    return (
        spliced(old.data, [cell.replaced() for cell in before.values()]),
        spliced(new.data, [cell.replaced() for cell in after.values()]),
    )


def _chosen(sheet: Node, wanted: Collection[Position]) -> dict[Position, Node]:
    cells, number = {}, 0
    for row in sheet.iter("row"):
        number, column = index(row.get("r")) or number + 1, 0
        for cell in row.findall("c"):
            column = found[1] if (found := position(cell.get("r"))) else column + 1
            if (number, column) in wanted:
                cells[number, column] = cell
    return cells


def _text(node: Node) -> str:
    return "".join(text.text for text in node.iter("t")).replace("_x005F_", "_")


def _value(cell: Node, strings: Sequence[str]) -> str:
    text = value.text if (value := cell.find("v")) else _text(cell)
    return strings[int(text)] if cell.get("t") == "s" and text.isdecimal() and int(text) < len(strings) else text
