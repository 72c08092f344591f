import pytest

import unabridged
from unabridged.render.workbook import References

from builders.xlsx import rows, workbook, worksheet


def formula(text):
    return f"<c><f>{text}</f><v>1</v></c>"


def structure_of(*values):
    return unabridged.extract(workbook(worksheet(rows(*values)))).outline().parts[0].structure


@pytest.mark.parametrize(
    ("purpose", "values"),
    [
        ("empty", []),
        ("data", [["Item", "Price"], ["Tea", 2], ["Jam", 3]]),
        ("data", [["Name", "Town"], ["Ann", "York"], ["Bo", "Hull"]]),
        ("data", [[1, 2], [3, 4]]),
        ("data", [["Colour"], ["red"], ["green"]]),
        ("form", [["Name:", "Ann"], ["Town:", "York"], ["Signed:"]]),
        ("form", [["Name", "Ann"], ["Age", 41], ["Town", "York"], ["Children", 2]]),
        ("notes", [["Read me"], ["Prices are in euros, without tax."], ["Ask the depot before you change them."]]),
    ],
)
def test_purpose_is_told_from_the_cells(purpose, values):
    assert structure_of(*values).purpose == purpose


@pytest.mark.parametrize(
    ("values", "address", "numbers", "header"),
    [
        ([["Prices"], [], ["Item", "Price"], ["Tea", 2]], "S!A3:B4", [3], ["Item", "Price"]),
        ([["Item", 2025, 2026], ["Tea", 2, 3]], "S!A1:C2", [1], ["Item", "2025", "2026"]),
        ([["Item", "Sales", None], [None, "Q1", "Q2"], ["Tea", 2, 3]], "S!A1:C3", [1, 2], ["Item", "Sales Q1", "Q2"]),
        (
            [["Item", "Cost", "Gain"], [None, None, "a day"], ["Tea", 2, 3]],
            "S!A1:C3",
            [1, 2],
            ["Item", "Cost", "Gain a day"],
        ),
        ([["Item", "Cost", "Gain"], ["Tea", "n/a", "-"], ["Jam", 2, 3]], "S!A1:C3", [1], ["Item", "Cost", "Gain"]),
        ([["Tea", 2, 3], ["Jam", 4, 5]], "S!A1:C2", [], []),
        ([["n", "m"], *[[n, n] for n in range(1500)]], "S!A1:B1501", [1], ["n", "m"]),
    ],
)
def test_tables_and_their_header_rows(values, address, numbers, header):
    [table] = structure_of(*values).tables
    assert (table.address, table.header_rows, table.header) == (address, numbers, header)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("SUM($A$1:B2)+LOG10(c3)", ["Home!A1:B2", "Home!C3"]),
        ("'It''s'!A:A&\"Jan!A1\"&#REF!", ["It's!A:A"]),
        ("SUM(jan:Mar!B2)", ["Jan!B2", "Feb!B2", "Mar!B2"]),
        ("[1]Prices!A1*1E5", ["[1]Prices!A1"]),
        ("Rate*SUM(Orders[[#All],[A1]])+[@B2]", ["Feb!C1", "Mar!A1:D9"]),
        ("Twice+Loop", ["Feb!C1"]),
    ],
)
def test_references(text, found):
    names = {"Rate": "Jan!C1", "Home!Rate": "Feb!$C$1", "Orders": "Mar!A1:D9", "Twice": "2*Rate", "Loop": "Loop"}
    references = References(["Home", "Jan", "Feb", "Mar", "It's"], names)
    assert [f"{sheet}!{area}" for sheet, area in references.of(text, "Home")] == found


def test_outline_and_json_give_the_graph():
    total = f"<row>{formula('SUM(Notes!B2:B3)')}{formula('A1*Rate')}</row>"
    sheets = {"Notes": worksheet(rows(["Item", "Price"], ["Tea", 2], ["Jam", 3])), "Data": worksheet(total)}
    names = '<definedNames><definedName name="Rate">Notes!$B$2</definedName></definedNames>'
    document = unabridged.extract(workbook(sheets, settings=names))
    assert str(document.outline()).partition("\n\n")[2] == (
        "Notes  (data, 6 cells)\n  table Notes!A1:B3 (3 rows, header in row 1: Item | Price)\n"
        "Data  (calculation, 2 cells)\n  2 formulas, drawing on Notes\n"
    )
    part = document.to_dict()["parts"][1]
    assert part["structure"]["draws_on"] == [{"sheet": "Notes", "formulas": 2, "areas": ["B2:B3", "B2"]}]
    assert [cell["references"] for cell in part["blocks"][0]["cells"]] == [["Notes!B2:B3"], ["Data!A1", "Notes!B2"]]
