"""Write the quarterly report of an invented company, its maps and its workbooks, beside this script.

Run `uv run --group bench samples/quarterly/build.py`.
"""

import datetime
import io
import zipfile
from pathlib import Path

import xlsxwriter
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
DAY = datetime.datetime(2026, 7, 14)
NAVY, TEAL, MIST, GREY = "14344F", "1B8A8F", "EAF3F4", "5F6B76"
OOXML = "http://schemas.openxmlformats.org"
LINK = f"{OOXML}/officeDocument/2006/relationships"
TYPE = "application/vnd.openxmlformats-officedocument"
NAMESPACES = (
    f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{LINK}" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:c="{OOXML}/drawingml/2006/chart" xmlns:pic="{OOXML}/drawingml/2006/picture" '
    f'xmlns:wp="{OOXML}/drawingml/2006/wordprocessingDrawing"'
)
WIDTH = 9360  # of the text, in twentieths of a point
EMU = 635  # in a twentieth of a point

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
INCOME = {
    "Fares": [640, 660, 790, 890, 1010, 1130, 1240, 1310, 1020, 940, 820, 880],
    "Freight": [340, 350, 370, 380, 390, 400, 410, 400, 420, 430, 420, 410],
}
HEADINGS = ["Route", "Passengers", "Revenue", "On time"]
Q2_ROUTES = [
    ["Gull Island", "112,400", "$1.9m", "96.1%"],
    ["North Quay", "86,300", "$1.4m", "94.8%"],
    ["The Saltings", "41,500", "$0.9m", "91.2%"],
]
Q4_ROUTES = [
    ["Gull Island", 84_900, 1_500_000, 0.942],
    ["North Quay", 71_200, 1_200_000, 0.935],
    ["The Saltings", 29_800, 600_000, 0.897],
    ["Heron Point", 17_600, 400_000, 0.951],
    ["Cable Rock", 8_300, 200_000, 0.928],
]
Q4_TOTALS = [["Revenue", 3_900_000], ["Passengers", 211_800], ["On time", 0.933], ["Margin", 0.094]]
QUARTERS = ["Q3 2025", "Q4 2025", "Q1 2026", "Q2 2026", "Q3 2026"]
#: By quarter. Amounts are in thousands of dollars, and Heron Point opens in the last.
ROUTES = {
    "Passengers": {
        "Gull Island": [119_310, 80_150, 77_940, 112_400, 124_800],
        "North Quay": [88_420, 68_730, 66_210, 86_300, 91_700],
        "The Saltings": [42_960, 28_340, 27_480, 41_500, 44_100],
        "Heron Point": [None, None, None, None, 21_300],
    },
    "Revenue, $000": {
        "Gull Island": [2011.7, 1468.3, 1441.9, 1912.4, 2087.6],
        "North Quay": [1463.2, 1172.6, 1138.5, 1391.2, 1493.1],
        "The Saltings": [838.5, 581.4, 569.6, 896.4, 911.8],
        "Heron Point": [None, None, None, None, 307.5],
    },
    "On time": {
        "Gull Island": [0.9572, 0.9388, 0.9296, 0.9613, 0.9641],
        "North Quay": [0.9431, 0.9314, 0.9253, 0.9478, 0.9507],
        "The Saltings": [0.9046, 0.8912, 0.8874, 0.9124, 0.9198],
        "Heron Point": [None, None, None, None, 0.9683],
    },
}
ON_TIME = [0.9436, 0.9281, 0.9209, 0.9482, 0.9531]
COSTS = {
    "Crew": [1702.3, 1466.8, 1459.2, 1688.4, 1871.5],
    "Fuel": [1129.6, 846.1, 838.7, 1051.9, 1243.2],
    "Other costs": [951.4, 627.9, 611.3, 933.6, 1056.1],
}
#: Where each lies on the map, and the size of its island.
PORTS = {
    "Gull Island": (960, 150, 62),
    "North Quay": (560, 62, 52),
    "The Saltings": (610, 248, 46),
    "Heron Point": (830, 70, 36),
    "Cable Rock": (860, 246, 28),
}


def run(text, properties=""):
    properties = f"<w:rPr>{properties}</w:rPr>" if properties else ""
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*pieces, style="Normal", more=""):
    inside = "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{more}</w:pPr>{inside}</w:p>'


def marked(number, name, content):
    return f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>{content}<w:bookmarkEnd w:id="{number}"/>'


def row(texts, style="Cell", fill="auto", rule="", more=""):
    borders = f'<w:tcBorders><w:top w:val="single" w:sz="8" w:color="{rule}"/></w:tcBorders>' if rule else ""
    look = f'<w:tcW w:w="{WIDTH // 4}" w:type="dxa"/>{borders}<w:shd w:val="clear" w:color="auto" w:fill="{fill}"/>'
    sides = ['<w:jc w:val="left"/>', *['<w:jc w:val="right"/>'] * 3]
    inside = [paragraph(text, style=style, more=side) for text, side in zip(texts, sides, strict=True)]
    return f"<w:tr>{more}{''.join(f'<w:tc><w:tcPr>{look}</w:tcPr>{one}</w:tc>' for one in inside)}</w:tr>"


def table():
    rows = [
        row(HEADINGS, "CellHead", NAVY, more="<w:trPr><w:tblHeader/></w:trPr>"),
        *(row(texts, fill=MIST if number % 2 else "auto") for number, texts in enumerate(Q2_ROUTES)),
        row(["Total", "240,200", "$4.2m", "94.8%"], "CellTotal", rule=NAVY),
    ]
    margins = '<w:tblCellMar><w:left w:w="120" w:type="dxa"/><w:right w:w="120" w:type="dxa"/></w:tblCellMar>'
    look = '<w:tblLook w:val="0660" w:firstRow="1" w:lastRow="1"/><w:tblCaption w:val="Routes"/>'
    grid = f'<w:gridCol w:w="{WIDTH // 4}"/>' * 4
    properties = f'<w:tblPr><w:tblW w:w="{WIDTH}" w:type="dxa"/>{margins}{look}</w:tblPr>'
    return f"<w:tbl>{properties}<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def drawing(number, name, alt, height, kind, content):
    graphic = f'<a:graphic><a:graphicData uri="{OOXML}/drawingml/2006/{kind}">{content}</a:graphicData></a:graphic>'
    frame = f'<wp:extent cx="{WIDTH * EMU}" cy="{height * EMU}"/><wp:docPr id="{number}" name="{name}" descr="{alt}"/>'
    inline = f'<wp:inline distT="0" distB="0" distL="0" distR="0">{frame}{graphic}</wp:inline>'
    return paragraph(f"<w:r><w:drawing>{inline}</w:drawing></w:r>")


def body():
    bold, note = "<w:b/>", '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="1"/></w:r>'
    picture = (
        '<pic:pic><pic:nvPicPr><pic:cNvPr id="0" name="map.png"/><pic:cNvPicPr/></pic:nvPicPr>'
        '<pic:blipFill><a:blip r:embed="image"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="{WIDTH * EMU}" cy="{WIDTH // 4 * EMU}"/></a:xfrm>'
        '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic>'
    )
    content = [
        paragraph("Marrow Bay Ferries", style="Title"),
        paragraph("Report to the board for ", marked(1, "period", run("Q2 2026")), style="Subtitle"),
        paragraph(
            *("Revenue rose to ", marked(2, "revenue", run("$4.2m", bold)), ", at an operating margin of "),
            *(marked(3, "margin", run("12.5%", bold)), ". The fleet carried ", run("240,", bold), run("200", bold)),
            *(" passengers, and 94.8% of sailings left on time.", note, " The books closed on 30 June 2026."),
        ),
        paragraph("Routes", style="Heading1"),
        table(),
        paragraph("Income by month", style="Heading1"),
        drawing(1, "Income", "Income by month", 3100, "chart", '<c:chart r:id="chart"/>'),
        paragraph("The network", style="Heading1"),
        drawing(2, "Map", "Route map", WIDTH // 4, "picture", picture),
    ]
    margins = 'w:top="1300" w:right="1273" w:bottom="1000" w:left="1273" w:header="640" w:footer="500" w:gutter="0"'
    page = f'<w:headerReference w:type="default" r:id="header"/><w:pgSz w:w="11906" w:h="16838"/><w:pgMar {margins}/>'
    return f"<w:body>{''.join(content)}<w:sectPr>{page}</w:sectPr></w:body>"


def styles():
    def style(id, name, size, colour, before, after, bold=False, more=""):
        spacing = f'<w:spacing w:before="{before}" w:after="{after}" w:line="264" w:lineRule="auto"/>'
        font = f'<w:rFonts w:ascii="Arial" w:hAnsi="Arial"/>{"<w:b/>" * bold}<w:color w:val="{colour}"/>'
        look = f'<w:pPr>{spacing}{more}</w:pPr><w:rPr>{font}<w:sz w:val="{size}"/></w:rPr>'
        return f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/>{look}</w:style>'

    return (
        style("Normal", "Normal", 21, "222B33", 0, 80)
        + style("Title", "Title", 52, NAVY, 0, 20, True)
        + style("Subtitle", "Subtitle", 26, TEAL, 0, 240)
        + style("Heading1", "heading 1", 26, NAVY, 260, 100, True, '<w:outlineLvl w:val="0"/>')
        + style("Cell", "Cell", 20, "222B33", 50, 40)
        + style("CellHead", "Cell Head", 20, "FFFFFF", 50, 40, True)
        + style("CellTotal", "Cell Total", 20, NAVY, 50, 40, True)
        + style("Header", "header", 17, GREY, 0, 0, more='<w:jc w:val="right"/>')
        + style("FootnoteText", "footnote text", 17, GREY, 0, 0)
    )


def footnotes():
    mark = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteRef/></w:r>'
    note = paragraph(mark, " From the harbour log, as it stood on 30 June 2026.", style="FootnoteText")
    rule = '<w:footnote w:type="separator" w:id="0"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
    return f'{rule}<w:footnote w:id="1">{note}</w:footnote>'


def chart():
    def fill(colour):
        return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'

    def reference(kind, cells, values):
        points = "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in enumerate(values))
        cache = f'<c:{kind}Cache><c:ptCount val="{len(values)}"/>{points}</c:{kind}Cache>'
        return f"<c:{kind}Ref><c:f>Income!{cells}</c:f>{cache}</c:{kind}Ref>"

    def series(index, name, column, colour):
        return (
            f'<c:ser><c:idx val="{index}"/><c:order val="{index}"/>'
            f"<c:tx>{reference('str', f'${column}$1', [name])}</c:tx><c:spPr>{fill(colour)}</c:spPr>"
            f"<c:cat>{reference('str', '$A$2:$A$7', MONTHS[:6])}</c:cat>"
            f"<c:val>{reference('num', f'${column}$2:${column}$7', INCOME[name][:6])}</c:val></c:ser>"
        )

    def axis(tag, id, other, side, more=""):
        return (
            f'<c:{tag}><c:axId val="{id}"/><c:scaling/><c:delete val="0"/><c:axPos val="{side}"/>{more}'
            '<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="nextTo"/>'
            f'<c:spPr><a:ln><a:noFill/></a:ln></c:spPr><c:crossAx val="{other}"/></c:{tag}>'
        )

    grid = '<c:majorGridlines><c:spPr><a:ln w="6350">' + fill("D9E1E5") + "</a:ln></c:spPr></c:majorGridlines>"
    grid += '<c:numFmt formatCode="\\$#,##0\\k" sourceLinked="0"/>'
    font = f'<a:defRPr sz="900">{fill(GREY)}<a:latin typeface="Arial"/></a:defRPr>'
    return (
        '<c:roundedCorners val="0"/><c:chart><c:autoTitleDeleted val="1"/><c:plotArea><c:barChart>'
        '<c:barDir val="col"/><c:grouping val="stacked"/><c:varyColors val="0"/>'
        f"{series(0, 'Fares', 'B', NAVY)}{series(1, 'Freight', 'C', TEAL)}"
        '<c:gapWidth val="60"/><c:overlap val="100"/><c:axId val="1"/><c:axId val="2"/></c:barChart>'
        f"{axis('catAx', 1, 2, 'b')}{axis('valAx', 2, 1, 'l', grid)}</c:plotArea>"
        '<c:legend><c:legendPos val="r"/><c:overlay val="0"/></c:legend><c:plotVisOnly val="1"/></c:chart>'
        f"<c:spPr><a:ln><a:noFill/></a:ln></c:spPr><c:txPr><a:bodyPr/><a:p><a:pPr>{font}</a:pPr></a:p></c:txPr>"
        '<c:externalData r:id="package"/>'
    )


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": DAY})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, values in enumerate(rows):
                sheet.write_row(number, 0, values)
    return buffer.getvalue()


def income(months):
    return [["Month", *INCOME], *zip(MONTHS[:months], *INCOME.values(), strict=False)]


def accounts(quarters):
    """The workbook that the report is written from, as it stands after so many quarters."""
    periods = QUARTERS[:quarters]
    routes = {
        measure: {name: figures[:quarters] for name, figures in lines.items() if any(figures[:quarters])}
        for measure, lines in ROUTES.items()
    }
    for measure, lines in routes.items():
        sums = [round(sum(filter(None, column)), 1) for column in zip(*lines.values(), strict=True)]
        lines["Total"] = ON_TIME[:quarters] if measure == "On time" else sums
    revenue = routes["Revenue, $000"]["Total"]
    costs = {name: figures[:quarters] for name, figures in COSTS.items()}
    profit = [round(earned - sum(spent), 1) for earned, *spent in zip(revenue, *costs.values(), strict=True)]
    results = {"Revenue": revenue, **costs, "Operating profit": profit}
    results = {name: [*figures, round(sum(figures[2:]), 1)] for name, figures in results.items()}
    results["Operating margin"] = [a / b for a, b in zip(results["Operating profit"], results["Revenue"], strict=True)]
    months = {name: figures[: 3 * (quarters - 2)] for name, figures in INCOME.items()}
    sheets = {
        "Results": (["$000", *periods, "Year to date"], {"": results}),
        "Routes": (["", *periods], routes),
        "Months": (["$000", *MONTHS], {"": months}),
    }
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": DAY})
        bold, heading = book.add_format({"bold": True}), book.add_format({"bold": True, "bottom": 1, "align": "right"})
        whole, share = book.add_format({"num_format": "#,##0"}), book.add_format({"num_format": "0.0%"})
        for name, (headings, sections) in sheets.items():
            sheet, number = book.add_worksheet(name), 3
            sheet.set_column(0, 0, 18)
            sheet.set_column(1, len(headings), 12)
            sheet.write(0, 0, f"Marrow Bay Ferries: {name.lower()}", bold)
            sheet.write_row(2, 0, headings, heading)
            for section, lines in sections.items():
                sheet.write(number, 0, section, bold)
                number += bool(section)
                for at, (label, figures) in enumerate(lines.items(), number):
                    sheet.write(at, 0, label)
                    sheet.write_row(at, 1, figures, share if figures[-1] < 1 else whole)
                number += len(lines) + 1
    return buffer.getvalue()


def route_map(routes):
    """Drawn at twice its size, for smooth edges."""
    image = Image.new("RGB", (2400, 600), f"#{MIST}")
    pen, font, harbour = ImageDraw.Draw(image), ImageFont.load_default(38), (330, 300)
    pen.ellipse((-700, -260, 360, 860), "#CFDCC8")
    for x, y, size in PORTS.values():
        pen.ellipse((2 * x - 20, 2 * y - size, 2 * x + 170 + 3 * size, 2 * y + size), "#CFDCC8")
    for name, (x, y, _) in list(PORTS.items())[:routes]:
        pen.line((*harbour, 2 * x, 2 * y), f"#{TEAL}", 8)
        pen.circle((2 * x, 2 * y), 16, f"#{NAVY}")
        pen.text((2 * x + 28, 2 * y), name, f"#{NAVY}", font, "lm")
    pen.circle(harbour, 24, f"#{NAVY}")
    pen.text((290, 300), "Marrow Bay", f"#{NAVY}", font, "rm")
    buffer = io.BytesIO()
    image.reduce(2).quantize(32).save(buffer, "PNG", optimize=True)
    return buffer.getvalue()


def links(**targets):
    """Each is named for its type."""
    types = {"core": f"{OOXML}/package/2006/relationships/metadata/core-properties"}
    found = (
        f'<Relationship Id="{id}" Type="{types.get(id, f"{LINK}/{id}")}" Target="{target}"/>'
        for id, target in targets.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{"".join(found)}</Relationships>'


def content_types():
    defaults = {
        "rels": "application/vnd.openxmlformats-package.relationships+xml",
        "png": "image/png",
        "xlsx": f"{TYPE}.spreadsheetml.sheet",
    }
    overrides = {
        "docProps/core": "application/vnd.openxmlformats-package.core-properties",
        "word/document": f"{TYPE}.wordprocessingml.document.main",
        "word/charts/chart1": f"{TYPE}.drawingml.chart",
        "word/header1": f"{TYPE}.wordprocessingml.header",
        **{f"word/{name}": f"{TYPE}.wordprocessingml.{name}" for name in ("styles", "footnotes", "settings")},
    }
    entries = [f'<Default Extension="{key}" ContentType="{type}"/>' for key, type in defaults.items()]
    entries += [f'<Override PartName="/{key}.xml" ContentType="{type}+xml"/>' for key, type in overrides.items()]
    return f'<Types xmlns="{OOXML}/package/2006/content-types">{"".join(entries)}</Types>'


def report():
    def root(tag, content):
        return f"<{tag} {NAMESPACES}>{content}</{tag}>"

    mode = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
    settings = f'<w:footnotePr><w:footnote w:id="0"/></w:footnotePr><w:compat><w:compatSetting {mode}/></w:compat>'
    parts = {
        "[Content_Types].xml": content_types(),
        "_rels/.rels": links(officeDocument="word/document.xml", core="docProps/core.xml"),
        "docProps/core.xml": f'<coreProperties xmlns="{OOXML}/package/2006/metadata/core-properties">'
        '<title xmlns="http://purl.org/dc/elements/1.1/">Report to the board</title></coreProperties>',
        "word/document.xml": root("w:document", body()),
        "word/_rels/document.xml.rels": links(
            **{name: f"{name}.xml" for name in ("styles", "footnotes", "settings")},
            header="header1.xml",
            chart="charts/chart1.xml",
            image="media/image1.png",
        ),
        "word/styles.xml": root("w:styles", styles()),
        "word/settings.xml": root("w:settings", settings),
        "word/header1.xml": root("w:hdr", paragraph("Marrow Bay Ferries · Q2 2026", style="Header")),
        "word/footnotes.xml": root("w:footnotes", footnotes()),
        "word/charts/chart1.xml": root("c:chartSpace", chart()),
        "word/charts/_rels/chart1.xml.rels": links(package="../embeddings/income.xlsx"),
        "word/embeddings/income.xlsx": workbook(Income=income(6)),
        "word/media/image1.png": route_map(3),
    }
    declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    with zipfile.ZipFile(HERE / "q2.docx", "w") as archive:
        for name, data in parts.items():
            content = declaration + data if isinstance(data, str) else data
            archive.writestr(zipfile.ZipInfo(name, DAY.timetuple()[:6]), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    report()
    (HERE / "map-q3.png").write_bytes(route_map(4))
    (HERE / "map-q4.png").write_bytes(route_map(5))
    (HERE / "q2.xlsx").write_bytes(accounts(4))
    (HERE / "q3.xlsx").write_bytes(accounts(5))
    (HERE / "q4.xlsx").write_bytes(workbook(Totals=Q4_TOTALS, Routes=[HEADINGS, *Q4_ROUTES], Income=income(12)))
