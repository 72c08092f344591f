"""Excel workbooks, in memory."""

from xml.sax.saxutils import escape, quoteattr

import unabridged
from unabridged.addresses import column_letters
from unabridged.model import Grid

from builders.package import RELATIONSHIPS, package

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
NAMESPACES = f'xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}"'
SHEET = "xl/worksheets/sheet1.xml"
BOOK = "xl/workbook.xml"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"


def cell(reference, value):
    if isinstance(value, str):
        return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<c r="{reference}"><v>{value}</v></c>'


def rows(*values, top=1, left=1):
    """Rows of Python values, in which None is a blank."""
    return "".join(
        f'<row r="{number}">'
        + "".join(cell(f"{column_letters(at)}{number}", v) for at, v in enumerate(row, left) if v is not None)
        + "</row>"
        for number, row in enumerate(values, top)
    )


def worksheet(data="", before="", after=""):
    return f"<worksheet {NAMESPACES}>{before}<sheetData>{data}</sheetData>{after}</worksheet>"


def shared_strings(*items):
    return f'<sst xmlns="{MAIN}">{"".join(f"<si>{item}</si>" for item in items)}</sst>'


def styles(*formats):
    """Style 0 is General. Each format, a code or a built-in number, makes one more."""
    numbered = [(code, None) if isinstance(code, int) else (at, code) for at, code in enumerate(formats, 164)]
    codes = "".join(f'<numFmt numFmtId="{id}" formatCode={quoteattr(code)}/>' for id, code in numbered if code)
    cells = "".join(f'<xf numFmtId="{id}"/>' for id, _ in [(0, None), *numbered])
    return f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts><cellXfs>{cells}</cellXfs></styleSheet>'


def workbook(sheets, *, strings=None, style_sheet=None, settings="", states=None, types=None, parts=None, links=None):
    """`sheets` is one sheet's XML, which is named "S", or maps names to XML. `states` and `types` go by name."""
    sheets = {"S": sheets} if isinstance(sheets, str) else sheets
    parts, links = dict(parts or {}), dict(links or {})
    own, tabs = {}, ""
    for number, (name, xml) in enumerate(sheets.items(), 1):
        own[f"s{number}"] = ((types or {}).get(name, "worksheet"), f"worksheets/sheet{number}.xml")
        tabs += f'<sheet name={quoteattr(name)} state="{(states or {}).get(name, "visible")}" r:id="s{number}"/>'
        if xml is not None:
            parts[f"xl/worksheets/sheet{number}.xml"] = xml
    for type, xml in (("sharedStrings", strings), ("styles", style_sheet)):
        if xml is not None:
            own[type], parts[f"xl/{type}.xml"] = (type, f"{type}.xml"), xml
    parts[BOOK] = f"<workbook {NAMESPACES}>{settings}<sheets>{tabs}</sheets></workbook>"
    return package(BOOK, _TYPE, parts, {**links, BOOK: {**own, **links.get(BOOK, {})}})


def read(data, status="complete"):
    """The document, once its status is as expected and, when complete, the census and the yield agree exactly."""
    document = unabridged.extract(data)
    coverage = document.coverage
    assert coverage.status == status, coverage.omissions
    if status == "complete":
        assert coverage.extracted.cells == coverage.estimate.cells
        assert coverage.extracted.characters == coverage.estimate.characters
    return document


def body(document):
    """The Markdown after the opening of the sheet "S"."""
    return document.markdown().removeprefix("<!-- S -->\n\n## S\n\n")


def grids(document):
    return [block for part in document.parts for block in part.blocks() if isinstance(block, Grid)]


def cells(document):
    return {f"{column_letters(c.column)}{c.row}": c for grid in grids(document) for c in grid.cells()}


def shown(document):
    return {reference: found.shown for reference, found in cells(document).items()}


def losses(document):
    return [(o.subject, o.reason, o.count, o.address) for o in document.coverage.omissions if o.reason != "policy"]
