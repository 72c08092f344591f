import unabridged
from unabridged.model import Paragraph, descend

from builders.docx import docx, p, r, read, sdt, tbl, tc, tr

HEAD = "| A | B |\n| --- | --- |\n"


def test_merged_text_stands_once_and_neighbours_keep_their_columns():
    table = tbl(
        tr(tc("A", '<w:vMerge w:val="restart"/>'), "B"),
        tr(tc(p(), "<w:vMerge/>"), "C"),
        tr(tc("Wide", '<w:gridSpan w:val="2"/>')),
    )
    assert read(table) == HEAD + "|  | C |\n| Wide |  |\n"


def test_text_under_a_merge_is_kept():
    table = tbl(tr(tc("A", '<w:vMerge w:val="restart"/>')), tr(tc("under", "<w:vMerge/>")), tr("B"))
    assert read(table) == "| A<br>under |\n| --- |\n|  |\n| B |\n"


def test_the_older_horizontal_merge_is_a_span():
    data = docx(tbl(tr(tc("A", '<w:hMerge w:val="restart"/>'), tc(p(), "<w:hMerge/>"), "B"), tr("a", "b", "c")))
    [table] = unabridged.extract(data).parts[0].blocks()
    assert [(cell.column, cell.column_span) for cell in table.rows[0]] == [(0, 2), (2, 1)]


def test_a_row_may_start_late():
    assert read(tbl(tr("A", "B"), tr("C", properties='<w:gridBefore w:val="1"/>'))) == HEAD + "|  | C |\n"


def test_rows_and_cells_in_content_controls():
    assert read(tbl(sdt(tr("A", "B")), tr(sdt(tc("C")), "D"))) == HEAD + "| C | D |\n"


def test_a_nested_table_stays_in_its_cell():
    assert read(tbl(tr("A", "B"), tr(tc(tbl(tr("x", "y")) + p()), "D"))) == HEAD + "| x \\| y | D |\n"


def test_a_paragraph_outside_any_cell_is_given_one():
    assert read(tbl(tr("A", "B"), p("Stray"), tr("C", p("D")))) == HEAD + "| Stray |  |\n| C | D |\n"


def test_only_leading_rows_are_header_rows():
    head = tr("A", properties="<w:tblHeader/>")
    [table] = unabridged.extract(docx(tbl(head, head, tr("B"), head))).parts[0].blocks()
    assert table.header_rows == 2


def test_locators_are_paths_in_the_source():
    blocks = unabridged.extract(docx(p() + p("A") + tbl(tr("B"), tr("C", tc(p() + p("D")))))).parts[0].blocks()
    assert [block.locator for block in descend(blocks) if isinstance(block, Paragraph)] == [
        "body/p[2]",
        "body/tbl[1]/tr[1]/tc[1]/p[1]",
        "body/tbl[1]/tr[2]/tc[1]/p[1]",
        "body/tbl[1]/tr[2]/tc[2]/p[2]",
    ]


def stack(*lines):
    return tc("".join(p(line) if line else p() for line in lines))


def test_a_table_that_only_frames_others_is_opened():
    frame = tbl(tr("Intro", tc(p())), tr(tc(tbl(tr("A", "B"), tr("x", "y")) + p()), tc(p())))
    assert read(frame) == "Intro\n\n" + HEAD + "| x | y |\n"


def test_figures_typed_under_each_other_stand_beside_their_labels():
    figures = tc(p("€") + p(r("10", "<w:b/>"), "<w:r><w:br/></w:r>", "2") + p("8") + p() + p() + p("5"))
    table = tbl(tr("A", "B"), tr(stack("", "Pay", "Tax", "Net", "", "Gain", "in May"), figures))
    body = "| Pay | **10** |\n| Tax | 2 |\n| Net | 8 |\n| Gain<br>in May | 5 |\n"
    assert read(table) == "| A | B € |\n| --- | --- |\n" + body


def test_stacks_of_words_or_of_unequal_height_stay_in_their_cells():
    table = tbl(tr("A", "B"), tr(stack(*"abcd"), stack(*"efgh")), tr(stack(*"abcd"), stack(*"12345")))
    rows = "| a<br>b<br>c<br>d | e<br>f<br>g<br>h |\n| a<br>b<br>c<br>d | 1<br>2<br>3<br>4<br>5 |\n"
    assert read(table) == HEAD + rows
