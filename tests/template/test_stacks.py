import pytest

from unabridged import template
from unabridged.template.opening import open_report

from builders.docx import docx, p, run_of, tbl, tc, tr

COLUMNS = [["Clay", "Glaze", "Fuel"], ["1,200", "3,400", "5.5%"]]


def broken(lines):
    return tc(p(run_of("<w:br/>".join(f"<w:t>{line}</w:t>" for line in lines))))


def word(cell, columns=COLUMNS, *below):
    return docx(tbl(tr("Item", "Cost"), tr(*map(cell, columns)), *below))


def page(between, before="", after=""):
    cells = "".join(f"<td>{before}{between.join(lines)}{after}</td>" for lines in COLUMNS)
    return f"<!doctype html><table><tr><th>Item<th>Cost</tr><tr>{cells}</tr></table>".encode()


REPORTS = {
    "breaks": word(broken),
    "paragraphs": word(lambda lines: tc("".join(map(p, lines)))),
    "br": page("<br>"),
    "p": page("</p><p>", "<p>", "</p>"),
}


def filled(tmp_path, report, rows):
    """The body's cells after a refresh, each as the texts of its paragraphs."""
    values, out = {"table.item-cost": {"rows": rows}}, tmp_path / "out"
    template.refresh(report, values, out)
    assert template.verify(report, out, values).passed
    return [[[one.text for one in cell.passages] for cell in row] for row in open_report(out).tables[0].rows[1:]]


@pytest.mark.parametrize("kind", REPORTS)
def test_each_line_has_its_own_label_and_is_listed_as_a_row(kind):
    assert [slot["label"] for slot in template.slots(REPORTS[kind])] == ["Clay, Cost", "Glaze, Cost", "Fuel, Cost"]
    rows = template.slots(REPORTS[kind], objects=True)[0]["value"]["rows"]
    assert rows == [["Clay", "1,200"], ["Glaze", "3,400"], ["Fuel", "5.5%"]]


def test_ids_of_lines_between_breaks_are_numbered():
    ids = [slot["id"] for slot in template.slots(REPORTS["breaks"])]
    assert ids == [f"item-cost.clay-glaze-fuel.cost{end}" for end in ("", "-2", "-3")]


@pytest.mark.parametrize("kind", REPORTS)
@pytest.mark.parametrize(
    "labels",
    ["Clay Glaze Fuel", "Clay Wax Glaze Fuel Rent", "Wax Oil Clay Glaze Fuel", "Glaze Fuel", "Clay Fuel", "Glaze"],
)
def test_rows_fill_the_lines(tmp_path, kind, labels):
    given = {"Clay": (1300, "1,300"), "Fuel": (0.061, "6.1%")}
    rows = [[label, given.get(label, (2500,))[0]] for label in labels.split()]
    columns = [labels.split(), [given.get(label, (0, "2,500"))[1] for label in labels.split()]]
    expected = columns if kind in ("paragraphs", "p") else [["\n".join(lines)] for lines in columns]
    assert filled(tmp_path, REPORTS[kind], rows) == [expected]
    assert template.verify(REPORTS[kind], tmp_path / "out").passed


def test_one_edited_label_fails_verification():
    assert not template.verify(REPORTS["breaks"], word(broken, [["Clay", "Paint", "Fuel"], COLUMNS[1]])).passed


def test_whole_stack_in_one_row_still_fits(tmp_path):
    assert filled(tmp_path, REPORTS["breaks"], [["Clay\nWax", "1\n2"]]) == [[["Clay\nWax"], ["1\n2"]]]


def test_stack_given_as_one_line_of_the_same_words_stays(tmp_path):
    cells = filled(tmp_path, REPORTS["paragraphs"], [[" ".join(lines) for lines in COLUMNS]])
    assert cells == [COLUMNS]


def test_heading_line_and_plain_row_keep_their_places(tmp_path):
    report = word(broken, [["Materials", "Clay", "Glaze"], ["", "1,200", "3,400"]], tr("Rent", "900"))
    assert [slot["label"] for slot in template.slots(report)] == ["Clay, Cost", "Glaze, Cost", "Rent, Cost"]
    rows = [["Materials", ""], ["Clay", 1300], ["Glaze", 3500], ["Wax", 1000], ["Rent", 950]]
    stack = [["Materials\nClay\nGlaze\nWax"], ["\n1,300\n3,500\n1,000"]]
    assert filled(tmp_path, report, rows) == [stack, [["Rent"], ["950"]]]


def test_stack_that_ends_in_its_total_is_the_body(tmp_path):
    report = word(lambda lines: tc("".join(map(p, lines))), [["Clay", "Total"], ["10", "10"]])
    rows = [["Clay", 11], ["Wax", 2], ["Total", 13]]
    assert filled(tmp_path, report, rows) == [[["Clay", "Wax", "Total"], ["11", "2", "13"]]]


def test_label_broken_over_two_lines_is_one_row():
    report = word(broken, [["Clay and", "glaze"], ["1,200"]])
    assert template.slots(report, objects=True)[0]["value"]["rows"] == [["Clay and\nglaze", "1,200"]]
