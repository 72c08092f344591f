"""Checks that a chart differs in its data alone, and that its embedded workbook holds the same data."""

import datetime
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from unabridged.errors import UsageError
from unabridged.readers.families.sheets.markup import Position, index, position
from unabridged.template.model import ChartData, Element, spliced
from unabridged.template.verifying.proof import Change, ComparedFile, Proof
from unabridged.template.word.charts import caches
from unabridged.template.word.charts.workbook import cell_name, cell_range, main_part, sheet_key, unpacked
from unabridged.template.word.markup import Node, parse
from unabridged.template.word.package import relationships_of

#: ECMA-376 21.2.2: the points of a cache, the cells that they come from, and whether they are numbers or text.
_DATA = re.compile(
    rb"""<(?:\w+:)?ptCount\s[^<>]*/> | <((?:\w+:)?[fv])>[^<]*</\1> | <(?:\w+:)?pt\s[^<>]*> | (?<=>)\s+(?=<)
    | </?(?:\w+:)?(?:pt|lvl|(?:num|str|multiLvlStr)(?:Ref|Cache|Lit))/?>""",
    re.VERBOSE,
)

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


def compare(proof: Proof, wanted: Mapping[Element, ChartData] | None) -> None:
    for id, drawing in proof.old.inventory.charts.items():
        if drawing in proof.pairs:
            with suppress(UsageError):  # one that can't be refreshed has no bytes allowed to differ
                _compare(proof, id, drawing, wanted)


def _compare(proof: Proof, id: str, drawing: Element, wanted: Mapping[Element, ChartData] | None) -> None:
    before, after = proof.old.report.chart(drawing), proof.new.report.chart(proof.pairs[drawing])
    frame = next(parse(drawing.part, proof.old.parts[drawing.part], drawing.start, drawing.end).iter("chart"))
    part = relationships_of(proof.old.parts, drawing.part)[frame.get("id")].target
    if part not in proof.new.parts or len(before.series) != len(after.series):
        return
    old, new = parse(part, proof.old.parts[part]), parse(part, proof.new.parts[part])
    named = (wanted or {}).get(drawing)
    if named and not _agrees(after, named, before, new):
        proof.differ(drawing, f"{id} should show {_shown(named)}", _shown(before), _shown(after))
    elif before != after and wanted is not None and not named:
        proof.differ(drawing, f"{id} changed, which the values do not name", _shown(before), _shown(after))
    elif before != after:
        proof.changes.append(Change("chart", id, _shown(before), _shown(after)))
    elif not named:
        return
    sources = list(zip(_sources(old), _sources(new), strict=False))
    for one, other in sources:
        _allow(proof.old, one, other)
        _allow(proof.new, other, other)
    for series in old.iter("ser"):
        for node in series.iter("dPt", "dLbl"):
            index = found.get("val") if (found := node.find("idx")) else ""
            if index.isdecimal() and int(index) >= len(after.categories):
                proof.old.allow(part, node.start, node.end)
    _compare_workbook(proof, old, sources)


def _sources(root: Node) -> Iterator[Node]:
    for one in caches.plotted_series(root):
        yield from filter(None, (one.name, one.categories, one.values))


def _allow(side: ComparedFile, source: Node, new: Node) -> None:
    for match in _DATA.finditer(source.data, source.start, source.end):
        side.allow(source.part, *match.span())
    for code in source.iter("formatCode") if source.local != new.local else ():
        side.allow(source.part, code.start, code.end)


def _agrees(found: ChartData, named: ChartData, before: ChartData, root: Node) -> bool:
    plotted = caches.plotted_series(root)
    names = [series.name for series in before.series]
    ordered = named.in_order_of(before) if len(named.series) == len(names) else named.series
    has_categories = any(one.categories for one in plotted)
    if has_categories and list(map(_meaning, found.categories)) != list(map(_meaning, named.categories)):
        return False
    return len(ordered) == len(found.series) and all(
        list(one.values) == list(other.values) and one.name == ((plot.name and other.name) or name)
        for one, other, name, plot in zip(found.series, ordered, names, plotted, strict=False)
    )


def _meaning(category: object) -> object:
    if (number := caches.number(str(category))) is not None:
        return number
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(str(category))
    return category


def _shown(data: ChartData) -> str:
    rows = [("", data.categories), *data.series]
    return "; ".join(f"{name} {', '.join(map(caches.as_text, values))}".strip() for name, values in rows)


def _compare_workbook(proof: Proof, chart: Node, sources: Sequence[tuple[Node, Node]]) -> None:
    """Check that a workbook differs only in the drawn cells. `sources` pairs the old and new references to them."""
    data = chart.find("externalData")
    link = relationships_of(proof.old.parts, chart.part).get(data.get("id")) if data else None
    name = link.target if link else ""
    drawn = _drawn(proof, chart.part, sources)
    if name.lower().endswith(".xlsb") or not all(
        side.parts.get(name, b"").startswith(b"PK") for side in (proof.old, proof.new)
    ):
        return
    proof.settled.add(name)
    old, new = unpacked(name, proof.old.parts[name]), unpacked(name, proof.new.parts[name])
    sheets = {part: drawn[title] for title, part in _sheets(old).items() if title in drawn}
    tables = {link.target for part in sheets for link in relationships_of(old, part).values() if link.type == "table"}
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
            title = sheet_key(cell_range(before).sheet)
            points = {node.get("idx"): value.text for node in other.iter("pt") if (value := node.find("v"))}
            for cell in _cells(before):
                drawn[title].setdefault(cell, "")
            drawn[title].update((cell, points.get(str(at), "")) for at, cell in enumerate(_cells(after)))
    return drawn


def _origin(formula: str) -> tuple[str, int, int]:
    sheet, area = cell_range(formula)
    return sheet, area.top, area.left


def _cells(formula: str) -> list[Position]:
    top, left, height, width = cell_range(formula).area
    return [(top + row, left + column) for row in range(height) for column in range(width)]


def _sheets(parts: Parts) -> dict[str, str]:
    main = main_part(parts)
    links, sheets = relationships_of(parts, main), parse(main, parts[main]).iter("sheet") if main in parts else ()
    return {node.get("name").lower(): links[node.get("id")].target for node in sheets if node.get("id") in links}


def _without_data(
    proof: Proof, place: str, old: Node, new: Node, drawn: Mapping[Position, str], parts: Parts
) -> tuple[bytes, bytes]:
    """Check the drawn cells of a sheet, and return its old and new XML without them."""
    before, after = _chosen(old, drawn), _chosen(new, drawn)
    linked = (
        link.target for link in relationships_of(parts, main_part(parts)).values() if link.type == "sharedStrings"
    )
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
