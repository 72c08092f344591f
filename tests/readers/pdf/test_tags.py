"""Tables and lists from a PDF's structure tags, and the tags that are not believed."""

from unabridged import extract

from builders.pdf import box, lines, text
from builders.tagged_pdf import tagged_pdf


def read(*elements, untagged=""):
    document = extract(tagged_pdf(*elements, untagged=untagged), ocr="off")
    assert document.coverage.status == "complete"
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


def row(y, *cells, kind="TD", columns=(50, 150, 250)):
    """A cell of None has no element, as a browser's empty cell has none."""
    placed = zip(columns, cells, strict=False)
    return ("TR", *[(kind, lines(*cell.split("\n"), x=x, y=y)) for x, cell in placed if cell is not None])


def test_tags_tell_which_lines_are_one_cell():
    table = (
        "Table",
        row(100, "Term", "Meaning", kind="TH"),
        row(112, "Lock\nGate", "Lifts\nBoats"),
        row(136, "Weir", "Dam"),
    )
    assert read(table) == "| Term | Meaning |\n| --- | --- |\n| Lock Gate | Lifts Boats |\n| Weir | Dam |\n"


def test_a_tagged_header_has_its_rows_and_spans():
    upper = ("TR", ("TD/A<</O/Table/RowSpan 2>>", text("Port")), ("TD/A<</O/Table/ColSpan 2>>", text("Tons", 150)))
    head = ("THead", upper, row(112, None, "In", "Out"))
    assert read(("Table", head, ("TBody", row(124, "Hull", "12", "14")))) == (
        "| Port | Tons › In | Tons › Out |\n| --- | --- | --- |\n| Hull | 12 | 14 |\n"
    )


def test_a_cell_keeps_its_column_when_an_empty_one_before_it_is_not_tagged():
    table = ("Table", row(100, "Port", "In", "Out"), row(112, "Hull\nDock", None, "shut"))
    assert read(table) == "| Port | In | Out |\n| --- | --- | --- |\n| Hull Dock |  | shut |\n"


PORTS = "| Port | In | Out |\n| --- | --- | --- |\n| Hull | 12 | 14 |\n| Leith | 7 | 9 |\n| Cork | 30 | 21 |\n"
HEADER = row(100, "Port", "In", "Out")
BODY = row(112, "Hull", "12", "14"), row(124, "Leith", "7", "9"), row(136, "Cork", "30", "21")


def test_rows_that_are_tagged_as_one_stay_apart():
    assert read(("Table", HEADER, row(112, "Hull\nLeith\nCork", "12\n7\n30", "14\n9\n21"))) == PORTS


def test_tags_in_another_order_than_the_page_are_not_believed():
    assert read(("Table", HEADER, BODY[0], row(124, "Leith", "9", "7", columns=(50, 250, 150)), BODY[2])) == PORTS
    assert read(("Table", HEADER, *reversed(BODY))) == PORTS


def test_an_untagged_word_or_header_stays_in_its_table():
    assert (
        read(("Table", HEADER, BODY[0], row(124, "Leith", None, "9"), BODY[2]), untagged=text("7", 150, 124)) == PORTS
    )
    header = "".join(content for _, content in HEADER[1:])
    assert read(("Table", *BODY), untagged=f"/Artifact BMC {header} EMC") == PORTS


def test_a_table_that_only_sets_out_a_list_is_none():
    items = [
        row(y, label, words, columns=(50, 70)) for y, label, words in ((100, "1.", "Open it"), (112, "2.", "Shut it"))
    ]
    assert read(("Table", *items)) == "1. Open it\n2. Shut it\n"


def item(words, x, y, *nested, label=None):
    mark = text(label, x - 6 * len(label) - 4, y) if label else box(x - 10, y - 5, 3, 3, "0 g")
    return ("LI", ("Lbl", mark), ("LBody", lines(*words.split("\n"), x=x, y=y), *nested))


def test_bullets_that_are_drawn_make_items():
    inner = ("L", item("comice", 90, 124))
    assert read(("L", item("apples", 70, 100), item("pears", 70, 112, inner))) == "- apples\n- pears\n  - comice\n"


def test_any_tagged_label_starts_an_item():
    steps = item("Open the gate", 70, 100, label="A."), item("Shut it", 70, 112, label="B.")
    assert read(("L", *steps)) == "- A. Open the gate\n- B. Shut it\n"
    assert read(("L", item("milk", 70, 100, label="»"), item("eggs", 70, 112, label="»"))) == "- milk\n- eggs\n"


def test_a_tagged_item_ends_where_its_tags_do():
    listed = ("L", item("the gates are shut at dusk and\nopened again at dawn by the", 70, 100, label="1."))
    assert read(listed, ("P", text("keeper of the lock", 70, 124))) == (
        "1. the gates are shut at dusk and opened again at dawn by the\n\nkeeper of the lock\n"
    )


def test_tags_nest_items_that_are_not_indented():
    inner = ("L", item("comice", 70, 112, label="•"))
    assert read(("L", item("pears", 70, 100, inner, label="•"))) == "- pears\n  - comice\n"


def test_tagged_cells_that_each_have_a_label_of_their_own_are_no_table():
    table = ("Table", row(100, "Boat: Tern", "Flag: UK"), row(112, "Crew: four", "Port: Hull"))
    assert read(table) == "Boat: Tern Flag: UK  \nCrew: four Port: Hull\n"
