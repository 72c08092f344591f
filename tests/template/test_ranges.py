import re

import pytest

from unabridged import template
from unabridged.errors import UsageError
from unabridged.template.inventory.tables import text_of
from unabridged.template.opening import open_report

from builders import xlsx
from builders.charts import chart_report

ROUTES = [
    ["Route", "Trips", "Revenue"],
    ["Gull", "2,124", "$1.9m"],
    ["Quay*", "863", "$1.4m"],
    ["Total", "2,987", "$3.3m"],
]
QUARTERS = [None, "Q2 2025", "Q3 2025", "Q4 2025", "Q1 2026", "Q2 2026", "Q3 2026"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows):
    cells = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<!DOCTYPE html><html><body><table id="t">{cells}</table></body></html>'.encode()


def book(name="q.xlsx", **sheets):
    with open(name, "wb") as file:
        file.write(xlsx.workbook({title: xlsx.worksheet(xlsx.rows(*rows)) for title, rows in sheets.items()}))
    return name


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def refreshed(report, values, **options):
    """The new table's rows or the new chart's data, once `verify` has passed; and the notes."""
    notes = template.refresh(report, values, "new", **options).notes
    assert not template.verify(report, "new", values, **options).differences
    new = open_report("new")
    if new.tables:
        return [[text_of(cell) for cell in row] for row in new.tables[0].rows], notes
    data = new.chart(new.drawings[0])
    return (data.categories, dict(data.series)), notes


def linked(report, **sheets):
    """The entry of the report's table or chart, which changes nothing while the workbook is the same."""
    entries = template.link(report, book(**sheets), "links.json", force=True).entries
    assert not template.refresh(report, "links.json", "same").changes
    assert not template.verify(report, "same", "links.json").changes
    return entries.get("table.t") or entries.get("chart")


def next_quarter(report, **sheets):
    return refreshed(report, "links.json", workbook=book("next.xlsx", **sheets))


def from_range(report, cells, **keys):
    return refreshed(
        report, {"table.t" if b"<table" in report else "chart": {"workbook": "q.xlsx", "range": cells, **keys}}
    )[0]


def test_a_range_has_its_own_header_total_and_empty_cells():
    book(
        S=[
            ["Route", "Trips made", "Sales"],
            ["Gull", None, 2100],
            ["Heron", 1500, 300],
            ["All routes total", 1500, 2400],
        ]
    )
    assert from_range(table(ROUTES), "A1:C99", scale=[None, 1, 1000]) == [
        ROUTES[0],
        ["Gull", "", "$2.1m"],
        ["Heron", "1,500", "$0.3m"],
        ["Total", "1,500", "$2.4m"],
    ]


def test_each_row_keeps_its_own_form():
    book(S=[["Sales", 1300], ["Margin", 0.061], ["Per share", 1.5]])
    old = [["Line", "Now"], ["Sales", "$1,200"], ["Margin", "5.5%"], ["Per share", "1.25"]]
    assert from_range(table(old), "A1:B3")[1:] == [["Sales", "$1,300"], ["Margin", "6.1%"], ["Per share", "1.50"]]


def test_a_header_row_moves_the_tables_periods():
    book(S=[["Kiln", "Q3 2026"], ["East", 150]])
    assert from_range(table([["Kiln", "Q2 2026"], ["East", "120"]]), "A1:B2") == [["Kiln", "Q3 2026"], ["East", "150"]]


def test_a_table_takes_a_turned_range_and_pieces():
    book(
        S=[["Gull", "Quay"], [1200, 900], [7, 7], [2_000_000, 1_500_000]],
        T=[["Gull", 5, 1200], ["Quay", 5, 900]],
        U=[[-2000], [-1500]],
    )
    body = [["Gull", "1,200", "$2.0m"], ["Quay", "900", "$1.5m"]]
    assert from_range(table(ROUTES), ["S!A1:B2", "S!A4:B4"], transposed=True)[1:3] == body
    assert (
        from_range(table(ROUTES), ["T!A1:A2", "T!C1:C2", {"range": "U!A1:A2", "scale": 1000, "sign": -1}])[1:3] == body
    )


def test_a_chart_takes_gaps_and_pieces():
    report = chart_report(["A", "B"], Fares=[10, 20], Costs=[3, 4])
    book(
        S=[["Port", "C", "D", "E"], ["Fares", 11, None, 13], ["Costs", 5, "n/a", 7]],
        T=[["Costs"], [-0.005], [-0.006], [-0.007]],
    )
    assert from_range(report, "S!A1:D3") == (["C", "D", "E"], {"Fares": [11, None, 13], "Costs": [5, None, 7]})
    wanted = (["C", "D", "E"], {"Fares": [11, None, 13], "Costs": [5, 6, 7]})
    costs = {"range": "T!A1:A4", "scale": 1000, "sign": -1}
    assert from_range(report, ["S!A1:D1", "S!A2:D2", costs]) == wanted
    assert from_range(report, ["S!B1:D1", "S!B2:D2", costs]) == wanted


@pytest.mark.parametrize("turn", [list, turned])
def test_a_list_gains_and_loses_rows(turn):
    head = ["Route", "Seats", "Revenue", "Trips"]
    old = [head, ["Gull", 40, 1912.4, 2124], ["Quay", 30, 1391.2, 863], ["Total", 70, 3303.6, 2987]]
    assert linked(table(ROUTES), S=turn(old))["scale"] == [1, 1000]
    new = [head, ["Heron", 9, 310, 213], ["Quay", 30, 1493, 917], ["Total", 39, 1803, 1130]]
    rows, notes = next_quarter(table(ROUTES), S=[["Inserted"], [], *turn(new)])
    assert rows == [ROUTES[0], ["Heron", "213", "$0.3m"], ["Quay*", "917", "$1.5m"], ["Total", "1,130", "$1.8m"]]
    assert notes == ["table.t: added 'Heron'.", "table.t: dropped 'Gull'."]


def test_a_list_keeps_its_order_wording_and_first_currency_sign_and_feeds_its_words():
    report = table([["Kiln", "Cost", "State"], ["West kiln", "$2,105", "Red"], ["East", "1,208", "Green"]])
    linked(report, S=[["Kiln", "Cost", "State"], ["East", 1208, "Green"], ["West", 2105, "Red"]])
    new = [["Kiln", "Cost", "State"], ["North", 950, "Amber"], ["East", 1300, "Red"], ["West", 2200, "Green"]]
    assert next_quarter(report, S=new)[0][1:] == [
        ["West kiln", "$2,200", "Green"],
        ["East", "1,300", "Red"],
        ["North", "950", "Amber"],
    ]
    assert next_quarter(report, S=new[:3])[0][1:] == [["East", "$1,300", "Red"], ["North", "950", "Amber"]]


def test_a_statement_keeps_its_rows_and_forms_and_moves_its_columns():
    report = table(
        [
            ["$m", "", "Q2 2026", "", "Q1 2026", "", "30 June 2025", ""],
            ["Net revenue (a)", "$", "4,200", "", "3,150", "", "3,901", ""],
            ["Costs", "", "(1,688", ")", "(1,459", ")", "(1,502", ")"],
            ["Gains", "", "—", "", "(12", ")", "31", ""],
            ["Margin", "", "12.5%", "", "7.6%", "", "11.0%", ""],
            ["Per share", "$", "1.25", "", "0.57", "", "1.02", ""],
        ]
    )
    sheet = [
        QUARTERS,
        ["Revenue", 3_901_200, 4_313_400, 3_222_300, 3_150_100, 4_200_300, 4_800_200],
        ["Fuel", 900_000, 910_000, 920_000, 930_000, 940_000, 950_000],
        ["Costs", 1_502_100, 1_702_300, 1_466_800, 1_459_200, 1_688_400, 1_871_400],
        ["Gains", 31_000, -8000, 2000, -12_000, 0, 44_000],
        ["Margin", 0.1102, 0.1229, 0.0874, 0.0764, 0.1253, 0.1311],
        ["Per share", 1.021, 1.262, 0.67, 0.573, 1.252, 1.498],
    ]
    entry = linked(report, S=[row[:-1] for row in sheet])
    assert entry["except"] == {"Costs": {"sign": -1}, "Margin": {"scale": 1}, "Per share": {"scale": 1}}
    assert next_quarter(report, S=[*sheet[:2], ["Grants", 1, 2, 3, 4, 5, 6], *sheet[2:]])[0] == [
        ["$m", "", "Q3 2026", "", "Q2 2026", "", "30 September 2025", ""],
        ["Net revenue (a)", "$", "4,800", "", "4,200", "", "4,313", ""],
        ["Costs", "", "(1,871", ")", "(1,688", ")", "(1,702", ")"],
        ["Gains", "", "44", "", "—", "", "(8", ")"],
        ["Margin", "", "13.1%", "", "12.5%", "", "12.3%", ""],
        ["Per share", "$", "1.50", "", "1.25", "", "1.26", ""],
    ]


def test_a_column_that_the_range_lacks_is_left_to_single_values():
    linked(table(ROUTES), S=[["Route", "Trips"], ["Gull", 2124], ["Quay", 863], ["Total", 2987]])
    rows, notes = next_quarter(
        table(ROUTES), S=[["Route", "Trips"], ["Gull", 1], ["Quay", 900], ["Heron", 99], ["Total", 1000]]
    )
    assert rows[2:4] == [["Quay*", "900", "$1.4m"], ["Heron", "99", ""]]
    assert "table.t: t.quay.revenue was given no value, so check it." in notes


def test_twin_ranges_are_not_chosen_between():
    sheet = [["Route", "Trips", "Revenue"], ["Gull", 2124, 1.9], ["Quay", 863, 1.4], ["Total", 2987, 3.3]]
    assert linked(table(ROUTES), A=sheet, B=sheet) is None
    report = chart_report(["Gull", "Quay"], Trips=[2124, 863])
    assert linked(report, A=sheet, B=sheet)["candidates"] == [{"range": "A!B2:B3"}, {"range": "B!B2:B3"}]


def test_a_charts_references_choose_only_among_cells_with_its_values():
    sheet, report = (
        [["Route", "Trips"], ["Gull", 2124], ["Quay", 863]],
        chart_report(["Gull", "Quay"], Trips=[2124, 863]),
    )
    assert linked(report, Copy=sheet, Data=sheet)["sheet"] == "Data"
    assert linked(report, Copy=sheet, Data=[sheet[0], ["Gull", 5], ["Quay", 6]])["sheet"] == "Copy"


def test_a_chart_in_pieces_rolls_on_as_rounded():
    report = chart_report(["Q4 '25", "Q1 '26", "Q2 '26"], Fares=[3.2, 3.1, 4.2], Costs=[1467, 1459, 1688])
    fares = [QUARTERS, ["Fares", 3901, 4313, 3222, 3149, 4200, 4812]]
    costs = turned([QUARTERS, ["Costs", -1502, -1702, -1467, -1459, -1688, -1871]])
    linked(report, S=[row[:-1] for row in fares], T=costs[:-1])
    data, notes = next_quarter(report, S=fares, T=costs)
    assert data == (["Q1 '26", "Q2 '26", "Q3 '26"], {"Fares": [3.1, 4.2, 4.8], "Costs": [1459, 1688, 1871]})
    assert "chart: rolled on: it shows Q1 '26 to Q3 '26, and showed Q4 '25 to Q2 '26." in notes
    with pytest.raises(UsageError, match="no longer have the same rows or periods"):
        next_quarter(report, S=fares, T=costs[:-1])


def test_a_chart_from_january_grows():
    months, fares = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul"], [640, 660, 790, 890, 1010, 1130, 1240]
    report = chart_report(months[:5], Fares=fares[:5])
    assert linked(report, S=[[None, *months], ["Fares", *fares[:5]]])["periods"] == "year to date"
    assert next_quarter(report, S=[[None, *months], ["Fares", *fares]])[0] == (months, {"Fares": fares})
    assert next_quarter(report, S=[[None, *months], ["Fares", 700, 710]])[0] == (months[:2], {"Fares": [700, 710]})


def test_years_move_as_categories_and_as_series():
    sheet = [[None, 2024, 2025, 2026], ["Debt", 0.53, 0.41, 0.38], ["Cash", 0.35, 0.29, 0.31]]
    old = [row[:-1] for row in sheet]
    linked(report := chart_report([2024, 2025], Debt=[0.53, 0.41]), S=old)
    assert next_quarter(report, S=sheet)[0] == ([2025, 2026], {"Debt": [0.41, 0.38]})
    linked(report := chart_report(["Debt", "Cash"], FY24=[0.53, 0.35], FY25=[0.41, 0.29]), S=old)
    assert next_quarter(report, S=sheet)[0] == (["Debt", "Cash"], {"FY25": [0.41, 0.29], "FY26": [0.38, 0.31]})


def test_a_workbook_in_other_units_is_refused():
    linked(table(ROUTES[:3]), S=[["Route", "Trips"], ["Gull", 2124], ["Quay", 863]])
    with pytest.raises(UsageError, match="times larger"):
        next_quarter(table(ROUTES[:3]), S=[["Route", "Trips"], ["Gull", 2_124_000], ["Quay", 863_000]])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"scale": "x"}, '"scale" must be a number'),
        ({"sign": 2}, '"sign" is 1 or -1'),
        ({"columns": [9]}, "do not fit"),
        ({"periods": "all"}, "needs rows or categories that are periods"),
        ({"except": {"Heron": {"scale": 1}}}, "no label of the range"),
        ({"scael": 1}, '"scael" has no meaning'),
        ({"pieces": 3}, "must be a list of objects"),
        ({"down": ["Gull"]}, "Link it again"),
    ],
)
def test_a_mended_entry_is_checked(keys, message):
    book(S=[["Route", "Trips"], ["Gull", 2124], ["Quay", 863]])
    entry = {"workbook": "q.xlsx", "sheet": "S", "down": ["Gull", "Quay"], "across": ["Trips"], **keys}
    with pytest.raises(UsageError, match=re.escape(message)):
        template.refresh(table(ROUTES), {"table.t": entry})
