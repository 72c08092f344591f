import datetime
import io
import re
import zipfile

import pytest
from PIL import Image

from unabridged.errors import UsageError
from unabridged.template.model import ChartData, Series
from unabridged.template.opening import open_report

from builders.docx import MAIN, docx, drawing, p, root, run_of
from builders.package import RELATIONSHIPS, package, png

CHART, BOOK, SHEET, TABLE = "word/charts/chart1.xml", "word/embeddings/data.xlsx", "xl/sheet.xml", "xl/table.xml"


def reference(tag, kind, cells, values, code=""):
    points = "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in enumerate(values))
    cache = f'{f"<c:formatCode>{code}</c:formatCode>" * bool(code)}<c:ptCount val="{len(values)}"/>{points}'
    inside = f"<c:f>'My data'!{cells}</c:f><c:{kind}Cache>{cache}</c:{kind}Cache>"
    return f"<c:{tag}><c:{kind}Ref>{inside}</c:{kind}Ref></c:{tag}>"


def cell(at, value, style=""):
    opening = f'<c r="{at}"' + (f' s="{style}"' if style else "")
    if value is None:
        return opening + "/>"
    if isinstance(value, str):
        return f'{opening} t="inlineStr"><is><t xml:space="preserve">{value}</t></is></c>'
    return f"{opening}><v>{value}</v></c>"


def rows(*grid):
    def cells(number, values):
        return "".join(cell(f"{column}{number}", value) for column, value in zip("ABCD", values, strict=False))

    return "".join(f'<row r="{number}">{cells(number, values)}</row>' for number, values in enumerate(grid, 1))


def table(ref, *names):
    columns = "".join(f'<tableColumn name="{name}" id="{id}"/>' for id, name in enumerate(names, 1))
    return f'<table ref="{ref}"><tableColumns count="{len(names)}">{columns}</tableColumns></table>'


NAME = reference("tx", "str", "$B$1", ["Sales"])
DOWN = reference("cat", "str", "$A$2:$A$3", "ab") + reference("val", "num", "$B$2:$B$3", [1, 2])
GRID = rows(["Kind", "Sales"], ["a", 1], ["b", 2])


def charted(series=NAME + DOWN, cells=GRID, listed=None, link='Target="../embeddings/data.xlsx"', type="chart"):
    members = {
        "xl/workbook.xml": '<workbook><sheets><sheet name="My data" r:id="s"/></sheets></workbook>',
        SHEET: f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        TABLE: listed or table("A1:B3", "Kind", "Sales"),
        "xl/calcChain.xml": "<calcChain/>",
    }
    links = {
        "xl/workbook.xml": {"s": ("worksheet", "sheet.xml"), "c": ("calcChain", "calcChain.xml")},
        SHEET: {"t": ("table", "table.xml")},
    }
    plot = f"<c:chart><c:plotArea><c:barChart><c:ser>{series}</c:ser></c:barChart></c:plotArea></c:chart>"
    files = {
        CHART: root("c:chartSpace", plot + '<c:externalData r:id="b"/>'),
        "word/charts/_rels/chart1.xml.rels": "<Relationships>"
        f'<Relationship Id="b" Type="{RELATIONSHIPS}/package" {link}/></Relationships>',
        BOOK: package("xl/workbook.xml", "", members, links),
    }
    body = p(run_of(drawing('<c:chart r:id="c"/>')))
    return open_report(docx(body, files=files, links={"c": (type, "charts/chart1.xml")}))


def replotted(report, categories, values, name=""):
    """The series' XML, the workbook's parts and the warnings."""
    edit = report.with_chart(report.drawings[0], ChartData(categories, [Series(name, values)]))
    parts = open_report(report.patched(edit.patches, edit.parts)).parts()
    with zipfile.ZipFile(io.BytesIO(parts[BOOK])) as book:
        members = {name: book.read(name).decode() for name in book.namelist()}
    members[SHEET] = re.search("<sheetData>(.*)</sheetData>", members[SHEET])[1]
    return re.search("<c:ser>(.*)</c:ser>", parts[CHART].decode())[1], members, edit.warnings


def test_chart_is_read():
    report = charted()
    assert report.chart(report.drawings[0]) == ChartData(["a", "b"], [Series("Sales", [1, 2])])


def test_chart_grows_in_cache_sheet_and_table():
    series, book, warnings = replotted(charted(), ["007", "=A1", "R&D"], [3, 4.5, -6], "Net")
    assert series == (
        reference("tx", "str", "$B$1", ["Net"])
        + reference("cat", "str", "$A$2:$A$4", ["007", "=A1", "R&amp;D"])
        + reference("val", "num", "$B$2:$B$4", [3, 4.5, -6])
    )
    assert book[SHEET] == rows(["Kind", "Net"], ["007", 3], ["=A1", 4.5], ["R&amp;D", -6])
    assert book[TABLE] == table("A1:B4", "Kind", "Net")
    assert not warnings


def test_chart_shrinks_and_drops_the_looks_of_lost_points():
    first, second = (f'<c:dPt><c:idx val="{index}"/></c:dPt>' for index in (0, 1))
    series, book, _ = replotted(charted(first + second + DOWN), ["z"], [9])
    assert series == first + reference("cat", "str", "$A$2", "z") + reference("val", "num", "$B$2", [9])
    assert book[SHEET] == rows(["Kind", "Sales"], ["z", 9], [None, None])
    assert book[TABLE] == table("A1:B2", "Kind", "Sales")


def test_series_in_a_row_grows_from_one_point():
    old = reference("cat", "str", "$B$1", "a") + reference("val", "num", "$B$2", [1])
    report = charted(old, rows(["Kind", "a"], ["Sales", 1]), table("A1:B2", "Kind", "a"))
    series, book, _ = replotted(report, ["a", "b"], [1, 2])
    assert series == reference("cat", "str", "$B$1:$C$1", "ab") + reference("val", "num", "$B$2:$C$2", [1, 2])
    assert book[SHEET] == rows(["Kind", "a", "b"], ["Sales", 1, 2])
    assert book[TABLE] == table("A1:C2", "Kind", "a", "b")


def test_dates_stay_dates_in_their_cells_style():
    old = reference("cat", "num", "$A$2", [46023], "mmm yy") + reference("val", "num", "$B$2", [1])
    report = charted(old, f'<row r="2">{cell("A2", 46023, 3)}{cell("B2", 1)}</row>')
    assert report.chart(report.drawings[0]).categories == [datetime.date(2026, 1, 1)]
    series, book, _ = replotted(report, [datetime.date(2026, 1, 2), "2026-01-03"], [1, None])
    assert series.startswith(reference("cat", "num", "$A$2:$A$3", [46024, 46025], "mmm yy"))
    assert book[SHEET].endswith(f'<row r="3">{cell("A3", 46025, 3)}{cell("B3", None)}</row>')


def test_numbered_categories_can_become_text():
    values = reference("val", "num", "$B$2:$B$3", [1, 2])
    report = charted(reference("cat", "num", "$A$2:$A$3", [2025, 2026], "General") + values)
    assert replotted(report, ["a", "b"], [1, 2])[0] == DOWN


def test_overwritten_formula_leaves_the_chain_of_calculation():
    _, book, warnings = replotted(charted(cells=GRID.replace("<v>2", "<f>B2*2</f><v>2")), "ab", [5, 6])
    assert "xl/calcChain.xml" not in book
    assert warnings == ["values took the place of formulas in the chart's workbook, from B3 on"]


@pytest.mark.parametrize(
    ("link", "fault"),
    [
        ('Target="sales.xlsx" TargetMode="External"', "is linked, not embedded (sales.xlsx)"),
        ('Target="gone.xlsx"', "word/charts/gone.xlsx is missing"),
    ],
)
def test_chart_without_its_workbook_warns(link, fault):
    series, book, warnings = replotted(charted(link=link), "ab", [5, 6])
    assert series.endswith(reference("val", "num", "$B$2:$B$3", [5, 6]))
    assert book[SHEET] == GRID
    assert warnings == [f"the chart's workbook {fault}, so only the values that the chart shows were changed"]


@pytest.mark.parametrize(
    ("given", "series", "message"),
    [
        ({}, [[1, 2, 3], [1, 2, 3]], r"has 1 series \('Sales'\), and the new data has 2"),
        ({}, [[1]], "1 values for 3 categories"),
        ({"type": "chartEx"}, [[1, 2, 3]], "is a chartex chart"),
        ({"cells": rows([], [], [], [None, 3])}, [[1, 2, 3]], "would grow over B4"),
    ],
)
def test_chart_refusals(given, series, message):
    report = charted(**given)
    with pytest.raises(UsageError, match=message):
        report.with_chart(report.drawings[0], ChartData("abc", [Series("", values) for values in series]))


OLD = "word/media/old.png"


def picture(inside="", crop=""):
    fill = f'<pic:blipFill><a:blip r:embed="old">{inside}</a:blip>{crop}</pic:blipFill>'
    size = '<pic:spPr><a:xfrm><a:ext cx="800" cy="800"/></a:xfrm></pic:spPr>'
    frame = drawing(f"<pic:pic>{fill}{size}</pic:pic>")
    return p(run_of(frame.replace("<wp:docPr", '<wp:extent cx="800" cy="800"/><wp:docPr')))


def repictured(body, *images):
    files = {OLD: png(), "word/media/old.svg": "<svg/>"}
    links = {"old": ("image", "media/old.png"), "svg": ("image", "media/old.svg")}
    report = open_report(docx(body, files=files, links=links))
    edit = report.with_pictures(dict(zip(report.drawings, images, strict=False)))
    new = open_report(report.patched(edit.patches, edit.parts))
    return new.parts(), [new.picture(drawing) for drawing in new.drawings]


def test_picture_keeps_its_width_and_loses_its_crop_and_twin():
    fallback = '<a:extLst><a:ext uri="svg"><x:svgBlip r:embed="svg"/></a:ext></a:extLst>'
    parts, _ = repictured(picture(fallback, '<a:srcRect l="20000"/>'), png(4, 1))
    assert picture("<a:extLst></a:extLst>").replace('cy="800"', 'cy="200"') in parts[MAIN].decode()
    assert {name: data for name, data in parts.items() if "media" in name} == {OLD: png(4, 1)}


def test_picture_of_another_type_gets_its_own_part():
    Image.new("L", (2, 2)).save(buffer := io.BytesIO(), "JPEG")
    parts, shown = repictured(picture(), buffer.getvalue())
    assert shown == [buffer.getvalue()]
    assert OLD not in parts
    assert b"old.png" not in parts["word/_rels/document.xml.rels"]
    assert b'.jpeg" ContentType="image/jpeg"' in parts["[Content_Types].xml"]


def test_shared_picture_is_left_to_the_other_drawing():
    assert repictured(picture() * 2, png(2, 2))[1] == [png(2, 2), png()]


def test_shared_picture_goes_when_both_are_replaced():
    parts, shown = repictured(picture() * 2, png(2, 2), png(3, 3))
    assert shown == [png(2, 2), png(3, 3)]
    assert png() not in parts.values()


def test_legacy_picture():
    shape = '<w:pict><v:shape style="width:80pt;height:80pt"><v:imagedata r:id="old" croptop="9f"/></v:shape></w:pict>'
    parts, shown = repictured(p(run_of(shape)), png(2, 1))
    assert shown == [png(2, 1)]
    assert b'<v:shape style="width:80pt;height:40.00pt"><v:imagedata r:id="old"/>' in parts[MAIN]


def test_what_is_no_picture_is_refused():
    with pytest.raises(UsageError, match="not a sound PNG"):
        repictured(picture(), b"<svg/>")
