"""Check boxes and option buttons stand in their cells, with their state."""

import struct

import unabridged
from unabridged.coverage.output import OutputCounter

from builders import odf, xls, xlsb, xlsx
from builders.package import RELATIONSHIPS

TICKED = "<x:Checked>1</x:Checked>"
CHECK_BOX = bytes.fromhex("401DD28B42ECCE119E0D00AA006002F3")
#: Its mask has the display style, the size, the value and the caption.
ACTIVEX = CHECK_BOX + struct.pack("<4xQB3xII8x", 0xC00140, 4, 1 << 31 | 1, 1 << 31 | 4) + b"1\0\0\0Paid"


def table(data):
    document = unabridged.extract(data)
    assert document.coverage.status == "complete", document.coverage.omissions
    return xlsx.body(document).partition("\n\n")[2].replace("| --- | --- |\n", "")


def shape(anchor, inside="", text="", type="Checkbox", id="", style=""):
    return (
        f'<v:shape id="{id}" style="{style}"><v:textbox><div>{text}</div></v:textbox>'
        f'<x:ClientData ObjectType="{type}"><x:Anchor>{anchor}</x:Anchor>{inside}</x:ClientData></v:shape>'
    )


def drawing(*shapes):
    return f'<xml xmlns:v="urn:v" xmlns:x="urn:x">{"".join(shapes)}</xml>'


def book(*shapes, rows=None, after="", parts=None, links=None, more_links=None):
    return xlsx.workbook(
        xlsx.worksheet(rows or xlsx.rows(["pump", None], ["flares", None]), after=after),
        parts={"xl/v.vml": drawing(*shapes), **(parts or {})},
        links={xlsx.SHEET: {"v": ("vmlDrawing", "../v.vml"), **(links or {})}, **(more_links or {})},
    )


def test_a_box_stands_in_the_row_of_its_middle():
    boxes = shape("1,4,0,1,1,60,1,2", TICKED), shape("0,60,0,18,1,58,2,1"), shape("1,0,2,0,1,60,2,19", text="Radio")
    assert table(book(*boxes)) == "| pump | ☒ |\n| flares | ☐ |\n|  | ☐ Radio |\n"


def test_a_box_on_an_empty_cell_makes_up_for_no_lost_cell():
    account = OutputCounter()
    for grid in xlsx.grids(unabridged.extract(book(shape("1,4,0,1,1,60,1,2"), shape("0,0,1,0,0,20,1,19")))):
        account.add(grid)
    assert account.extracted.cells == 2


def test_hidden_and_low_rows_take_no_box_from_their_neighbours():
    rows = xlsx.rows(["old", "x"], ["pump", None]).replace('<row r="1"', '<row r="1" hidden="1"')
    boxes = shape("1,0,0,0,1,60,2,0", TICKED), shape("1,0,0,0,1,60,1,0")
    assert table(book(*boxes, rows=rows)) == "| [hidden row] old | [hidden: ☐] x |\n| pump | ☒ |\n"


def test_boxes_share_a_cell_with_each_other_and_with_its_text():
    yes, no = shape("1,0,0,0,1,30,0,19", TICKED, "Yes", "Radio"), shape("1,30,0,0,1,60,0,19", "", "No", "Radio")
    mixed = shape("0,0,1,0,0,20,1,19", "<x:Checked>2</x:Checked>")
    unseen = shape("1,0,1,0,1,20,1,19", style="visibility:hidden")
    assert table(book(yes, no, mixed, unseen)) == "| pump | ☒ Yes ☐ No |\n| ▣ flares | [hidden: ☐] |\n"


def test_libreoffice_keeps_the_state_only_in_the_controls_own_part():
    data = book(
        shape("1,4,0,1,2,-32,1,-2"),
        shape("1,4,1,1,2,-32,2,-2"),
        after='<controls><control shapeId="1001" r:id="a"/><control shapeId="1002" r:id="b"/></controls>',
        parts={"xl/a.xml": '<p objectType="CheckBox"/>', "xl/b.xml": '<p objectType="CheckBox" checked="Checked"/>'},
        links={name: ("ctrlProp", f"../{name}.xml") for name in "ab"},
    )
    assert table(data) == "| pump | ☐ |\n| flares | ☒ |\n"


def test_activex_controls_in_a_stream_and_in_elements():
    start = f'<ocx xmlns:r="{RELATIONSHIPS}" classid="{{8BD21D40-EC42-11CE-9E0D-00AA006002F3}}"'
    data = book(
        shape("1,0,0,0,1,60,0,19", type="Pict", id="_x0000_s1025"),
        shape("1,0,1,0,1,60,1,19", type="Pict", id="_x0000_s1026"),
        after='<controls><control shapeId="1025" r:id="a"/><control shapeId="1026" r:id="b"/></controls>',
        parts={
            "xl/a.xml": f'{start} r:id="s"/>',
            "xl/a.bin": ACTIVEX,
            "xl/b.xml": f'{start}><ocxPr name="Value" value="0"/></ocx>',
        },
        links={name: ("control", f"../{name}.xml") for name in "ab"},
        more_links={"xl/a.xml": {"s": ("activeXControlBinary", "a.bin")}},
    )
    assert table(data) == "| pump | ☒ Paid |\n| flares | ☐ |\n"


def test_a_cell_that_is_a_check_box():
    styles = xlsx.styles().replace("</cellXfs>", '<xf><extLst><ext><xfComplement i="0"/></ext></extLst></xf></cellXfs>')
    sheet = xlsx.worksheet('<row r="1"><c r="A1" s="1" t="b"><v>1</v></c><c r="B1" s="1" t="b"><v>0</v></c></row>')
    cells = xlsx.cells(xlsx.read(xlsx.workbook(sheet, style_sheet=styles))).values()
    assert [(cell.shown, cell.value) for cell in cells] == [("☒", True), ("☐", False)]


def test_xlsb():
    parts, links = {"xl/v.vml": drawing(shape("1,0,0,0,1,60,0,19", TICKED))}, {"v": ("vmlDrawing", "../v.vml")}
    assert (
        table(xlsb.sheet(xlsb.row(0), xlsb.label(0, "pump"), parts=parts, links={xlsb.SHEET: links}))
        == "| pump | ☒ |\n"
    )


def test_xls():
    excel = xls.shape(11, 1, row=0, text="Paid", fields=xls.shorts(0x12, 8, 1, 0, 0, 0))
    libreoffice = xls.shape(12, 2, row=1, fields=xls.shorts(0x0A, 8, 1, 0, 0, 0))
    activex = xls.shape(8, 3, row=2, fields=xls.shorts(8, 2, 0x20, 9, 10, 0, 0, 0, len(ACTIVEX), 0))
    labels = [xls.label(row, 1, text) for row, text in enumerate("abc")]
    data = xls.sheet(*labels, excel, libreoffice, activex, xls.shape(11, 4, row=3), streams={"Ctls": ACTIVEX})
    assert table(data) == "| ☒ Paid | a |\n| ☒ | b |\n| ☒ Paid | c |\n| ☐ |  |\n"


def test_ods_controls_that_are_anchored_to_a_cell_or_to_the_page():
    def control(id, x, y):
        return f'<draw:control draw:control="{id}" svg:x="{x}pt" svg:y="{y}pt" svg:height="10pt"/>'

    forms = '<form:checkbox form:id="a" form:current-state="checked" form:label="Paid"/><form:radio form:id="b"/>'
    start = f"<office:forms>{forms}</office:forms><table:shapes>{control('b', 66, 14)}</table:shapes>"
    first = odf.row(odf.cell("pump"), f"<table:table-cell>{control('a', 2, 1)}</table:table-cell>")
    data = odf.zipped("spreadsheet", odf.table(start, first, odf.row(odf.cell("flares"))))
    assert table(data) == "| pump | ☒ Paid |\n| flares | ☐ |\n"
