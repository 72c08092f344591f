import re

import pytest

import unabridged
from unabridged import template
from unabridged.errors import UsageError
from unabridged.template.inventory import Inventory
from unabridged.template.model import ChartData, Series
from unabridged.template.opening import open_report

from builders import drawing as drawings
from builders import xlsx
from builders.docx import docx, drawing, p, run_of, tbl, tr

CELL = {"workbook": "q.xlsx", "cell": "S!A1"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(params=["word", "html"])
def report(request):
    """Makes a report of one sentence, or of a table's rows."""

    def make(content):
        if request.param == "word":
            return docx(p(content) if isinstance(content, str) else tbl(*(tr(*row) for row in content)))
        if not isinstance(content, str):
            rows = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in content)
            content = f"</p><table>{rows}</table><p>"
        return f'<!DOCTYPE html><meta charset="utf-8"><p>{content}</p>'.encode()

    return make


def texts(file):
    return [passage.text for passage in open_report(file).passages if passage.text]


def refreshed(file, value, id=None):
    values = {id or template.slots(file)[-1]["id"]: value}
    template.refresh(file, values, "new")
    assert template.verify(file, "new", values).passed
    with open("new", "rb") as new:
        return new.read()


def written(report, old, value):
    return texts(refreshed(report(f"It was {old} then."), value))[0].removeprefix("It was ").removesuffix(" then.")


def save_cell(folder, value, format="General"):
    data = f'<row r="1"><c r="A1" s="1"><v>{value}</v></c></row>'
    (folder / "q.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(data), style_sheet=xlsx.styles(format)))


def save_rows(folder, *rows):
    (folder / "q.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(xlsx.rows(*rows))))
    return {"workbook": "q.xlsx", "range": f"A1:{'ABCD'[len(rows[0]) - 1]}{len(rows)}"}


@pytest.mark.parametrize(
    ("old", "stored", "format", "new"),
    [
        ("0.2%", 0.06, "0.0%", "6.0%"),
        ("0.20%", 0.06, "0.0%", "6.00%"),
        ("0.2%", 0.3, "0%", "30.0%"),
        ("85%", 1.2, "0%", "120%"),
        ("5%", 3, "0%", "300%"),
        ("25 bps", 0.004, "0.00%", "40 bps"),
        ("12.5", 0.131, "0.0%", "13.1"),
        ("0.2", 0.06, "0.0%", "6.0"),
        ("0.0", 0.06, "0.0%", "6.0"),
        ("0.05", 0.06, "0.0%", "0.06"),
        ("1.2", 1.3, "0%", "1.3"),
        ("0.125", 0.131, "0.0%", "0.131"),
        ("0.2%", 0.06, "General", "6.0%"),
        ("$4.2m", 4.8, "General", "$4.8m"),
        ("$4.2m", 4810337, '$0.0,,"m"', "$4.8m"),
        ("$4.2m", 4810337, '#,##0,"k"', "$4.8m"),
        ("$4.2m", 4810337, "0.0,,", "$4.8m"),
        ("$4.2m", 840, '$0"m"', "$840.0m"),
        ("$6.250B", 7400000, '#,##0"k"', "$7.400B"),
        ("€1.1m", 1234000, '#,##0, "k€"', "€1.2m"),
        ("4.2", 4810337, '0.0,,"m"', "4.8"),
        ("4,200,000", 4810337, '0.0,,"m"', "4,810,337"),
        ("4 m", 5, '0"m"', "5 m"),
        ("0.2%", 6, '0.0"%"', "6.0%"),
        ("450", -500, "#,##0;(#,##0)", "-500"),
        ("450", -500, "0;0", "-500"),
        ("450", 500, '"No. 7: "0', "500"),
    ],
)
def test_a_cell_is_written_as_what_it_shows(report, folder, old, stored, format, new):
    save_cell(folder, stored, format)
    assert written(report, old, CELL) == new


def test_a_percentage_that_may_be_a_bare_figure_or_its_fraction_is_refused(report, folder):
    save_cell(folder, 0.06, "0.0%")
    with pytest.raises(UsageError, match=r"may be meant as 6 or as 0\.06"):
        written(report, "0.20", CELL)
    assert written(report, "0.20", CELL | {"scale": 100}) == "6.00"


@pytest.mark.parametrize(
    ("old", "value", "message"),
    [
        ("$6.250B", 7400000, "7400000 is 845 times smaller than $6.250B"),
        ("$6.250B", 12, None),
        ("$4.2m", 0.001, "4,200,000,000 times smaller"),
        ("1,200", 120000, "100 times larger than 1,200"),
        ("1,200", -12, "100 times smaller"),
        ("0.1%", 0.12, "120 times larger"),
        ("0.20%", 0.06, 'may be the true quantity or the figure to show. Give its "scale", 1 or 0.01'),
        ("1,200", 119999, None),
        ("1,200", 0, None),
        ("0", 50000, None),
        ("1,200", "1,200,000", None),
    ],
)
def test_a_number_that_jumps_is_refused(report, folder, old, value, message):
    if message is None:
        assert written(report, old, value) != old
        return
    with pytest.raises(UsageError, match=re.escape(message)):
        written(report, old, value)
    assert not (folder / "new").exists()


def test_a_given_scale_is_applied_and_trusted(report, folder):
    save_cell(folder, 7400000, "#,##0")
    with pytest.raises(UsageError, match='Give its "scale"'):
        written(report, "$6.250B", CELL)
    assert written(report, "$6.250B", {**CELL, "scale": 1000}) == "$7.400B"
    assert written(report, "$6.250B", {**CELL, "scale": 1}) == "$0.007B"
    assert written(report, "0.20%", {"value": 0.06, "scale": 0.01}) == "0.06%"
    for wrong in ({"value": 5, "scale": 0}, {"value": 5, "scale": "k"}, {"value": "five", "scale": 1}):
        with pytest.raises(UsageError, match='"scale"'):
            written(report, "4", wrong)


def test_a_struck_cell_is_refused(report, folder):
    text = '<c r="A1" t="inlineStr"><is><r><rPr><strike/></rPr><t>120</t></r><r><t> 150</t></r></is></c>'
    data = f'<row r="1">{text}<c r="B1" s="1"><v>5</v></c></row>'
    fonts = '<fonts><font/><font><strike/></font></fonts><cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs>'
    styles = f'<styleSheet xmlns="{xlsx.MAIN}">{fonts}</styleSheet>'
    (folder / "q.xlsx").write_bytes(xlsx.workbook(xlsx.worksheet(data), style_sheet=styles))
    for cell in ("S!A1", "S!B1"):
        with pytest.raises(UsageError, match=f"{cell} of q.xlsx is struck through"):
            written(report, "4", {**CELL, "cell": cell})


@pytest.mark.parametrize("formula", ["B1*2", "MYSTERY(B1)"])
def test_a_zero_that_was_never_calculated_is_refused(report, folder, formula):
    cells = f'<c r="A1"><f>{formula}</f><v>0</v></c><c r="B1"><v>3</v></c><c r="C1"><f>B1*2</f><v>6</v></c>'
    sheet = xlsx.worksheet(f'<row r="1">{cells}</row>')
    (folder / "q.xlsx").write_bytes(xlsx.workbook(sheet, settings='<calcPr fullCalcOnLoad="1"/>'))
    with pytest.raises(UsageError, match=r"S!A1 of q\.xlsx has a formula .*never.* calculated"):
        written(report, "4", CELL)


def test_a_sheets_bare_number_that_jumps_is_refused(report, folder):
    file = report("Sales were $6.250B.")
    (folder / "v.csv").write_text(f"id,value\n{template.slots(file)[0]['id']},7400000\n")
    with pytest.raises(UsageError, match="845 times smaller"):
        template.refresh(file, "v.csv")


TABLE = [("Region", "Sales", "Staff"), ("North", "$1,200", "14"), ("South", "$950,000", "9"), ("East", "$4,000", "30")]


def test_rows_are_held_against_their_label_or_their_column(report, folder):
    file = report(TABLE)
    id = next(iter(Inventory(open_report(file)).tables))
    assert texts(refreshed(file, {"rows": [["West", 800000, 2]]}, id))[3:] == ["West", "$800,000", "2"]
    with pytest.raises(UsageError, match="row 1, column 2: 990 is 960 times smaller"):
        refreshed(file, {"rows": [["South", 990, 8]]}, id)
    assert texts(refreshed(file, {"rows": [["West", 2, 8], ["East", 4100, 8]]}, id))[4] == "$2"
    with pytest.raises(UsageError, match="column 2: its numbers are about 1,000 times larger"):
        refreshed(file, {"rows": [["A", 1200000, 8], ["B", 4000000, 8], ["C", 5000000, 8]]}, id)
    cells = save_rows(folder, ["South", 990, 8])
    assert texts(refreshed(file, {**cells, "scale": [None, 1000, None]}, id))[3:] == ["South", "$990,000", "8"]


def test_a_new_row_is_not_rounded_away(report):
    file = report([("Region", "Sales"), ("North", "$6.250B"), ("South", "$2.100B")])
    (id,) = Inventory(open_report(file)).tables
    with pytest.raises(UsageError, match=re.escape("row 2, column 2: 7400000 is 284 times smaller than $2.100B")):
        refreshed(file, {"rows": [["North", 6.3e9], ["West", 7400000]]}, id)
    assert texts(refreshed(file, {"rows": [["West", 7400000]], "scale": 1000}, id))[2:] == ["West", "$7.400B"]


@pytest.mark.parametrize("space", "\u00a0\u202f\u2009\u2007\u2003\u3000\u2060\u200b\u200d\ufeff:=[“—为")
def test_a_minus_goes_with_its_number_after_any_space(report, space):
    first = refreshed(report(f"It saw a{space}4.5% change."), -0.02)
    assert texts(first) == [f"It saw a{space}-2.0% change."]
    assert texts(refreshed(first, 0.03)) == [f"It saw a{space}3.0% change."]


@pytest.mark.parametrize(
    "old",
    ["−\u00a04.5%", "− 4.5%", "-\u202f4.5%", "–\u00a04.5%", "-\u20604.5%", "\u200e-\u200e4.5%", "‑4.5%", "－4.5%"],
)
def test_a_minus_that_is_tied_to_its_number_goes_with_it(report, old):
    assert written(report, old, 0.03).lstrip("\u200e") == "3.0%"
    assert written(report, old, -0.03) == old.replace("4.5", "3.0")


@pytest.mark.parametrize(
    "lead",
    ["2%–", "2%\u2060–\u2060", "2\u00a0–\u00a0", "2 − ", "2€-", "2万-", "good – ", "good\u00a0–\u00a0", "good - "],
)
def test_a_dash_that_is_no_sign_stays(report, lead):
    assert written(report, f"{lead}4.5%", 0.03) == f"{lead}3.0%"


def test_a_bullet_is_no_sign_but_a_cells_dash_is(report):
    assert texts(refreshed(report("-\u00a04.5% of the staff left."), 0.03)) == ["-\u00a03.0% of the staff left."]
    assert texts(refreshed(report("-\u00a04.5%"), 0.03)) == ["3.0%"]


def charted(names, categories=("2022", "2023")):
    def literal(tag, kind, values):
        points = "".join(f'<c:pt idx="{at}"><c:v>{value}</c:v></c:pt>' for at, value in enumerate(values))
        return f'<c:{tag}><c:{kind}Lit><c:ptCount val="{len(values)}"/>{points}</c:{kind}Lit></c:{tag}>'

    data = literal("cat", "str", categories) + literal("val", "num", [1, 2])
    series = (f"<c:ser><c:tx><c:v>{name}</c:v></c:tx>{data}</c:ser>" for name in names)
    files = {"word/charts/chart1.xml": drawings.chart(*series)}
    return docx(p(run_of(drawing('<c:chart r:id="c"/>'))), files=files, links={"c": ("chart", "charts/chart1.xml")})


def plotted(file, value):
    (id,) = Inventory(open_report(file)).charts
    new = open_report(refreshed(file, value, id))
    return new.chart(new.drawings[0])


ACROSS = [[None, "2024", "2025"], ["Debt", 3, 4], ["Equity", 5, 6]]


@pytest.mark.parametrize("rows", [ACROSS, list(zip(*ACROSS, strict=True))])
@pytest.mark.parametrize(
    ("names", "categories"),
    [
        (["Debt", "Equity"], "ab"),
        ([" debt", "Other"], "ab"),
        (["A", "B"], ["2024", "b"]),
        (["A", "B"], ["Q1", "Q2"]),
        (["Debt ($m)", "Equity ($m)"], "ab"),
    ],
)
def test_a_square_range_is_turned_to_fit_the_chart(folder, rows, names, categories):
    new = plotted(charted(names, categories), save_rows(folder, *rows))
    assert new == ChartData(["2024", "2025"], [Series("Debt", [3, 4]), Series("Equity", [5, 6])])


def test_series_keep_their_places_and_their_size(folder):
    file = charted(["EQUITY", "Debt"])
    assert [series.values for series in plotted(file, save_rows(folder, *ACROSS)).series] == [[5, 6], [3, 4]]
    cells = save_rows(folder, [None, 2024, 2025], ["Debt", 3000, 4000], ["Equity", 5000, 6000])
    with pytest.raises(UsageError, match="series 'Equity': its numbers are about 5,000 times larger"):
        plotted(file, cells)
    new = plotted(file, {**cells, "scale": 0.001})
    assert (list(new.categories), [series.values for series in new.series]) == (["2024", "2025"], [[5, 6], [3, 4]])


def test_a_guessed_encoding_is_told_and_a_garbled_sign_refused(report, folder):
    file = report("It cost £4.2m.")
    head = f"id,value,note\n{template.slots(file)[0]['id']},"
    note = ",Zażółć gęślą jaźń: sprzedaż wzrosła w każdym kwartale\n"
    (folder / "v.csv").write_bytes(f"{head}4800000{note}".encode("cp1250"))
    assert unabridged.extract("v.csv").coverage.doubts
    assert [change.new for change in template.refresh(file, "v.csv").changes] == ["£4.8m"]
    (folder / "v.csv").write_bytes(f"{head}4.8 zł{note}".encode("cp1250"))
    with pytest.raises(UsageError, match="may be garbled"):
        template.refresh(file, "v.csv")
    result = template.refresh(report("It cost $4.2m."), "v.csv")
    assert result.notes == ["cost: the sheet's encoding was guessed, so check '4.8 zł'."]


def test_a_cell_of_a_csv_whose_separator_is_in_doubt_is_told(report, folder):
    (folder / "q.csv").write_text("Cost\n1,200\n3,400\n")
    result = template.refresh(report("It cost 900 then."), {"cost-then": {"workbook": "q.csv", "cell": "A2"}})
    assert result.notes == [
        "Sheet1!A2 of q.csv: the separator is ambiguous, and the rows are read as one column, so check '1,200'."
    ]
