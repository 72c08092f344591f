import pytest

from unabridged.model import (
    Box,
    Cell,
    Code,
    Figure,
    Formula,
    Gap,
    Heading,
    ListItem,
    Mark,
    Note,
    Omission,
    Paragraph,
    Quotation,
    Reason,
    Role,
    Span,
    Table,
)

from builders.model import grid, markdown_of, table


def test_emphasis_leaves_its_spaces_outside():
    spans = [Span(3, 9, Mark.BOLD), Span(9, 13, Mark.BOLD), Span(9, 13, Mark.ITALIC)]
    assert markdown_of(Paragraph("Pay very soon.", spans)) == "Pay **very *soon***.\n"


def test_emphasis_that_markdown_cannot_close_is_dropped():
    assert markdown_of(Paragraph("Note:read", [Span(0, 5, Mark.BOLD)])) == "Note:read\n"


def test_note_reference_stands_outside_emphasis():
    spans = [Span(0, 4, Mark.BOLD), Span(4, 4, Mark.NOTE, "1")]
    assert markdown_of(Paragraph("Bold text", spans)) == "**Bold**[^1] text\n"


def test_equations_are_latex():
    inline = Paragraph("So x2.", [Span(3, 5, Mark.MATH, "x^{2}")])
    assert markdown_of(inline, Formula("ab", latex=r"\frac{a}{b}")) == "So $x^{2}$.\n\n$$\\frac{a}{b}$$\n"


CHANGED = Paragraph("Pay in ten days.", [Span(7, 7, Mark.DELETED, "six", "Ann"), Span(7, 10, Mark.INSERTED, "", "Bo")])


def test_pending_change_is_marked():
    assert markdown_of(CHANGED) == "Pay in ten days. [change pending]\n"


def test_changes_show_both_versions_with_authors():
    assert markdown_of(CHANGED, changes=True) == "Pay in [deleted by Ann: six][inserted by Bo: ten] days.\n"


def test_boilerplate_is_shown_only_with_all():
    blocks = [Paragraph("Menu", role=Role.BOILERPLATE), Paragraph("Story")]
    assert markdown_of(*blocks) == "Story\n"
    assert markdown_of(*blocks, all=True) == "Menu\n\nStory\n"


def test_items_are_indented_to_their_parents_text():
    items = [ListItem("a", label="10."), ListItem("b", depth=1, label="(c)"), ListItem("c", depth=4), ListItem("d")]
    assert markdown_of(*items) == "10. a\n    - (c) b\n      - c\n- d\n"


def test_nested_list_that_starts_late_gets_a_blank_line():
    assert markdown_of(ListItem("a"), ListItem("b", depth=1, label="3.")) == "- a\n\n  3. b\n"


def test_heading_keeps_its_number_and_drops_its_bold():
    assert markdown_of(Heading("Terms", [Span(0, 5, Mark.BOLD)], level=9, label="4.2")) == "###### 4.2 Terms\n"


def test_fence_is_longer_than_any_in_the_code():
    assert markdown_of(Code("```\nx", language="py")) == "````py\n```\nx\n````\n"


def test_spanned_slots_stay_empty():
    rows = [[Cell([Paragraph("a")], 0, row_span=2), Cell([Paragraph("b")], 1)], [Cell([Paragraph("c")], 1)]]
    assert markdown_of(Table(rows)) == "| a | b |\n| --- | --- |\n|  | c |\n"


def test_nested_table_and_list_are_flattened_in_their_cell():
    inner = [ListItem("x"), table(["1", "2"], ["3", ""])]
    assert markdown_of(table(["a", inner])) == "| a | • x<br>1 \\| 2<br>3 \\|  |\n| --- | --- |\n"


def test_table_of_one_cell_is_only_a_frame():
    assert markdown_of(table([[Heading("Title"), Paragraph("Text")]])) == "# Title\n\nText\n"


def test_note_of_several_paragraphs_is_indented():
    note = Note([Paragraph("One"), Paragraph("Two")], ref="c1", label="Comment", author="Ann")
    assert markdown_of(note) == "[^c1]: Comment by Ann: One\n\n    Two\n"


def test_box_is_quoted_but_its_table_is_not():
    box = Box([Paragraph("Sales"), Paragraph("by year"), table(["a", "b"])], label="Chart")
    assert markdown_of(box) == "> **Chart:** Sales\n>\n> by year\n\n| a | b |\n| --- | --- |\n"


def test_quotations_nest():
    assert markdown_of(Quotation([Paragraph("a"), Quotation([Paragraph("b")])])) == "> a\n>\n> > b\n"


def test_gap_says_what_why_and_what_to_do():
    gap = Gap(Omission("chart", Reason.FAILED, cause="its part is missing", advice="get another copy"))
    assert markdown_of(gap, Figure("A cat")) == (
        "[not read: chart: its part is missing; get another copy]\n\n[picture: A cat]\n"
    )


def test_lone_cell_is_a_paragraph_under_its_address():
    assert markdown_of(grid([["# of orders"]], address="S!A1")) == "<!-- S!A1 -->\n\n\\# of orders\n"


def test_hidden_rows_and_columns_are_labelled():
    sheet = grid([["a", "b"], ["1", "2"]], hidden_rows=frozenset({2}), hidden_columns=frozenset({2}), address="S!A1:B2")
    assert (
        markdown_of(sheet) == "<!-- S!A1:B2 -->\n\n| a | [hidden column] b |\n| --- | --- |\n| [hidden row] 1 | 2 |\n"
    )


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("was£18now", [Span(3, 6, Mark.STRIKE)], "was ~~£18~~now"),
        ("Old.New", [Span(0, 4, Mark.STRIKE)], "~~Old.~~ New"),
        ("900750", [Span(0, 3, Mark.STRIKE), Span(3, 6, Mark.BOLD)], "~~900~~750"),
        ("900750", [Span(0, 3, Mark.STRIKE), Span(0, 6, Mark.BOLD)], "~~**900**~~ **750**"),
    ],
)
def test_a_strike_is_never_dropped(text, spans, expected):
    assert markdown_of(Paragraph(text, spans)) == expected + "\n"
