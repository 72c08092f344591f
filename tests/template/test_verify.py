import io
import json
import zipfile
from pathlib import Path

import pytest

from unabridged import template
from unabridged.cli import main

from builders.docx import MAIN, docx, p, r
from builders.package import png, zip_of

SHEET = "xl/worksheets/sheet1.xml"
SAMPLE = (Path(__file__).parents[2] / "samples/quarterly/q2.docx").read_bytes()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(data, old, new, part=MAIN):
    parts = members(data)
    assert old.encode() in parts[part]
    return zip_of(parts | {part: parts[part].replace(old.encode(), new.encode(), 1)})


def bookmarked(name, text):
    return f'<w:bookmarkStart w:id="1" w:name="{name}"/>{r(text)}<w:bookmarkEnd w:id="1"/>'


def table(*rows):
    return f"<w:tbl>{''.join(f'<w:tr>{cells(row)}</w:tr>' for row in rows)}</w:tbl>"


def cells(texts):
    return "".join(f'<w:tc><w:tcPr><w:tcW w:w="900"/></w:tcPr>{p(text)}</w:tc>' for text in texts)


def page(body):
    return f"<!doctype html><html><head><title>Report</title></head><body>{body}</body></html>".encode()


def problems(old, new, values=None):
    return [difference.problem for difference in template.verify(old, new, values).differences]


def id_of(data, value):
    return next(slot["id"] for slot in template.slots(data) if slot["value"] == value)


def object_id(kind):
    return next(found["id"] for found in template.slots(SAMPLE, objects=True) if found["id"].startswith(kind))


@pytest.fixture
def refreshed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def refresh(data, values):
        out = tmp_path / ("new.docx" if data.startswith(b"PK") else "new.html")
        template.refresh(data, values, out)
        return out.read_bytes()

    return refresh


REPORT = docx(
    p("Revenue rose to $4.2m & margin to 12.5% overall.")
    + p("Signed by ", bookmarked("signer", "Ada"), " today.")
    + table(["Region", "Sales"], ["North", "$120"], ["South", "$80"], ["Total", "$200"]),
    styles='<w:style w:styleId="Normal"/>',
)


def test_new_literals_and_any_bound_text_pass_and_are_listed():
    verdict = template.verify(REPORT, edited(edited(REPORT, "12.5%", "9%"), "Ada", "the board, by proxy"))
    assert verdict.passed
    assert [(change.old, change.new) for change in verdict.changes] == [("12.5%", "9%"), ("Ada", "the board, by proxy")]


def test_an_edited_word_is_given_with_its_place_and_both_texts():
    assert template.verify(REPORT, edited(REPORT, "Signed", "Sealed")).to_dict()["differences"] == [
        {
            "place": "body/p[2]",
            "problem": "the frozen text changed",
            "old": "Signed by Ada today.",
            "new": "Sealed by Ada today.",
        }
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("rose", "falls"),
        ("rose", "Fell"),
        ("rose", "climbed"),
        ("$4.2m", "about $4.8m"),
        ("$4.2m", "$4.8m at most"),
        ("$4.2m", "$4.8m $1m"),
        ("$4.2m", ""),
        ("Signed by ", "Signed by nobody but "),
        (" today", " and others today"),
        ("Region", "Area"),
        ("North", "West"),
        ("&amp;", "&#38;"),
        ("<w:r>", "<w:r><w:rPr><w:b/></w:rPr>"),
        ("<w:p>", '<w:p w:rsidR="1">'),
        ("<w:p>", "<w:p/><w:p>"),
        (p("$80"), ""),
        (' xml:space="preserve">Signed', ">Signed"),
    ],
)
def test_any_other_change_fails_even_beside_a_changed_slot(old, new):
    assert problems(REPORT, edited(edited(REPORT, "12.5%", "9%"), old, new))


def test_new_figures_that_read_as_one_are_told_apart():
    old = docx(p("Counts were 99 74 0.5 in all."))
    verdict = template.verify(old, edited(old, "99 74", "198 148"))
    assert [(change.old, change.new) for change in verdict.changes] == [("99", "198"), ("74", "148")]


def test_other_parts_must_be_the_same():
    assert problems(REPORT, edited(REPORT, "Normal", "Odd", "word/styles.xml")) == ["changed outside the slots"]
    more = zip_of(members(REPORT) | {"word/extra.bin": b"x"})
    assert problems(REPORT, more) + problems(more, REPORT) == ["the part was added", "the part was removed"]


@pytest.mark.parametrize("text", ["n/a", "", " a  <b> & c ", "one\ntwo\t", "12.5% overall."])
@pytest.mark.parametrize("old", [REPORT, page("<p>Revenue rose to\n  $4.2m &amp; margin to <b>12.5%</b> overall.</p>")])
def test_named_values_may_be_any_strings(refreshed, old, text):
    values = {id_of(old, "$4.2m"): text, id_of(old, "12.5%"): text}
    assert problems(old, refreshed(old, values), values) == []


def test_exactly_the_named_changes_must_be_made():
    revenue, margin = id_of(REPORT, "$4.2m"), id_of(REPORT, "12.5%")
    assert problems(REPORT, edited(REPORT, "12.5%", "9%"), {revenue: 4_800_000}) == [
        f"{revenue} should be '$4.8m'",
        f"{margin} changed, which the values do not name",
    ]


def test_both_copies_of_a_text_box_must_agree(refreshed):
    box = f"<w:txbxContent>{p('Sales of $5m')}</w:txbxContent>"
    old = docx(
        f'<w:p><w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>{box}</w:drawing></mc:Choice>'
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>"
    )
    assert problems(old, refreshed(old, {id_of(old, "$5m"): "$6m"})) == []
    assert problems(old, edited(old, "$5m", "$6m")) == ["the text box and its copy for older programs differ"]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_rows_in_the_old_style_pass(refreshed, count):
    values = {"table.region-sales": {"rows": [[f"Zone {letter}", "$7"] for letter in "ABCD"[:count]]}}
    new = refreshed(REPORT, values)
    assert problems(REPORT, new) == problems(REPORT, new, values) == []
    assert problems(REPORT, new, {})
    assert problems(REPORT, edited(new, "Zone A", "Zone Z"), values)
    assert problems(REPORT, edited(new, "Region", "Area"))
    assert problems(REPORT, edited(new, "Total", "Sum"))
    assert problems(REPORT, edited(new, r("$7"), r("$7", "<w:vanish/>"))) == [
        "the row is not in the style of an old one"
    ]


def test_a_web_page_may_gain_rows_but_no_script_or_attribute(refreshed):
    rows = "\n <tr><td>North</td><td class=n>$5</td></tr>"
    old = page(f"<table id=sales><tr><th>Region</th><th>Sales</th></tr>{rows}\n</table><script>go(1)</script>")
    values = {"table.sales": {"rows": [["East", "$6"], ["West", "$7"]]}}
    new = refreshed(old, values)
    assert problems(old, new) == problems(old, new, values) == []
    for one, other in [(b"go(1)", b"go(2)"), (b"West", b"West<script>go(1)</script>"), (b" class=n", b"")]:
        assert problems(old, new.replace(one, other))


def test_a_chart_may_change_in_its_data_alone(refreshed):
    found = next(one for one in template.slots(SAMPLE, objects=True) if one["id"] == object_id("chart"))
    series = [{"name": one["name"], "values": [71, 72, 73, 74, 75, 76, 77]} for one in found["value"]["series"]]
    values = {found["id"]: {"categories": list("ABCDEFG"), "series": series}}
    new = refreshed(SAMPLE, values)
    assert problems(SAMPLE, new) == problems(SAMPLE, new, values) == []
    assert problems(SAMPLE, new, {})
    assert problems(SAMPLE, SAMPLE, values)
    chart, book = (next(name for name in members(new) if name.startswith(f"word/{x}")) for x in ("charts/c", "embed"))
    assert problems(SAMPLE, edited(new, ">71<", ">17<", chart)) == ["the chart shows '17', and its workbook has '71'"]
    assert problems(SAMPLE, edited(new, 'axPos val="b"', 'axPos val="t"', chart)) == ["changed outside the slots"]
    other = edited(members(new)[book], "</sheetData>", '<row r="99"><c><v>1</v></c></row></sheetData>', SHEET)
    assert problems(SAMPLE, zip_of(members(new) | {book: other})) == ["changed outside the chart's data"]


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_picture_may_be_replaced(refreshed, format):
    from PIL import Image

    Image.open(io.BytesIO(png(30, 7))).save("map", format)
    values = {object_id("picture"): {"picture": "map"}}
    new = refreshed(SAMPLE, values)
    assert problems(SAMPLE, new, values) == []
    assert [change.kind for change in template.verify(SAMPLE, new).changes] == ["picture"]
    assert problems(SAMPLE, new) == []
    assert problems(SAMPLE, new, {})
    assert problems(SAMPLE, SAMPLE, values)


def test_the_command_exits_with_1_and_is_brief_about_a_file_saved_again(tmp_path, capsys):
    old, new = tmp_path / "old.docx", tmp_path / "new.docx"
    old.write_bytes(REPORT)
    new.write_bytes(edited(REPORT, "Ada", "Bo"))
    assert main(["template", "verify", str(old), str(new)]) == 0
    assert capsys.readouterr().out == "slot signer: Ada -> Bo\nVerified: 1 change, and all else is identical.\n"
    new.write_bytes(zip_of(members(REPORT) | {"docProps/app.xml": "<a/>", "word/settings.xml": "<a/>"}))
    assert main(["template", "verify", str(old), str(new)]) == 1
    assert "saved again" in capsys.readouterr().out
    assert main(["template", "verify", str(old), str(new), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["passed"] is False


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("row", ["\n <tr><td>{}<td>{}", "\n<tr>\n <td>{}</td>\n <td>{}</td>", "<tr><td>{}<td>{} "])
def test_rows_without_end_tags_in_any_encoding(refreshed, encoding, count, row):
    rows = row.format("North", "$1,200") + row.format("South", "$900")
    body = f"<p>Sales were $4.2m.<table id=t><tr><th>Region<th>Sales{rows}\n</table>"
    old = ("\ufeff" + page(body).decode()).encode(encoding)
    values = {"table.t": {"rows": [["East", 5]] * count}, "sales": "$14.8m"}
    new = refreshed(old, values)
    assert problems(old, new) == problems(old, new, values) == []
    assert problems(old, new.replace("were".encode(encoding), "are".encode(encoding))) == ["the frozen text changed"]


@pytest.mark.parametrize("part", ["docProps/core.xml", "word/charts/chart1.xml"])
def test_damaged_part_that_the_stale_search_skips_is_noted(part):
    old = zip_of(members(SAMPLE) | {part: b"<a><b></a>"})
    notes = template.refresh(old, {template.slots(old)[0]["id"]: "Q3"}).notes
    assert [note.partition(" ")[0] for note in notes if "not searched" in note] == [part]
