import pytest

import unabridged
from unabridged.readers.xlsx import sheet as sheet_module

from builders.xlsx import (
    BOOK,
    NAMESPACES,
    body,
    cells,
    losses,
    read,
    rows,
    shared_strings,
    shown,
    styles,
    workbook,
    worksheet,
)

TABLE = rows(["a", "b"], [1, 2])
MARKDOWN = "<!-- S!A1:B2 -->\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n"


def test_sheets_come_in_order_with_their_labels():
    sheets = {"Z": worksheet(), "S": worksheet(TABLE), "Chart": f"<chartsheet {NAMESPACES}/>"}
    document = read(workbook(sheets, states={"S": "veryHidden"}, types={"Chart": "chartsheet"}))
    assert document.markdown() == (
        "<!-- Z -->\n\n## Z\n\n[empty sheet]\n\n"
        f"<!-- S -->\n\n## S\n\n[hidden sheet]\n\n{MARKDOWN}\n"
        "<!-- Chart -->\n\n## Chart\n\n[empty sheet]\n"
    )


def test_a_macro_sheet_shows_its_formulas():
    sheet = worksheet("<row><c><f>HALT()</f></c></row>").replace("worksheet", "macrosheet")
    assert shown(read(workbook(sheet, types={"S": "xlMacrosheet"}))) == {"A1": "=HALT()"}


def test_a_repeated_name_is_made_unique():
    document = read(workbook({"A": worksheet(TABLE), "_x0041_": worksheet(TABLE)}))
    assert [part.name for part in document.parts] == ["A", "A-1"]


def test_a_store_that_no_sheet_shows_is_mentioned_and_not_counted():
    links = {BOOK: {"e": ("externalLink", "link.xml")}}
    document = read(workbook(worksheet(TABLE), parts={"xl/link.xml": "<a><v>cached</v></a>"}, links=links))
    assert "cached cells of other workbooks" in document.coverage.notices[0]


def test_a_large_sheet_has_its_merges_before_it_is_read_to_the_end(monkeypatch):
    monkeypatch.setattr(sheet_module, "_LOOK_AHEAD_BYTES", 0)
    sheet = worksheet(rows(*[[1, None, 2]] * 600), after='<mergeCells><mergeCell ref="A1:B1"/></mergeCells>')
    with unabridged.open(workbook(sheet)) as document:
        assert next(iter(next(document.parts[0].blocks()).cells())).column_span == 2


def test_an_interrupted_search_for_merges_is_made_again(monkeypatch):
    def interrupt(frame):
        raise KeyboardInterrupt

    monkeypatch.setattr(sheet_module, "_LOOK_AHEAD_BYTES", 0)
    sheet = worksheet(rows(*[[1, None, 2]] * 600), after='<mergeCells><mergeCell ref="A1:B1"/></mergeCells>')
    with unabridged.open(workbook(sheet)) as document:
        grid = next(document.parts[0].blocks())
        with monkeypatch.context() as patch:
            patch.setattr(sheet_module, "_merges", interrupt)
            with pytest.raises(KeyboardInterrupt):
                grid.cells()
        assert next(iter(grid.cells())).column_span == 2


@pytest.mark.parametrize("lost", [None, "not XML"])
def test_a_lost_sheet_costs_that_sheet_alone(lost):
    document = read(workbook({"Gone": lost, "S": worksheet(TABLE)}), "shallow")
    assert document.markdown().endswith(MARKDOWN)
    assert losses(document) == [("sheet", "failed", 1, "Gone")]


def test_a_malformed_row_costs_that_row_alone():
    document = read(workbook(worksheet(rows([1, 2], ["\x01", 3], [4, 5]))), "shallow")
    assert list(cells(document)) == ["A1", "B1", "A3", "B3"]
    assert losses(document) == [("row", "failed", 1, "S!A2")]


def test_a_sheet_that_is_cut_short_gives_its_whole_rows():
    sheet = worksheet(TABLE + rows([3, 4], top=3))
    document = read(workbook(sheet[: sheet.index('<c r="B3"')]), "shallow")
    assert body(document).startswith(MARKDOWN)
    assert [loss[0] for loss in losses(document)] == ["row", "the rest of the sheet"]


def test_damaged_styles_are_named_because_dates_would_pass_as_numbers():
    document = read(workbook(worksheet('<row><c s="1"><v>45000</v></c></row>'), style_sheet="<styleSheet"), "partial")
    assert shown(document) == {"A1": "45000"}
    assert losses(document) == [("number formats", "degraded", 1, "S")]


def test_a_style_that_the_workbook_lacks_is_named():
    document = read(workbook(worksheet('<row><c s="7"><v>45000</v></c></row>'), style_sheet=styles()), "partial")
    assert losses(document) == [("number format", "degraded", 1, "S!A1")]


@pytest.mark.parametrize(
    ("strings", "kept"),
    [
        (shared_strings("<t>a</t>", "<t>&</t>", "<t>c</t>"), {"A1": "a", "C1": "c"}),
        (shared_strings("<t>a</t>", "<t>b</t>", "<t>c</t>")[:-14], {"A1": "a", "B1": "b"}),
        (shared_strings("<t>a</t>"), {"A1": "a"}),
        (None, {}),
    ],
)
def test_lost_shared_strings_are_counted(strings, kept):
    sheet = worksheet("<row>" + "".join(f'<c t="s"><v>{at}</v></c>' for at in range(3)) + "</row>")
    document = read(workbook(sheet, strings=strings), "shallow")
    assert shown(document) == kept
    assert [loss[:3] for loss in losses(document)] == [("cell value", "failed", 3 - len(kept))]


def test_a_long_string_table_is_read_piece_by_piece():
    strings = shared_strings(*(f"<t>word {at}</t>" if at != 5000 else "<t/>" for at in range(20_000)))
    sheet = worksheet("<row>" + "".join(f'<c t="s"><v>{at}</v></c>' for at in (19_999, 5000, 3)) + "</row>")
    assert shown(read(workbook(sheet, strings=strings))) == {"A1": "word 19999", "C1": "word 3"}


def test_a_doctype_in_a_sheet_is_refused():
    with pytest.raises(unabridged.UnabridgedError, match="DOCTYPE"):
        unabridged.extract(workbook("<!DOCTYPE worksheet>" + worksheet(TABLE)))
