from builders.docx import deleted, drawing, in_list, inserted, item, level, numbering, p, read, run_of, shape, tbl, tr

MARK_DELETED = '<w:rPr><w:del w:author="Bo"/></w:rPr>'


def test_insertions_are_in_and_deletions_out():
    body = p("Pay in ", deleted("90"), inserted("14"), " days.")
    assert read(body) == "Pay in 14 days. [change pending]\n"
    assert read(body, changes=True) == "Pay in [deleted by Bo: 90][inserted by Ann: 14] days.\n"


def test_a_move_is_a_deletion_and_an_insertion():
    body = p(inserted("Moved. ", "moveFrom"), "Stays.") + p(inserted("Moved.", "moveTo"))
    assert read(body) == "Stays. [change pending]\n\nMoved. [change pending]\n"


def test_an_insertion_that_was_deleted_is_out():
    assert read(p("A", f'<w:ins w:author="Ann">{deleted("B")}</w:ins>')) == "A [change pending]\n"


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    assert read(p("One ", properties=MARK_DELETED) + p("two")) == "One two [change pending]\n"


def test_a_heading_stays_one_when_the_paragraph_after_it_is_deleted():
    body = p("Scope", style="Heading1", properties=MARK_DELETED) + p(deleted("Gone"))
    assert read(body) == "# Scope [change pending]\n"


def test_deleted_items_take_no_number_and_leave_one_mark():
    gone = p(deleted("Gone"), properties=in_list() + MARK_DELETED)
    body = item("A") + gone + gone + item("B")
    assert read(body, numbering=numbering(level(0, "%1."))) == "1. A\n\n[change pending]\n\n2. B\n"


def test_a_deleted_row_is_out_even_when_its_runs_are_not_marked():
    table = tbl(tr("A"), tr("Gone", properties='<w:del w:author="Bo"/>'))
    assert read(table) == "| A |\n| --- |\n| [change pending] |\n"
    assert read(table, changes=True) == "| A |\n| --- |\n| [deleted by Bo: Gone] |\n"


def test_a_deleted_text_box_is_out():
    body = p("A", f"<w:del>{run_of(drawing(shape(p('Gone'))))}</w:del>")
    assert read(body) == "A\n\n[change pending]\n"
    assert "Gone" in read(body, changes=True)


def test_a_deletion_inside_an_equation_is_counted():
    equation = "<m:oMath><m:r><m:t>x</m:t></m:r><w:del><m:r><m:t>y</m:t></m:r></w:del></m:oMath>"
    assert read(p("Let ", equation)) == "Let $x$ [change pending]\n"
