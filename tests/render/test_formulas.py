import io
import zipfile
from xml.sax.saxutils import escape

import pytest
from markdown_it import MarkdownIt

import unabridged
from unabridged.addresses import column_letters
from unabridged.errors import CursorError

from builders.xlsx import MAIN, cell, workbook, worksheet


def sheet(*values, before="", hidden_rows=()):
    """Rows of values. A pair is a formula and its result, and a third item has the formula's attributes."""

    def one(reference, value):
        if not isinstance(value, tuple):
            return cell(reference, value)
        formula, result, attributes = (*value, "")[:3]
        kind = ' t="str"' * isinstance(result, str)
        stored = "" if result is None else f"<v>{result}</v>"
        return f'<c r="{reference}"{kind}><f{attributes}>{escape(formula)}</f>{stored}</c>'

    data = ""
    for number, row in enumerate(values, 1):
        cells = (one(f"{column_letters(at)}{number}", value) for at, value in enumerate(row, 1) if value is not None)
        hidden = ' hidden="1"' * (number in hidden_rows)
        data += f'<row r="{number}"{hidden}>{"".join(cells)}</row>'
    return worksheet(data, before)


MODEL = sheet(["", 2025, 2026], ["Units", 10, 12], ["Price", 3, ("B3+1", 4)], ["Sales", ("B2*B3", 30), ("C2*C3", 48)])
HEAD = "| Cell | Row label | Column label | Value | Formula |\n| --- | --- | --- | --- | --- |\n"


def traced(data, at, **bounds):
    return unabridged.open(data).window(at=at, formulas=True, **bounds).content


def drawn_on(formula, names="", **more):
    """The addresses that a formula draws on, and the remarks."""
    names = "".join(f'<definedName name="{name}">{text}</definedName>' for name, text in dict(names).items())
    sheets = {"S": sheet([(formula, 1)]), "It's": MODEL, "Feb": MODEL}
    content = traced(workbook(sheets, settings=f"<definedNames>{names}</definedNames>", **more), "S!A1")
    lines = content.splitlines()[3:]
    cells = [line.split(" | ")[0][2:] for line in lines if line.startswith("| ") and line not in HEAD]
    return cells + [line for line in lines if line.startswith("- ")]


def test_formulas_stand_beside_their_values_under_letters_and_numbers():
    document = unabridged.extract(workbook(MODEL))
    assert document.markdown(formulas=True).endswith(
        "|  | A | B | C |\n| --- | --- | --- | --- |\n| 1 |  | 2025 | 2026 |\n| 2 | Units | 10 | 12 |\n"
        "| 3 | Price | 3 | 4 `=B3+1` |\n| 4 | Sales | 30 `=B2*B3` | 48 `=C2*C3` |\n"
    )
    assert "=" not in document.markdown() + document.window().content


def test_a_formula_stays_text_in_a_table():
    formula = 'A1*B1*"|`<b>[x](y)``"&\n"`"'
    markdown = unabridged.extract(workbook(sheet([1, (formula, "a`b"), 3]))).markdown(formulas=True)
    *_, value, last = [token for token in MarkdownIt("commonmark").enable("table").parse(markdown) if token.children]
    assert [child.content for child in value.children] == ["a`b ", "=" + formula.replace("\n", " ")]
    assert last.content == "3"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (("_xlfn._xlws.SORT(_xlfn.ANCHORARRAY(B1))", 1), "1 `=SORT(B1#)`"),
        (('_xlfn.LET(_xlpm.x,1,"_xlfn.")', 1), '1 `=LET(x,1,"_xlfn.")`'),
        (("B1+1", None), "[not calculated] `=B1+1`"),
        (('IF(B1,"","")', ""), '"" `=IF(B1,"","")`'),
        (("", 1, ' t="shared" si="7"'), "1 [formula not shown]"),
    ],
)
def test_how_a_formula_is_shown(stored, shown):
    document = unabridged.open(workbook(sheet(["a", "b"], [stored, 2])))
    assert f"| 2 | {shown} | 2 |" in document.markdown(formulas=True)
    assert document.coverage.status == "complete"


def test_a_blank_formula_outside_every_table_is_shown_and_traced():
    data = workbook(sheet(["Total", 5], [], [None, None, ('IF(B1,"","")', "")]))
    assert unabridged.extract(data).markdown(formulas=True).endswith('| 3 | "" `=IF(B1,"","")` |\n')
    assert "| S!B1 | Total |  | 5 | typed value |" in traced(data, "S!C3")


@pytest.mark.parametrize(
    ("first", "formula"),
    [
        (("D1:E2*2", 1, ' t="array" ref="A1:B2"'), "=D1:E2*2"),
        (("", 1, ' t="dataTable" ref="A1:B2" dt2D="1" dtr="1" r1="D1" r2="D2"'), "=TABLE(D1,D2)"),
        (("", 1, ' t="dataTable" ref="A1:B2" r1="D1"'), "=TABLE(,D1)"),
    ],
)
@pytest.mark.parametrize("quote", ['"', "'"], ids=["fast path", "parser"])
def test_each_cell_of_an_array_or_data_table_has_its_formula(first, formula, quote):
    xml = sheet([first, 2], [3, 4, 5], [6]).replace('<row r="1"', f"<row r={quote}1{quote}")
    markdown = unabridged.extract(workbook(xml)).markdown(formulas=True)
    assert markdown.endswith(f"| 2 | 3 `{formula}` | 4 `{formula}` | 5 |\n| 3 | 6 |  |  |\n")


def test_one_cell_shows_what_it_draws_on_with_labels():
    assert traced(workbook(MODEL), "S!C4") == (
        f"{HEAD}| S!C4 | Sales | 2026 | 48 | `=C2*C3` |\n\nIt draws on:\n\n"
        f"{HEAD}| S!C2 | Units | 2026 | 12 | typed value |\n| S!C3 | Price | 2026 | 4 | `=B3+1` |\n"
    )


def test_a_cell_without_a_formula_says_so():
    assert traced(workbook(MODEL), "S!$b$2").endswith("| 10 | typed value |\n\nIt is a typed value, with no formula.\n")
    assert traced(workbook(MODEL), "S!H40") == f"{HEAD}| S!H40 |  |  | [empty] |  |\n"


@pytest.mark.parametrize(
    ("formula", "found"),
    [
        ("LOG10('It''s'!$B$2)&\"Feb!C2 [x]\"&1E+3&TRUE", ["It's!B2"]),
        ("SUM('It''s:Feb'!B2)", ["It's!B2", "Feb!B2"]),
        ("SUM(feb!$2:$2)", ["Feb!2:2", "Feb!A2", "Feb!B2", "Feb!C2"]),
        ("SUM(Feb!A:A)", ["Feb!A:A", "Feb!A2", "Feb!A3", "Feb!A4"]),
        ("_xlfn.LET(_xlpm.n,Feb!B2,_xlpm.n)", ["Feb!B2"]),
        ("SUM(Feb!B2:Feb!B3)", ["Feb!B2:B3", "Feb!B2", "Feb!B3"]),
        ("SUM([1]Feb!B2)", ["- `[1]Feb!B2` is in an external workbook, which is not opened."]),
        ("Feb!#REF!", ["- `#REF!` stands for cells that were deleted."]),
        ("Gone!A1", ["- `Gone!A1` names nothing that was found in this workbook."]),
    ],
)
def test_references(formula, found):
    assert drawn_on(formula) == found


@pytest.mark.parametrize("function", ["INDIRECT", "OFFSET"])
def test_computed_references_are_untraceable(function):
    argument, remark = drawn_on(f"{function}(Feb!B2)")
    assert argument == "Feb!B2"
    assert remark.startswith(f"- `{function}` is untraceable")


def test_defined_names():
    names = {"Units": "Feb!$B$2", "Tax": "0.2", "Loop": "Loop+Units", "Left": "Feb!B2"}
    assert drawn_on("Loop*Tax*Left", names) == [
        "Feb!B2 (`Loop`)",
        "- `Loop` stands for `=Loop+Units`.",
        "- `Tax` stands for `=0.2`.",
        "- `Left` stands for `=Feb!B2`, which moves with the cell that uses it, and is not followed.",
    ]


@pytest.mark.parametrize(
    ("reference", "area"),
    [
        ("T[Qty]", "A2:A3"),
        ("T", "A2:C3"),
        ("T[#All]", "A1:C4"),
        ("T[[#Totals],[No. '#]]", "B4"),
        ("T[[#Headers],[#Data],[Qty]:[No. '#]]", "A1:B3"),
        ("T[[#This Row],[Qty]]", "A3"),
        ("[@Qty]", "A3"),
    ],
)
def test_structured_references(reference, area):
    columns = "".join(f'<tableColumn name="{name}"/>' for name in ("Qty", "No. #", "Sum"))
    table = (
        f'<table xmlns="{MAIN}" name="T" ref="A1:C4" totalsRowCount="1"><tableColumns>{columns}</tableColumns></table>'
    )
    data = workbook(
        sheet(["Qty", "No. #", "Sum"], [1, 2, 3], [4, 5, (reference, 6)], [5, 7, 9]),
        parts={"xl/tables/table1.xml": table},
        links={"xl/worksheets/sheet1.xml": {"rId1": ("table", "../tables/table1.xml")}},
    )
    assert traced(data, "S!C3").splitlines()[8].startswith(f"| S!{area} (`{reference}`) |")


def test_a_long_range_is_summarised():
    data = workbook(sheet(["Cost", None, ("SUM(A:A)", 500500)], *([number] for number in range(1, 1001))))
    lines = traced(data, "S!C1").splitlines()[8:]
    assert "1,001 filled cells; 1,000 numbers from 1 to 1000, sum 500500; the first 5 and the last 2" in lines[0]
    assert (len(lines), lines[-1]) == (8, "| S!A1001 |  | Cost | 1000 | typed value |")


def test_hidden_precedents_are_marked():
    inputs = sheet([1, 2], [3, 4], before='<cols><col min="2" max="2" hidden="1"/></cols>', hidden_rows=[2])
    content = traced(workbook({"S": sheet([("H!B2", 4)]), "H": inputs}, states={"H": "hidden"}), "S!A1")
    assert "| H!B2 [hidden sheet] [hidden row] [hidden column] |" in content


def test_a_cell_of_an_attached_workbook_is_traced():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("m.xlsx", workbook(MODEL))
    assert "| m.xlsx/S!C2 | Units | 2026 | 12 |" in traced(data.getvalue(), "m.xlsx/S!C4")


@pytest.mark.parametrize(("at", "lines"), [("S!A1", 59), ("S", 60), ("S!A2:B60", 60)])
def test_cursors_keep_the_formulas_and_windows_their_bounds(at, lines):
    data = workbook(sheet([("+".join(f"B{n}" for n in range(2, 60)), 1)], *([n, (f"A{n}*2", 2)] for n in range(2, 61))))
    windows = [unabridged.open(data).window(at=at, formulas=True, max_chars=900)]
    while windows[-1].next:
        windows.append(unabridged.open(data).window(cursor=windows[-1].next, max_chars=900))
    assert len(windows) > 1
    assert max(len(window.text) for window in windows) <= 900
    text = "".join(window.content for window in windows)
    assert all(f"`=A{n}*2`" in text for n in range(2, lines + 1))


def test_a_cursor_without_formulas_does_not_gain_them():
    document = unabridged.open(workbook(sheet(*([n, n] for n in range(200)))))
    with pytest.raises(CursorError, match="without --formulas"):
        document.window(cursor=document.window(max_chars=500).next, formulas=True)


def test_formulas_are_read_from_the_file_when_the_cache_has_it(tmp_path, monkeypatch):
    monkeypatch.setattr("unabridged.document.cached.SMALL_BYTES", 0)
    (path := tmp_path / "m.xlsx").write_bytes(workbook(MODEL))
    with unabridged.open(path, cache=True) as document:
        document.find("Sales")
    with unabridged.open(path, cache=True) as document:
        assert document.session.is_cached
        assert "48 `=C2*C3`" in document.window(formulas=True).content


def test_a_mere_link_is_followed_to_the_formula_behind_it_and_a_loop_of_links_ends():
    assert drawn_on("Feb!$C$4") == ["Feb!C4", "Feb!C2", "Feb!C3"]
    assert drawn_on("Feb!C4*2") == ["Feb!C4"]
    assert drawn_on("A1") == ["S!A1"] * 4
