"""A chart may differ in its data alone, and its workbook must hold the same data."""

import datetime
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from unabridged.errors import UsageError
from unabridged.template.model import ChartData, Element
from unabridged.template.verifying import workbooks
from unabridged.template.verifying.proof import Proof, Side
from unabridged.template.verifying.verdict import Change
from unabridged.template.word.charts import caches
from unabridged.template.word.links import links_of
from unabridged.template.word.markup import Node, parse

#: ECMA-376 21.2.2: the points of a cache, the cells that they come from, and whether they are numbers or text.
_DATA = re.compile(
    rb"""<(?:\w+:)?ptCount\s[^<>]*/> | <((?:\w+:)?[fv])>[^<]*</\1> | <(?:\w+:)?pt\s[^<>]*> | (?<=>)\s+(?=<)
    | </?(?:\w+:)?(?:pt|lvl|(?:num|str|multiLvlStr)(?:Ref|Cache|Lit))/?>""",
    re.VERBOSE,
)


def compare(proof: Proof, wanted: Mapping[Element, ChartData] | None) -> None:
    for id, drawing in proof.old.survey.charts.items():
        if drawing in proof.pairs:
            with suppress(UsageError):  # one that can't be refreshed has nothing excused
                _compare(proof, id, drawing, wanted)


def _compare(proof: Proof, id: str, drawing: Element, wanted: Mapping[Element, ChartData] | None) -> None:
    before, after = proof.old.report.chart(drawing), proof.new.report.chart(proof.pairs[drawing])
    frame = next(parse(drawing.part, proof.old.parts[drawing.part], drawing.start, drawing.end).iter("chart"))
    part = links_of(proof.old.parts, drawing.part)[frame.get("id")].target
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
        _excuse(proof.old, one, other)
        _excuse(proof.new, other, other)
    for series in old.iter("ser"):
        for node in series.iter("dPt", "dLbl"):
            index = found.get("val") if (found := node.find("idx")) else ""
            if index.isdecimal() and int(index) >= len(after.categories):
                proof.old.excuse(part, node.start, node.end)
    workbooks.compare(proof, old, sources)


def _sources(root: Node) -> Iterator[Node]:
    for one in caches.plotted(root):
        yield from filter(None, (one.name, one.categories, one.values))


def _excuse(side: Side, source: Node, new: Node) -> None:
    for match in _DATA.finditer(source.data, source.start, source.end):
        side.excuse(source.part, *match.span())
    for code in source.iter("formatCode") if source.local != new.local else ():
        side.excuse(source.part, code.start, code.end)


def _agrees(found: ChartData, named: ChartData, before: ChartData, root: Node) -> bool:
    plotted = caches.plotted(root)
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
    return "; ".join(f"{name} {', '.join(map(caches.spelt, values))}".strip() for name, values in rows)
