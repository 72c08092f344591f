import re

import pytest

from unabridged import template
from unabridged.errors import UsageError
from unabridged.template.opening import open_report

from builders.docx import MAIN, docx, drawing, p, r, run_of, sdt, tbl, tc, tr

BAND = '<w:shd w:fill="EEEEEE"/>'
RULE = '<w:tcBorders><w:bottom w:val="double"/></w:tcBorders>'
START, END = '<w:bookmarkStart w:id="1" w:name="north"/>', '<w:bookmarkEnd w:id="1"/>'


def refilled(old, new, first=0, last=None):
    """The table's XML, with these rows."""
    report = open_report(docx(tbl(*old)))
    patches = report.with_rows(report.tables[0], first, len(old) if last is None else last, new)
    xml = open_report(report.patched(patches, {})).parts()[MAIN].decode()
    return re.search("<w:tbl>.*</w:tbl>", xml)[0]


def banded(names):
    return [tr(tc(name, RULE * (name == names[-1]) + BAND * (index % 2))) for index, name in enumerate(names)]


@pytest.mark.parametrize("names", ["abcdefg", "abcde", "abc", "ab", "acd", "xabcd", "abxcd", "wxyz"])
def test_bands_go_on_and_the_last_border_stays_last(names):
    assert refilled(banded("abcd"), [[name] for name in names]) == tbl(*banded(names))


def test_header_and_total_are_left_alone():
    head, total = tr("Region", "Sales"), tr("Total", "3")
    new = refilled([head, tr("North", "3"), total], [["North", "4"], ["R&D <1>", "5"]], 1, 2)
    assert new == tbl(head, tr("North", "4"), tr("R&D <1>", "5"), total)


def test_bold_last_row_stays_last_under_another_label():
    def total(text):
        return tr(tc(p(r(text, "<w:b/>"))))

    new = refilled([tr("a"), tr("b"), total("Q2")], [["a"], ["b"], ["c"], ["Q3"]])
    assert new == tbl(tr("a"), tr("b"), tr("c"), total("Q3"))
    assert refilled([tr("a"), tr("b"), total("Q2")], [["a"], ["b"]]) == tbl(tr("a"), tr("b"))


def test_note_stays_with_its_label():
    noted = tr(tc(p("South", run_of('<w:footnoteReference w:id="2"/>'))))
    assert refilled([tr("North"), noted], [["South"]]) == tbl(noted)


def test_copy_repeats_no_id():
    marks = '<w:commentRangeStart w:id="3"/><w:commentRangeEnd w:id="3"/>'
    notes = ['<w:footnoteReference w:id="2"/>', '<w:commentReference w:id="3"/>', drawing("")]
    content = p(START, sdt(r("a")), END, marks, *map(run_of, notes))
    row = tr(tc(content.replace("<w:p>", '<w:p w14:paraId="0A" w14:textId="0B">')))
    assert refilled([row], [["a"], ["b"]]) == tbl(row, tr(tc(p("b", run_of("") * 3))))


def test_removed_row_leaves_no_half_bookmark():
    first = tr(tc(p(START, "a")))
    assert refilled([first, tr(tc(p("b", END)))], [["a"]]) == tbl(first, END)
    assert refilled([tr("a"), tr(tc(p(START, "b", END)))], [["a"]]) == tbl(tr("a"))


def test_removed_row_takes_its_content_control():
    assert refilled([tr("a"), sdt(tr("b"))], [["a"]]) == tbl(tr("a"))


def test_empty_cell_is_filled():
    new = refilled([tr("a", tc("<w:p/>"))], [["a", "1"], ["b", "2"]])
    assert re.findall(">([^<]+)<", new) == ["a", "1", "b", "2"]


def test_word_that_stays_keeps_its_formatting():
    def row(number):
        return tr(tc(p(r(number, "<w:b/>"), " tonnes")))

    assert refilled([row("12")], [["14 tonnes"]]) == tbl(row("14"))


MERGED = [tr(tc("a", '<w:vMerge w:val="restart"/>'), "1"), tr(tc("<w:p/>", "<w:vMerge/>"), "2")]


@pytest.mark.parametrize(
    ("old", "new", "last", "message"),
    [
        (MERGED, [["a", "1"], ["b", "3"]], 1, "row 2 of the table has a cell that is merged"),
        (MERGED, [], 1, "row 2 of the table has a cell that is merged"),
        (MERGED, [["a", "1"], ["b", "2"]], 2, "can't show 'b'"),
        ([tr("a", "1")], [["a", "1"], ["b"]], 1, "new row 2 has 1 cells, and row 1 of the table has 2"),
        ([tr("a")], [], 1, "can't lose all its rows"),
    ],
)
def test_refusals(old, new, last, message):
    with pytest.raises(UsageError, match=message):
        refilled(old, new, 0, last)


def test_a_removed_row_takes_its_note_along(tmp_path):
    def report(*labels, notes=("North", "South")):
        ids = {"North": 2, "South": 3}
        rows = (tr(tc(p(label, run_of(f'<w:footnoteReference w:id="{ids[label]}"/>'))), "$900") for label in labels)
        footnotes = "".join(f'<w:footnote w:id="{ids[one]}">{p(f"{one} owes $40.")}</w:footnote>' for one in notes)
        return docx(tbl(tr("Region", "Sales"), *rows), footnotes=footnotes)

    old, new = report("North", "South"), tmp_path / "new.docx"
    values = {"table.region-sales": {"rows": [["South", 900]]}, "footnote.north-owes": 50}
    template.refresh(old, values, new)
    assert dict(open_report(new).parts()) == dict(open_report(report("South", notes=["South"])).parts())
    assert template.verify(old, new, values).passed
    assert not template.verify(old, report("North", "South", notes=["South"])).passed
