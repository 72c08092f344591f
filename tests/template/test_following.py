"""A link finds its cell in a later workbook by its labels and its period."""

import json
from contextlib import closing

import pytest

from unabridged.errors import UsageError
from unabridged.readers.families.sheets.markup import position
from unabridged.template import link, refresh, verify
from unabridged.template.values import links, load
from unabridged.template.values.moves import Moves
from unabridged.template.values.workbooks import ValuesFolder

from builders.xlsx import cell, rows, workbook, worksheet

_ = None
Q1, Q2, Q3, Q4 = (f"Q{n} 2026" for n in (1, 2, 3, 4))
SALES = [["$000", Q1, Q2], ["Revenue", 11, 12], ["Costs", 21, 22], ["Tax", 31, 32]]
SECTIONS = [
    [_, Q2],
    ["Income"],
    ["Fares", 1],
    ["Other", 2],
    ["Total", 3],
    ["Costs"],
    ["Fuel", 4],
    ["Other", 5],
    ["Total", 9],
]
OUTLINE = [[_, Q2], ["North", 3], ["Fares", 1], ["Other", 2], ["South", 9], ["Fares", 4], ["Other", 5]]
NESTED = [
    [_, Q2],
    *(
        row
        for n, area in enumerate(["North", "South"])
        for row in ([area], ["Income"], ["Other", n + 1], ["Costs"], ["Other", n + 3])
    ),
]
RECORDS = [["Area", "Quarter", "Sales"], ["North", Q1, 1], ["South", Q1, 2], ["North", Q2, 3], ["South", Q2, 4]]
KILNS = [["Kiln", "State", "Cost"], ["East", "Green", 1], ["West", "Red", 2]]
BUDGETED = [
    [_, Q1, _, Q2, _, Q3, _],
    [_, *["Actual", "Budget"] * 3],
    ["Revenue", 11, 12, 13, 14, _, 16],
    ["Costs", 21, 22, 23, 24, _, 26],
]


def day(month, number, year=2026):
    return f"{year}-{month:02}-{number}"


def save(path, sheets):
    named = sheets if isinstance(sheets, dict) else {"S": sheets}
    path.write_bytes(workbook({name: worksheet(rows(*values)) for name, values in named.items()}))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def linked(folder, sheets, at, sheet=0):
    save(folder / "old.xlsx", sheets)
    with closing(ValuesFolder(folder)) as files:
        book = files.workbook("old.xlsx")
        return json.loads(json.dumps(links.link_to(book, book.sheets[sheet], *position(at))))


def followed(folder, old, at, new, sheet=0):
    save(folder / "new.xlsx", new)
    return load({"x": linked(folder, old, at, sheet)}, "new.xlsx")


def across(*headings):
    """A table in which each figure tells its column: 101 is in the first."""
    return [[_, *headings], *([name, *range(n + 1, n + 1 + len(headings))] for name, n in (("A", 100), ("B", 200)))]


def ended(months, month):
    spans = [f"{count} months ended {month} 30," for count in ("Three", months)]
    return [[_, spans[0], _, spans[1]], [_, 2026, 2025, 2026, 2025], ["Revenue", 1, 2, 3, 4]]


def test_a_link_has_its_labels_and_follows_the_latest_period(folder):
    assert linked(folder, SALES, "C2") == {"cell": "S!C2", "row": "Revenue", "column": Q2, "follow": "latest"}
    assert linked(folder, SALES, "B2")["follow"] == "previous"
    assert linked(folder, SECTIONS, "B8")["section"] == "Costs"
    assert linked(folder, [[5]], "A1") == {"cell": "S!A1"}


@pytest.mark.parametrize(
    ("old", "at", "new", "expected"),
    [
        ([Q1, Q2], "C2", [Q1, Q2, Q3], 103),
        ([Q1, Q2], "C2", [Q1, Q2, Q3, Q4, "Q1 2027"], 105),
        ([Q2, Q1], "B2", [Q3, Q2, Q1], 101),
        ([Q2, Q1], "C2", [Q3, Q2, Q1], 102),
        ([Q2], "B2", [Q3], 101),
        ([Q2, Q1, "Q2 2025"], "D2", [Q3, Q2, "Q3 2025", "Q2 2025"], 103),
        ([Q1, Q2, "YTD", "FY2026"], "C2", [Q1, Q2, Q3, "YTD", "FY2026", "Total"], 103),
        ([Q1, Q2, "YTD", "FY2026"], "D2", [Q1, Q2, Q3, "YTD", "FY2026"], 104),
        ([Q2, f"{Q2} YTD"], "C2", [Q2, Q3, f"{Q3} YTD"], 103),
        ([Q1, Q2], "C2", [Q1, Q2, Q3, f"{Q4} Budget"], 103),
        ([Q1, Q2], "C2", [Q1, Q2, f"{Q3} (unaudited)*"], 103),
        (["2024A", "2025A", "2026E"], "C2", ["2024A", "2025A", "2026A", "2027E"], 103),
        (["2024A", "2025A", "2026E"], "D2", ["2024A", "2025A", "2026A", "2027E"], 104),
        ([2024, 2025], "C2", [2024, 2025, 2026], 103),
        (["FY24/25", "FY25/26"], "C2", ["FY24/25", "FY25/26", "FY26/27"], 103),
        (["Q1 26", "Q2 26"], "C2", ["Q1 26", "Q2 26", "Q3 26"], 103),
        (["Q3", "Q4"], "C2", ["Q3", "Q4", "Q1"], 103),
        (["Q1", "Q2"], "C2", ["Q1", "Q2", "Q3", "Q4", "Q1", "Q2", "Q3"], 107),
        ([Q1, "Q2"], "C2", [Q1, "Q2", "Q3"], 103),
        (["P05", "P06"], "C2", ["P05", "P06", "P07"], 103),
        (["Mar Qtr 2026", "Jun Qtr 2026"], "C2", ["Mar Qtr 2026", "Jun Qtr 2026", "Sep Qtr 2026"], 103),
        (["Jun Qtr", "Mar Qtr"], "B2", ["Sep Qtr", "Jun Qtr", "Mar Qtr"], 101),
        (["Mai", "Juni"], "C2", ["Mai", "Juni", "Juli"], 103),
        (["May-26", "Jun-26"], "B2", ["May-26", "Jun-26", "Jul-26"], 102),
        ([day(3, 31), day(6, 30)], "C2", [day(3, 31), day(6, 30), day(9, 30)], 103),
        ([day(6, 30), day(6, 30, 2025)], "C2", [day(9, 30), day(6, 30), day(9, 30, 2025)], 103),
        (["Second quarter 2026"], "B2", ["Second quarter 2026", "Third quarter 2026"], 102),
        (["Units", "Price"], "C2", ["Price", "Cost", "Units"], 101),
    ],
)
@pytest.mark.parametrize("is_turned", [False, True])
def test_a_link_follows_its_period(folder, old, at, new, expected, is_turned):
    old, new = across(*old), across(*new)
    if is_turned:
        old, new, at = [*zip(*old, strict=True)], [*zip(*new, strict=True)], f"B{position(at)[1]}"
    values = followed(folder, old, at, new)
    assert (values.given, values.faults) == ({"x": expected}, {})


@pytest.mark.parametrize(
    ("old", "at", "new", "expected"),
    [
        (SALES, "C3", [["Title"], [], [_, "$000", Q1, Q2], [_, "COSTS:", 1, 2], [_, "Revenue", 3, 4]], 2),
        (SALES, "C3", {"Notes": [["None"]], "Sales": SALES}, 22),
        (SALES, "C2", [[_, Q1, Q2, Q3, Q4], ["Revenue", 1, 2, 3], ["Costs", 1, 2, 3], ["Total", 2, 4, 6, 0]], 3),
        (SALES, "C2", [[_, Q1, Q2, Q3, Q4], ["Revenue", 1, 2, 3], ["Budget", 1, 2, 3, 4]], 3),
        (SALES, "C2", [[_, "Actual", _, _, "Forecast"], [_, Q1, Q2, Q3, Q4], ["Revenue", 1, 2, 3, 4]], 3),
        (SALES, "C2", [[_, 2026, _, 2027], [_, "Q3", "Q4", "Q1"], ["Revenue", 1, 2, 3]], 3),
        (SECTIONS, "B4", [SECTIONS[0], *SECTIONS[5:], *SECTIONS[1:5]], 2),
        (SECTIONS, "B9", [SECTIONS[0], *SECTIONS[5:], *SECTIONS[1:5]], 9),
        (OUTLINE, "B7", [OUTLINE[0], *OUTLINE[4:], *OUTLINE[1:4]], 5),
        (NESTED, "B11", [NESTED[0], *NESTED[6:], *NESTED[1:6]], 4),
        (RECORDS, "C4", [*RECORDS, ["South", Q3, 6], ["North", Q3, 5]], 5),
        (BUDGETED, "E3", [*BUDGETED[:2], ["Revenue", *range(11, 17)], ["Costs", *range(21, 27)]], 16),
        (BUDGETED, "D3", [*BUDGETED[:2], ["Revenue", *range(11, 17)], ["Costs", *range(21, 27)]], 15),
        ([["Staff", 5], ["Boats", 7]], "B2", [["Boats", 8], ["Staff", 6]], 8),
        ([[Q2], ["Staff", 5]], "B2", [[Q2], ["Staff", 5], [], [Q3], ["Staff", 6]], 6),
        ({Q2: [["Staff", 5]]}, "B1", {Q3: [["Staff", 6]], Q2: [["Staff", 5]], Q4: [["Staff"]]}, 6),
        ({Q2: SALES}, "C4", {Q2: SALES, Q3: [[_, Q2, Q3], *SALES[1:3], ["Tax", 32, 33]]}, 33),
        ([["Year", "Q1", "Q2"], [2025, 1, 2], [2026, 3]], "B3", [["Year", "Q1", "Q2"], [2025, 1, 2], [2026, 3, 4]], 4),
        (
            [[_, "Owed"], ["Notes 2028", 1], ["Notes 2030", 2]],
            "B3",
            [[_, "Owed"], ["Notes 2030", 3], ["Notes 2033", 4]],
            3,
        ),
        ([["Staff", "Boats"], [50, 7]], "B2", [["Boats", "Staff"], [8, 60]], 8),
        ([["Route", "Trips"], [12, 70], [15, 80]], "B3", [["Route", "Trips"], [15, 81], [12, 71]], 81),
        (
            SALES,
            "C2",
            [["Code", "Item", "Unit", Q2, Q3], ["AB", "Costs", "kg", 1, 2], ["CD", "Revenue", "kg", 3, 4]],
            4,
        ),
        (SALES, "C2", [[_, Q1, Q2, Q3, Q4], ["Revenue", 1, 2], ["Days", 90, 91, 92, 92]], 2),
        ([[_, "Actual", "Audited"], ["Tax", 1, 2]], "B2", [[_, "Audited", "Actual"], ["Tax", 3, 4]], 4),
        (ended("Six", "June"), "D3", ended("Nine", "September"), 3),
        ([["Staff", 5], ["Crew", 2057], ["Boats", 7]], "B3", [["Staff", 5], ["Crew", 2157], ["Boats", 8]], 8),
        ([["Staff", 5], ["Crew", 1857], ["Boats", 7]], "B3", [["Staff", 5], ["Crew", 2026], ["Boats", 8]], 8),
        (SALES, "C3", [[_, Q2, Q3], ["Revenue", 2025, 2026], ["Costs", 3, 4]], 4),
        (SALES, "C2", [[_, Q2, Q3], ["Revenue", 1850, 1987]], 1987),
        ([["$000", "Jan", "Feb"], ["Fares", 1, 2]], "B2", [["$000", "Jan", "Feb", "Mar"], ["Fares", 1, 2, 3]], 2),
        (KILNS, "C2", [KILNS[0], ["West", "Green", 3], ["East", "Red", 4]], 4),
        ([["Due", "Sum"], [2027, 5], [2028, 0]], "B3", [["Due", "Sum"], [2028, 5], [2029, 7]], 7),
        (
            [[_, "A", "B"], [Q2], ["Tax", 0, 2], [Q1], ["Tax", 3, 4]],
            "B5",
            [[_, "A", "B"], [Q3], ["Tax", 5, 6], [Q2], ["Tax", 7, 2]],
            7,
        ),
        ([["Dividend", 1], ["Final dividend", 2]], "B2", [["Final dividend", 3], ["Dividend", 4]], 3),
        ([[5]], "A1", [[6]], 6),
    ],
)
def test_a_link_survives_a_changed_layout(folder, old, at, new, expected):
    values = followed(folder, old, at, new)
    assert (values.given, values.faults) == ({"x": expected}, {})


def test_a_budget_s_sheet_keeps_step_with_the_actual_figures(folder):
    budget = across(Q1, Q2, Q3, Q4)
    old, new = ({"Budget": budget, "Sales": across(*periods)} for periods in ([Q1, Q2], [Q1, Q2, Q3]))
    assert followed(folder, old, "C2", new).given == {"x": 103}


def test_formulas_that_run_on_into_the_future_are_no_actual_figures(folder):
    carried = (
        '<row r="3">'
        + cell("A3", "Cumulative")
        + "".join(f'<c r="{c}3"><f>1</f><v>5</v></c>' for c in "BCDE")
        + "</row>"
    )
    (folder / "new.xlsx").write_bytes(workbook(worksheet(rows([_, Q1, Q2, Q3, Q4], ["Revenue", 1, 2, 3]) + carried)))
    assert load({"x": linked(folder, SALES, "C2")}, "new.xlsx").given == {"x": 3}


@pytest.mark.parametrize(
    ("old", "at", "new", "named"),
    [
        (SALES, "C2", [SALES[0], ["Turnover", 1, 2]], "has no row 'Revenue'"),
        (
            SALES,
            "C2",
            [*SALES, ["Revenue", 1, 2]],
            "row 'Revenue', column 'Q2 2026' is ambiguous in new.xlsx: it fits S!C2, S!C5",
        ),
        (SALES, "C2", {"A": SALES, "B": SALES}, "it fits A!C2, B!C2"),
        (SALES, "C2", {"Budget": SALES}, "has no sheet 'S'"),
        ({"North": SALES, "South": SALES}, "C2", {"South": SALES}, "has no sheet 'North'"),
        (SALES, "C2", [[_, Q2, Q3], ["Revenue", 1], ["Costs", 2, 3], ["Tax", 4, 5]], "S!C2 of new.xlsx is empty"),
        (SALES, "B2", [[_, Q1, Q3], *SALES[1:]], "'previous'"),
        (SECTIONS, "B4", [*SECTIONS[:3], *SECTIONS[4:]], "row 'Other', column 'Q2 2026', section 'Income'"),
        (OUTLINE, "B4", [*OUTLINE[:3], *OUTLINE[4:]], "section 'North'"),
        (RECORDS, "C4", [*RECORDS, ["South", Q3, 6]], "'latest'"),
    ],
)
def test_a_label_that_is_gone_or_ambiguous_is_an_error_that_names_it(folder, old, at, new, named):
    values = followed(folder, old, at, new)
    assert not values.given
    assert named in values.faults["x"]


@pytest.mark.parametrize("sheet", [SALES, SECTIONS, OUTLINE, NESTED, RECORDS, BUDGETED, [*SALES, *SALES[1:]]])
def test_in_the_same_workbook_every_figure_has_labels_and_nothing_moves(folder, sheet):
    save(folder / "old.xlsx", sheet)
    figures = {(r, c): one for r, row in enumerate(sheet, 1) for c, one in enumerate(row, 1) if isinstance(one, int)}
    with closing(ValuesFolder(folder)) as files:
        book = files.workbook("old.xlsx")
        entries = {str(at): links.link_to(book, book.sheets[0], *at) for at in figures}
    assert all("follow" in entry for entry in entries.values())
    values = load(entries, "old.xlsx")
    assert (values.given, [*values.moves.lines()]) == ({str(at): one for at, one in figures.items()}, [])


def test_moves_are_told_in_a_few_lines(folder):
    old = {"S": SALES, "Fleet": [[_, Q2], ["Boats", 5]]}
    entries = {at: linked(folder, old, at) for at in ("B2", "C2", "C3", "C4")} | {"boats": linked(folder, old, "B2", 1)}
    new = [[_, Q1, Q2, Q3, Q4], ["Revenue", 1, 2, 3], ["Fees", 1, 2, 3, 4], ["Costs", 1, 2, 3], ["Tax", 1, 2, 3]]
    save(folder / "new.xlsx", old | {"S": new})
    assert [*load(entries, "new.xlsx").moves.lines()] == [
        "Q1 2026 is now Q2 2026 (B2)",
        "Q4 2026 in 'S' was not taken for the latest period, so check it (4 links)",
        "Q2 2026 is now Q3 2026 (3 links)",
        "in 'S', row 3 to 4, row 4 to 5 (2 links)",
        "the latest period in 'Fleet' is still Q2 2026 (boats)",
    ]


def ranged(folder, old, numbers, columns, new):
    save(folder / "old.xlsx", old)
    save(folder / "new.xlsx", new)
    with closing(ValuesFolder(folder)) as files:
        book = files.workbook("old.xlsx")
        entry = json.loads(json.dumps(links.link_to_range(book, book.sheets[0], numbers, columns)))
        assert links.find_range(book, entry, Moves())[1:] == (numbers, columns)
        return links.find_range(files.workbook("new.xlsx"), entry, Moves())[1:]


def test_a_whole_block_takes_in_new_rows_and_a_part_of_one_does_not(folder):
    new = [[_, Q2, Q3], ["Income"], ["Cargo", 7, 7], ["Fares", 1, 1], ["Other", 2, 2], ["Total", 3, 3], *SECTIONS[5:]]
    assert ranged(folder, SECTIONS, [3, 4], [2], new) == ([3, 4, 5], [3])
    assert ranged(folder, SECTIONS, [3, 4, 5], [2], new) == ([3, 4, 5, 6], [3])
    assert ranged(folder, SECTIONS, [3, 5], [2], new) == ([4, 6], [3])


def test_a_whole_block_drops_a_row_that_is_gone(folder):
    assert ranged(folder, SALES, [2, 3, 4], [3], [SALES[0], *SALES[2:]]) == ([2, 3], [3])
    with pytest.raises(UsageError, match="has no row 'Revenue'"):
        ranged(folder, SALES, [2, 4], [3], [SALES[0], *SALES[2:]])


def test_a_range_s_periods_roll_on(folder):
    assert ranged(folder, across(Q1, Q2), [2, 3], [2, 3], across(Q3, Q2, Q1)) == ([2, 3], [3, 2])


@pytest.mark.parametrize("periods", [[Q1, Q2], [Q2, Q3, Q4]])
def test_a_workbook_of_another_period_is_refused(folder, periods):
    page = f"<!doctype html><h1>Report for {Q2}</h1><p>We sold <b data-bind='sold'>102</b> boats.</p>".encode()
    entries = {"sold": linked(folder, across(Q1, Q2), "C2")}
    save(folder / "new.xlsx", across(*periods))
    with pytest.raises(UsageError, match=f"latest period is {periods[-1]}, and the report's is to be Q3 2026"):
        refresh(page, entries, workbook="new.xlsx", period=Q3)


def linked_page(folder, old, new, **flags):
    page = f"<!doctype html><h1>Report for {Q2}</h1><p>Revenue was <b data-bind='revenue'>$4,213,600</b>.</p>".encode()
    save(folder / "old.xlsx", old)
    save(folder / "new.xlsx", new)
    return refresh(page, link(page, "old.xlsx").entries, workbook="new.xlsx", **flags)


def test_among_unlabelled_forecasts_a_link_follows_the_report_s_period(folder):
    old, new = ([[_, Q1, Q2, Q3, Q4], ["Revenue", 3951200, 4213600, third, 4500000]] for third in (4400000, 4822900))
    assert [change.new for change in linked_page(folder, old, new, period=Q3).changes] == [Q3, "$4,822,900"]
    assert linked_page(folder, old, old).changes == []


def test_a_link_that_brings_nothing_new_to_a_new_period_is_stale(folder):
    old = [["Item", "Value"], ["Revenue", 4213600]]
    assert [(one.kind, one.id) for one in linked_page(folder, old, old, period=Q3).stale] == [
        ("not-supplied", "revenue")
    ]
    assert linked_page(folder, old, [old[0], ["Revenue", 4822900]], period=Q3).stale == []


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ([["$", Q3], ["Revenue", 4822900]], r"turns \$4,213,600 into \$4,822,900,000"),
        ([["$000", Q2, Q3], ["Revenue", 4213.6, "#REF!"]], "S!C2 of new.xlsx holds the error #REF!"),
        ([["$000", Q2, Q3], ["Revenue", 4213.6, "#N/A"]], "S!C2 holds #N/A"),
    ],
)
def test_a_changed_unit_and_an_unreadable_period_are_refused_by_name(folder, new, message):
    with pytest.raises(UsageError, match=message):
        linked_page(folder, [["$000", Q2], ["Revenue", 4213.6]], new, period=Q3)


def test_refresh_and_verify_read_a_new_workbook_of_another_kind(folder):
    page = b"<p>Costs were <b data-bind='costs'>-$22,000</b> in all.</p>"
    entries = {"costs": {"workbook": "gone.xlsx", **linked(folder, SALES, "C3"), "scale": 1000, "sign": -1}}
    (folder / "q2.html").write_bytes(b"<!doctype html>" + page)
    (folder / "q3.csv").write_text(f"Item,{Q2},{Q3}\nCosts,22,23\nRevenue,12,13\n")
    result = refresh("q2.html", entries, "q3.html", workbook="q3.csv")
    assert [change.new for change in result.changes] == ["-$23,000"]
    assert "Q2 2026 is now Q3 2026 (costs)" in result.to_dict()["links"]
    assert verify("q2.html", "q3.html", entries, workbook="q3.csv").passed
    assert not verify("q2.html", "q3.html", entries, workbook="old.xlsx").passed
    with pytest.raises(UsageError, match="never overwritten"):
        refresh("q2.html", entries, "q3.csv", workbook="q3.csv")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"row": 5}, '"row" must be a label'),
        ({"row": "Tax", "follow": "newest"}, '"follow" must be'),
        ({"follow": "latest"}, '"follow" needs a "row"'),
        ({"row": "Tax", "repeat": [3, 2]}, '"repeat" says'),
        ({"sign": 2}, '"sign" is 1 or -1'),
    ],
)
def test_a_wrong_link_is_refused(folder, entry, message):
    save(folder / "new.xlsx", SALES)
    assert message in load({"x": {"cell": "S!B2", **entry}}, "new.xlsx").faults["x"]


def test_the_new_workbook_stands_in_for_exactly_one(folder):
    save(folder / "new.xlsx", SALES)
    with pytest.raises(UsageError, match="link to no workbook"):
        load({"x": 5}, "new.xlsx")
    with pytest.raises(UsageError, match="several workbooks"):
        load({name: {"workbook": name, "cell": "B2"} for name in ("a.xlsx", "b.xlsx")}, "new.xlsx")
    assert "pass --workbook" in load({"x": {"cell": "B2"}}).faults["x"]
