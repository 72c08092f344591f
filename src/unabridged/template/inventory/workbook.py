"""Writes rows of text as a workbook of one sheet (ECMA-376 Part 1, 18), with a header that stays in view."""

import io
import re
import zipfile
from collections.abc import Sequence

from unabridged.addresses import column_letters
from unabridged.errors import UsageError
from unabridged.readers.families.sheets.markup import LAST_ROW
from unabridged.template.word.markup import NOT_XML, escaped

#: The most characters that Excel allows in a cell, counted in UTF-16.
_LONGEST_TEXT = 32_767
#: The widths of columns, in characters.
_NARROWEST, _WIDEST, _PADDING = 12, 60, 3
#: 22.9.2.19: what XML can't hold is written as `_x0001_`, and so is an underscore that would be read as that.
_TO_ESCAPE = re.compile(rf"_(?=x[0-9A-Fa-f]{{4}}_)|{NOT_XML.pattern}")

_OPEN_XML = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_OPEN_XML}/spreadsheetml/2006/main"'
_LINKS = f"{_OPEN_XML}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_HEADER_STYLE, _TEXT_STYLE = 1, 2
#: Number format 49 is Text (18.8.30), in which a spreadsheet leaves what is typed as it is.
_TEXT_FORMAT = (
    '<xf numFmtId="49" fontId="{}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"'
    ' applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>'
)
_FONT = '<sz val="11"/><name val="Calibri"/>'
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_OPEN_XML}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Slots" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>'
    f'<Relationship Id="rId2" Type="{_LINKS}/styles" Target="styles.xml"/></Relationships>',
    "xl/styles.xml": f'<styleSheet {_MAIN}><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf numFmtId="0" fontId="0"/></cellStyleXfs>'
    '<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    f"{_TEXT_FORMAT.format(1)}{_TEXT_FORMAT.format(0)}</cellXfs>"
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}


def workbook(rows: Sequence[Sequence[str]]) -> bytes:
    """An xlsx file in which every cell is text. The first row is the header."""
    if len(rows) > LAST_ROW:
        raise UsageError(f"a sheet has no room for {len(rows):,} rows. Write CSV or JSON instead.")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, xml in (_PARTS | {"xl/worksheets/sheet1.xml": _sheet(rows)}).items():
            declared = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + xml
            archive.writestr(zipfile.ZipInfo(name), declared, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _sheet(rows: Sequence[Sequence[str]]) -> str:
    widths = (min(max(max(map(len, column)) + _PADDING, _NARROWEST), _WIDEST) for column in zip(*rows, strict=True))
    columns = "".join(
        f'<col min="{at}" max="{at}" width="{width}" style="{_TEXT_STYLE}" customWidth="1"/>'
        for at, width in enumerate(widths, 1)
    )
    data = "".join(_row(number, row) for number, row in enumerate(rows, 1))
    area = f"A1:{column_letters(len(rows[0]))}{len(rows)}"
    return (
        f'<worksheet {_MAIN}><dimension ref="{area}"/><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>{data}</sheetData>"
        f'<ignoredErrors><ignoredError sqref="{area}" numberStoredAsText="1" twoDigitTextYear="1"/></ignoredErrors>'
        "</worksheet>"
    )


def _row(number: int, texts: Sequence[str]) -> str:
    style, cells = _HEADER_STYLE if number == 1 else _TEXT_STYLE, []
    for column, text in enumerate(texts, 1):
        if len(text.encode("utf-16-le", "surrogatepass")) > 2 * _LONGEST_TEXT:
            raise UsageError(f"{texts[0]} has more text than a workbook's cell holds. Write CSV or JSON instead.")
        content = escaped(_TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        string = f' t="inlineStr"><is><t xml:space="preserve">{content}</t></is></c>' if text else "/>"
        cells.append(f'<c r="{column_letters(column)}{number}" s="{style}"{string}')
    return f'<row r="{number}">{"".join(cells)}</row>'
