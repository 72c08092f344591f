"""What a cell's style does to its meaning, in each format."""

import struct

import pytest

import unabridged
from unabridged.cache import codec

from builders import odf, spreadsheetml, xls, xlsb, xlsx
from builders.xlsx import MAIN, body, read

WHITE, BLUE = '<color rgb="FFFFFFFF"/>', '<patternFill patternType="solid"><fgColor rgb="FF0000FF"/></patternFill>'


def styles(font="", fill="", code="General", more=""):
    """Style 1 has these."""
    return (
        f"""<styleSheet xmlns="{MAIN}"><numFmts><numFmt numFmtId="164" formatCode='{code}'/></numFmts>"""
        f"<fonts><font/><font>{font}</font></fonts><fills><fill/><fill>{fill}</fill></fills>"
        f'<cellXfs><xf/><xf numFmtId="164" fontId="1" fillId="1"/></cellXfs>{more}</styleSheet>'
    )


def line(document):
    return body(document).split("\n")[2]


def styled(style_sheet, after="", **more):
    cells = '<c r="A1" s="1" t="s"><v>0</v></c><c r="B1" s="1"><v>0</v></c>'
    sheet = xlsx.worksheet(f'<row r="1">{cells}</row>', after=after)
    return xlsx.workbook(sheet, strings=xlsx.shared_strings("<t>a</t>"), style_sheet=style_sheet, **more)


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ({"font": "<strike/>"}, "| ~~a~~ | ~~0~~ |"),
        ({"font": '<strike val="0"/>'}, "| a | 0 |"),
        ({"font": WHITE}, "| [hidden: a] | [hidden: 0] |"),
        ({"font": '<color theme="0"/>'}, "| [hidden: a] | [hidden: 0] |"),
        ({"font": '<color theme="0" tint="-0.25"/>'}, "| a | 0 |"),
        ({"font": '<color indexed="12"/>', "fill": BLUE}, "| [hidden: a] | [hidden: 0] |"),
        ({"font": WHITE, "fill": BLUE}, "| a | 0 |"),
        ({"font": '<color theme="1"/>', "fill": '<patternFill patternType="solid"/>'}, "| [hidden: a] | [hidden: 0] |"),
        ({"font": WHITE, "fill": "<gradientFill/>"}, "| a | 0 |"),
        ({"font": WHITE, "code": "[Red]0"}, "| [hidden: a] | 0 |"),
        ({"code": ";;;"}, "| [hidden: a] | [hidden: 0] |"),
        ({"code": "0;-0;"}, "| a | [hidden: 0] |"),
        ({"code": "0;-0;[White]0"}, "| a | [hidden: 0] |"),
        ({"code": '"Dr "@'}, "| Dr a | 0 |"),
        ({"code": '0;0;"nil";"n/a"'}, "| n/a [hidden: a] | nil |"),
    ],
)
def test_a_style_strikes_hides_or_adds_to_its_cells(style, shown):
    document = read(styled(styles(**style)))
    assert line(document) == shown
    assert [cell.value for cell in xlsx.cells(document).values()] == ["a", 0]


def test_white_text_is_ordinary_where_a_table_or_a_condition_may_fill_its_cell():
    conditional = '<conditionalFormatting sqref="B1:B9"><cfRule/></conditionalFormatting>'
    assert line(read(styled(styles(WHITE), conditional))) == "| [hidden: a] | 0 |"
    table = {"parts": {"xl/t.xml": '<table ref="A1:A9"/>'}, "links": {xlsx.SHEET: {"t": ("table", "../t.xml")}}}
    assert line(read(styled(styles(WHITE), **table))) == "| a | [hidden: 0] |"


def test_a_run_has_its_own_font_and_the_rest_has_the_cells():
    runs = (
        "<r><t>old </t></r><r><rPr><b/></rPr><t>10</t></r>"
        f'<r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><r><rPr>{WHITE}</rPr><t> key</t></r>'
    )
    sheet = xlsx.worksheet(f'<row r="1"><c r="A1" s="1" t="inlineStr"><is>{runs}</is></c></row>')
    document = read(xlsx.workbook(sheet, style_sheet=styles("<strike/>")))
    assert line(document) == "~~old~~ 10<sup>6</sup> [hidden: key]"


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ("", "| 1 | ~~2~~ |\n| --- | --- |\n| ~~3~~ | ~~4~~ |\n"),
        ("<fileVersion/>", "| 1 | 2 |\n| --- | --- |\n| 3 | 4 |\n"),
    ],
)
def test_a_library_strikes_cells_by_their_row_or_column(settings, shown):
    rows = xlsx.rows([1, 2], [3, 4]).replace('<row r="2"', '<row r="2" s="1" customFormat="1"')
    sheet = xlsx.worksheet(rows, before='<cols><col min="2" max="2" style="1"/></cols>')
    assert body(read(xlsx.workbook(sheet, style_sheet=styles("<strike/>"), settings=settings))).endswith(shown)


def conditional(rule, formula):
    after = f'<conditionalFormatting sqref="A1:A2"><cfRule dxfId="0" {rule}><formula>{formula}</formula></cfRule>'
    sheet = xlsx.worksheet(xlsx.rows(["tar", "Done"], ["rope", None]), after=after + "</conditionalFormatting>")
    return xlsx.workbook(sheet, style_sheet=styles(more="<dxfs><dxf><font><strike/></font></dxf></dxfs>"))


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        ('type="expression"', '$B1="done"'),
        ('type="expression"', 'B1&lt;&gt;""'),
        ('type="expression"', "NOT(ISBLANK($B1))"),
        ('type="expression"', '($B1="done")'),
        ('type="expression"', 'OR($B1="a,)", AND($B1="Done",NOT($C1&gt;0)))'),
        ('type="expression"', 'ISNUMBER(SEARCH("on",$B1))'),
        ('type="beginsWith"', 'LEFT(A1,LEN("ta"))="ta"'),
        ('type="beginsWith"', 'LEFT(A1,2)="TA"'),
        ('type="notContainsText"', 'ISERROR(SEARCH("op",A1))'),
        ('type="cellIs" operator="equal"', '"tar"'),
        ('type="containsText"', 'NOT(ISERROR(SEARCH("AR",A1)))'),
    ],
)
def test_a_conditional_format_strikes(rule, formula):
    assert body(read(conditional(rule, formula))).endswith("| ~~tar~~ | Done |\n| --- | --- |\n| rope |  |\n")


@pytest.mark.parametrize(
    "formula", ["B1&lt;TODAY()", "OR(B1,B2)", "(B1)=(C1)", 'LEFT(A1,1)="ta"', 'ISERROR(SEARCH("t*",A1))', "AND()"]
)
def test_a_striking_rule_that_is_not_worked_out_is_a_doubt(formula):
    document = read(conditional('type="expression"', formula), "provisional")
    assert [(doubt.code, doubt.address) for doubt in document.coverage.doubts] == [("conditional-format", "S!A1")]


def xls_style(font, colour=None):
    fill = struct.pack("<IH", (colour is not None) << 26, colour or 64)
    return xls.record(0xE0, xls.shorts(font, 0), bytes(10), fill)


def xls_fonts():
    return [xls.record(0x31, xls.shorts(200, *font, 400, 0)) for font in [(0, 0x7FFF), (8, 0x7FFF), (0, 9)]]


def test_xls_styles():
    shared = [*xls_fonts(), xls_style(0), xls_style(1), xls_style(2), xls_style(2, 12), xls_style(2)]
    # The last is a grey, for which the palette has only white.
    shared.append(xls.record(0x87D, bytes(14), xls.shorts(4, 0, 1, 13, 20, 2, 0), b"\xe0\xe0\xe0", bytes(9)))
    text = xls.record(0x204, xls.shorts(0, 0, 1), xls.string("a"))
    document = read(xls.sheet(text, *(xls.number(0, at, 7, at) for at in range(1, 5)), shared=shared))
    assert line(document) == "| ~~a~~ | ~~7~~ | [hidden: 7] | 7 | 7 |"


def test_an_xls_conditional_format_strikes():
    font = bytes(68) + struct.pack("<I16xI", 0x80, 0) + bytes(26)
    rule = xls.record(0x1B1, struct.pack("<BBHHIH", 1, 5, 3, 0, 1 << 26, 0), font, b"\x1e\5\0")
    cells = xls.record(0x1B0, bytes(12), xls.shorts(1, 0, 0, 0, 1))
    assert line(read(xls.sheet(xls.number(0, 0, 4), xls.number(0, 1, 6), cells, rule))) == "| 4 | ~~6~~ |"


def test_xlsb_styles():
    def colour(rgb):
        return b"\5\0\0\0" + bytes.fromhex(rgb) + b"\xff"

    fonts = [
        xlsb.record(43, xls.shorts(200, flags, 400, 0, 0, 0), c) for flags, c in [(8, bytes(8)), (0, colour("ffffff"))]
    ]
    fills = [xlsb.record(45, bytes(20)), xlsb.record(45, xlsb.longs(1), colour("0000ff"), bytes(8))]
    cells = [xlsb.record(47, xls.shorts(0, 0, font, fill)) for font, fill in [(0, 0), (1, 0), (1, 1)]]
    part = b"".join([*fonts, *fills, xlsb.record(617), *cells, xlsb.record(618)])
    records = [xlsb.row(0), xlsb.label(0, "a"), xlsb.number(1, 7, 1), xlsb.number(2, 7, 2)]
    assert line(read(xlsb.sheet(*records, parts={"xl/styles.bin": part}))) == "| ~~a~~ | [hidden: 7] | 7 |"


def xlsb_conditional(kind, test, tokens):
    formats = b"".join(xlsb.record(507, xls.shorts(0, 0, 1, 0x1D, 5), bytes([on])) for on in (0, 1))
    fields = xlsb.longs(kind, 0, 1, 1, test, 0, 0), bytes(2), xlsb.longs(len(tokens), 0, 0, -1), xlsb.parsed(tokens)
    rule = xlsb.record(461, xlsb.longs(1, 0, 1, 0, 0, 0, 1)), xlsb.record(463, *fields)
    return xlsb.sheet(xlsb.row(0), xlsb.number(0, 4), xlsb.number(1, 6), *rule, parts={"xl/styles.bin": formats})


def xml_conditional(condition):
    rule = f"<Condition>{condition}<Format Style='color:gray;text-line-through:single'/></Condition>"
    after = f"</Table><ConditionalFormatting><Range>R1C1,R1C2:R9C2</Range>{rule}</ConditionalFormatting>"
    return spreadsheetml.workbook(spreadsheetml.sheet(spreadsheetml.row(4, 6), name="S").replace("</Table>", after))


@pytest.mark.parametrize(
    ("data", "shown", "status"),
    [
        (xlsb_conditional(1, 5, b"\x1e\5\0"), "| 4 | ~~6~~ |", "complete"),
        (xlsb_conditional(2, 0, b"\x4c\0\0\0\0\1\x80\x1e\6\0\x0b"), "| ~~4~~ | ~~6~~ |", "complete"),
        (xlsb_conditional(2, 0, b"\x41\xdd\0"), "| 4 | 6 |", "provisional"),
        (xml_conditional("<Qualifier>Greater</Qualifier><Value1>5</Value1>"), "| 4 | ~~6~~ |", "complete"),
        (xml_conditional("<Value1>RC2=6</Value1>"), "| ~~4~~ | ~~6~~ |", "complete"),
        (xml_conditional("<Value1>RC&lt;TODAY()</Value1>"), "| 4 | 6 |", "provisional"),
    ],
    ids=lambda found: "" if isinstance(found, bytes) else found,
)
def test_conditional_formats_strike_in_xlsb_and_excel_2003_xml(data, shown, status):
    assert shown in body(read(data, status)).split("\n")


def test_a_repeated_header_keeps_its_marks():
    cells = '<c r="A1" s="1" t="inlineStr"><is><t>old</t></is></c><c r="B1" t="inlineStr"><is><t>key</t></is></c>'
    rows = "".join(f'<row r="{n}"><c r="A{n}"><v>{n}</v></c><c r="B{n}"><v>1</v></c></row>' for n in range(2, 1200))
    sheet = xlsx.worksheet(f'<row r="1">{cells}</row>{rows}', before='<cols><col min="2" max="2" hidden="1"/></cols>')
    document, header = read(xlsx.workbook(sheet, style_sheet=styles("<strike/>"))), "| ~~old~~ | [hidden column] key |"
    assert {header in chunk.text for chunk in document.chunks()} == {True}
    assert header in document.window(at="S!A1100").text
    assert header in document.window(at="S!A1100:B1101").text
    cached = codec.loads(codec.dumps(last := xlsx.grids(document)[-1]))
    assert (list(cached.header[1]), list(cached.spans[1, 1])) == (["old", "key"], list(last.spans[1, 1]))


def test_excel_2003_xml_styles():
    looks = (
        '<Style ss:ID="s"><Font ss:StrikeThrough="1"/></Style><Style ss:ID="w"><Font ss:Color="#FFFFFF"/></Style>'
        '<Style ss:ID="b" ss:Parent="w"><Interior ss:Color="#0000FF" ss:Pattern="Solid"/></Style>'
    )
    row = spreadsheetml.row("a", *(spreadsheetml.cell(7, StyleID=id) for id in "wb"), StyleID="s")
    document = read(spreadsheetml.workbook(spreadsheetml.sheet(row, name="S"), styles=looks))
    assert line(document) == "| ~~a~~ | [hidden: 7] | 7 |"


def test_ods_styles():
    def style(name, family, text, cell=""):
        inside = f"<style:table-cell-properties {cell}/><style:text-properties {text}/>"
        return f'<style:style style:name="{name}" style:family="{family}">{inside}</style:style>'

    looks = (
        style("s", "table-cell", 'style:text-line-through-style="solid"')
        + style("w", "table-cell", 'fo:color="#ffffff"')
        + style("b", "table-cell", 'fo:color="#ffffff"', 'fo:background-color="#0000ff"')
        + style("live", "text", 'style:text-line-through-type="none"')
    )
    cells = [odf.cell('old <text:span text:style-name="live">new</text:span>')]
    cells += [odf.cell("x", f'table:style-name="{name}"') for name in "wb"]
    table = odf.table('<table:table-column table:default-cell-style-name="s"/>', odf.row(*cells))
    assert line(read(odf.zipped("spreadsheet", table, looks))) == "| ~~old~~ new | [hidden: x] | x |"


def ods_number(data, value):
    data += '<style:style style:name="c" style:family="table-cell" style:data-style-name="N"/>'
    cell = odf.cell("£1", f'table:style-name="c" office:value-type="float" office:value="{value}"')
    return odf.zipped("spreadsheet", odf.table(odf.row(cell)), data)


def number_style(inside, name="N"):
    return f'<number:number-style style:name="{name}">{inside}</number:number-style>'


GROUPED = '<number:number number:decimal-places="1" number:min-integer-digits="1" number:grouping="true"'
THOUSANDS = f'{GROUPED} number:display-factor="1000"/><number:text>k</number:text>'
NEGATIVE = f"<number:text>(</number:text>{GROUPED}/><number:text>)</number:text>"
MAPPED = '<style:map style:condition="value()&gt;=0" style:apply-style-name="P"/>'
MASK = '<number:embedded-text number:position="4">-</number:embedded-text>'


@pytest.mark.parametrize(
    ("data", "exact", "rounded"),
    [
        (
            xlsx.workbook(
                xlsx.worksheet('<row><c s="1"><v>4210337</v></c></row>'), style_sheet=xlsx.styles('#,##0,"k"')
            ),
            "4210.337k",
            "4,210k",
        ),
        (
            xlsx.workbook(xlsx.worksheet('<row><c s="1"><v>-1200.5</v></c></row>'), style_sheet=xlsx.styles(39)),
            "(1200.5)",
            "(1,200.50)",
        ),
        (xls.sheet(xls.number(0, 0, 4210337, 1), shared=xls.styles('#,##0,"k"')), "4210.337k", "4,210k"),
        (
            spreadsheetml.workbook(
                spreadsheetml.sheet(spreadsheetml.row(1200.5, StyleID="n"), name="S"),
                styles=spreadsheetml.style("n", "Standard"),
            ),
            "1200.5",
            "1,200.50",
        ),
        (ods_number(number_style(THOUSANDS), 4210337), "4210.337k", "4,210.3k"),
        (ods_number(number_style(THOUSANDS, "P") + number_style(NEGATIVE + MAPPED), -1200), "(1200)", "(1,200.0)"),
        (ods_number(number_style(f"<number:number>{MASK}</number:number>"), 5550143), "555-0143", "555-0143"),
        (ods_number(number_style(f"<number:currency-symbol/>{GROUPED}/>"), 1), "£1", "£1.0"),
    ],
    ids=lambda found: "" if isinstance(found, bytes) else found,
)
def test_numbers_are_exact_or_as_the_sheet_rounds_them(data, exact, rounded):
    assert line(read(data)) == exact
    assert line(unabridged.extract(data, numbers="shown")) == rounded


def test_an_opendocument_chart_rounds_as_its_axis_does():
    look = number_style(THOUSANDS) + '<style:style style:name="y" style:family="chart" style:data-style-name="N"/>'
    plot = '<chart:plot-area><chart:axis chart:name="primary-y" chart:style-name="y"/><chart:series/></chart:plot-area>'
    point = odf.cell("4210337", 'office:value-type="float" office:value="4210337"')
    points = odf.table(odf.row(odf.cell(), odf.cell("Sales")), odf.row(odf.cell("May"), point))
    members = {"C/content.xml": odf.content("chart", f"<chart:chart>{plot}{points}</chart:chart>", look)}
    data = odf.zipped("text", odf.p(odf.frame('<draw:object xlink:href="./C"/>')), members=members)
    assert unabridged.extract(data).markdown().endswith("| May | 4210.337k |\n")
    assert unabridged.extract(data, numbers="shown").markdown().endswith("| May | 4,210.3k |\n")
