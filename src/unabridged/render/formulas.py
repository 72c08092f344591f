"""Writes a cell's formula beside its value, as a spreadsheet program shows it."""

import re

from unabridged.model import UNDECODED_FORMULA, SheetCell
from unabridged.render import escape

# A file marks newer functions and their parameters with prefixes that no program shows ([MS-XLSX] 2.2.2).
_STORED_FORM = re.compile(
    r"""("[^"]*+"|'[^']*+')|_xlfn\.ANCHORARRAY\(([^()]++)\)|_xlfn\.SINGLE\(([^()]++)\)|\b_xl(?:fn|ws|pm|udf)\."""
)


def as_typed(formula: str) -> str:
    """The formula as its author sees it: `=_xlfn.SORT(_xlfn.ANCHORARRAY(A1))` is `=SORT(A1#)`."""
    if "_xl" not in formula:
        return formula
    return _STORED_FORM.sub(lambda m: f"{m[2]}#" if m[2] else f"@{m[3]}" if m[3] else m[1] or "", formula)


def formula_code(formula: str) -> str:
    """The formula as a code span (CommonMark 6.1) on one line, in which nothing is markup."""
    if formula == UNDECODED_FORMULA:
        return "[formula not shown]"
    text = escape.visible(re.sub(r"[\t\n\f\r\u2028\u2029]+", " ", as_typed(formula)).strip())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{text}{fence}" if len(fence) == 1 else f"{fence} {text} {fence}"


def is_uncalculated(cell: SheetCell) -> bool:
    """Whether the file has no result for the cell's formula, so that the cell shows the formula itself."""
    return cell.value is None and bool(cell.formula) and cell.formula in cell.shown
