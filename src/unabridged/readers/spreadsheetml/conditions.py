"""A sheet's conditional formats that strike cells out. They are in R1C1 notation, and their formats are CSS."""

import re
from collections.abc import Iterator

from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets.conditions import Rule, comparing_rule
from unabridged.readers.families.sheets.markup import area
from unabridged.readers.spreadsheetml.formulas import in_a1

_STRUCK = r"text-line-through\s*:\s*(?:single|double)"
_TESTS = {"Equal": "=", "NotEqual": "<>", "Less": "<", "LessOrEqual": "<=", "Greater": ">", "GreaterOrEqual": ">="}


def striking_rules(sheet: Element) -> Iterator[Rule]:
    for holder in sheet.iter("{*}ConditionalFormatting"):
        ranges = in_a1("=" + holder.findtext("{*}Range", "").strip(), 1, 1)[1:].replace("$", "")
        if not (areas := list(filter(None, map(area, ranges.split(","))))):
            continue
        for rule in holder.iterchildren("{*}Condition"):
            if any(re.search(_STRUCK, format.get("Style", "")) for format in rule.iterchildren("{*}Format")):
                formula = in_a1("=" + rule.findtext("{*}Value1", "").removeprefix("="), *areas[0][:2])[1:]
                test = rule.findtext("{*}Qualifier")
                yield comparing_rule(areas, _TESTS.get(test), formula) if test else Rule(areas, formula, areas[0][:2])
