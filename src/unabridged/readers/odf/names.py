"""A spreadsheet's named ranges and expressions (9.4.11), and its database ranges (9.4.14)."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.odf import TABLE
from unabridged.parsers.odf_divisions import sheets
from unabridged.parsers.xml import Element
from unabridged.readers.odf.formulas import excel_formula, reference
from unabridged.source import Source


def defined_names(source: Source) -> dict[str, str]:
    """Each with its formula in A1 form. A sheet's own name is given as Sheet!name."""
    content = source.shared(sheets)
    names = dict(_defined(content.rest.root, ""))
    for sheet in content.all:
        if content.mentions(sheet, b"named-expressions"):
            with suppress(DamagedError):  # the sheet names the fault
                for table in deque(content.rows(sheet), 1):
                    names.update(_defined(table, sheet.tag.get(TABLE + "name", "") + "!"))
    return names


def _defined(root: Element, prefix: str) -> Iterator[tuple[str, str]]:
    for element in root.iter(TABLE + "named-range", TABLE + "named-expression", TABLE + "database-range"):
        address = element.get(TABLE + "cell-range-address") or element.get(TABLE + "target-range-address")
        formula = reference(address) if address else excel_formula(element.get(TABLE + "expression", ""))[1:]
        yield prefix + element.get(TABLE + "name", ""), formula
