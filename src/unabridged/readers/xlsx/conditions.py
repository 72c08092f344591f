"""A sheet's conditional formats (18.3.1.18), and those that Excel 2010 keeps in an extension."""

from collections.abc import Iterator

from unabridged.model.spans import STRIKE
from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets.conditions import Rule, comparing_rule
from unabridged.readers.families.sheets.markup import area, index
from unabridged.readers.xlsx.styles import Styles

_TESTS = {
    "equal": "=", "notEqual": "<>", "lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}  # fmt: skip


def striking_rules(sheet: Element, styles: Styles) -> Iterator[Rule]:
    for holder in sheet.iter("{*}conditionalFormatting"):
        areas = list(filter(None, map(area, (holder.get("sqref") or holder.findtext("{*}sqref") or "").split())))
        for rule in holder.iterchildren("{*}cfRule") if areas else ():
            own = rule.find("{*}dxf")
            if index(rule.get("dxfId")) in styles.striking or (own is not None and STRIKE in styles.font(own).styles):
                formula = rule.findtext("{*}formula") or rule.findtext("{*}f") or ""
                if rule.get("type") == "cellIs":
                    yield comparing_rule(areas, _TESTS.get(rule.get("operator", "")), formula)
                else:
                    yield Rule(areas, formula, areas[0][:2])
