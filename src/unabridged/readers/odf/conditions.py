"""A sheet's conditional formats, which LibreOffice lists after its rows."""

import re
from collections.abc import Iterator, Sequence

from unabridged.addresses import column_letters
from unabridged.parsers.odf_divisions import Division, Divisions
from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets.conditional_formats import StrikeRule
from unabridged.readers.families.sheets.markup import Area, area
from unabridged.readers.families.sheets.rich_text import WHOLE_SHEET
from unabridged.readers.families.sheets.workbook import until_fault
from unabridged.readers.odf.formulas import excel_formula

_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SHEET_NAME = r"(?:'[^']*+'|(?<![^\s:])[^\s:'.]++)?\."


def conditional_formats(content: Divisions, sheet: Division) -> list[Element]:
    """A sheet's conditional formats. Finding them takes one more pass over a sheet that has any."""
    if not content.mentions(sheet, b":conditional-format "):
        return []
    elements = until_fault(content.rows(sheet), [])  # the sheet's own blocks name a fault
    return [one for element in elements for one in element.iterfind(f"{_CALC}conditional-formats/*")]


def areas_of(format: Element, attribute: str = "target-range-address") -> list[Area]:
    return [area(one) or WHOLE_SHEET for one in re.sub(_SHEET_NAME, "", format.get(_CALC + attribute, "")).split()]


def striking_rules(formats: Sequence[Element], striking: set[str]) -> Iterator[StrikeRule]:
    for format in formats:
        areas = areas_of(format)
        for rule in (one for one in format if one.get(_CALC + "apply-style-name") in striking):
            top, left = [*areas_of(rule, "base-cell-address"), *areas, WHOLE_SHEET][0][:2]
            own, (kind, _, inside) = f"{column_letters(left)}{top}", rule.get(_CALC + "value", "").partition("(")
            formula = {
                "formula-is": excel_formula("of:=" + inside[:-1])[1:],
                "contains-text": f"NOT(ISERROR(SEARCH({inside[:-1]},{own})))",
                "not-contains-text": f"ISERROR(SEARCH({inside[:-1]},{own}))",
                "begins-with": f"LEFT({own},LEN({inside[:-1]}))={inside[:-1]}",
            }.get(kind, own + (rule.get(_CALC + "value") or "?").replace("!=", "<>", 1))
            yield StrikeRule(areas, formula, (top, left))
