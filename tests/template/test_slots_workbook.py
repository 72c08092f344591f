import openpyxl
import pytest

from unabridged import template
from unabridged.cli import main

TEXTS = ["=1+1", "-5%", "007", "'tis", "_x0041_ &lt;b&gt;", "2026-09-30", "#N/A", "TRUE", "$4.2m", "a<br>b", "Constant"]


@pytest.fixture
def files(tmp_path):
    report, sheet = tmp_path / "report.html", tmp_path / "slots.xlsx"
    report.write_text("<!doctype html>" + "".join(f"<p data-bind=v{at}>{text}</p>" for at, text in enumerate(TEXTS)))
    assert main(["template", "slots", "--in", str(report), "--out", str(sheet)]) == 0
    return report, sheet


def test_cells_are_text_under_a_frozen_header(files):
    sheet = openpyxl.load_workbook(files[1]).active
    assert [cell.value for cell in sheet[1]] == ["id", "label", "value", "anchor", "shape"]
    assert [cell.value for cell in sheet["C"][1:4]] == ["=1+1", "-5%", "007"]
    assert {(cell.data_type, cell.number_format) for row in sheet for cell in row} == {("s", "@")}
    assert sheet.freeze_panes == "A2"


def test_workbook_as_it_was_written_changes_nothing(files):
    assert template.refresh(*files).changes == []


def test_edited_workbook_supplies_values_and_constants(files):
    book = openpyxl.load_workbook(files[1])
    for row, value in {3: "constant", 7: "2026-12-31", 10: "4800000"}.items():
        book.active.cell(row, 3).value = value
    book.active.delete_rows(6)  # openpyxl does not escape an underscore again
    book.save(files[1])
    result = template.refresh(*files)
    assert [(change.id, change.new) for change in result.changes] == [("v5", "2026-12-31"), ("v8", "$4.8m")]
    assert "v1" not in {finding.id for finding in result.stale}
