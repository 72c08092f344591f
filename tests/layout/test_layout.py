import pytest

import unabridged
from unabridged.layout import context

from builders.pdf import Pdf, draw, lines, pdf, text

LEFT = ["The harbour board met on the first of", "May and agreed that the moorings must", "be renewed."]
RIGHT = ["Dues will rise by a tenth to pay for", "the work, which starts in the autumn", "of this year."]
BOTH = f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}\n"
PROSE = lines(*LEFT, y=300)
SAID = " ".join(LEFT)


def file_of(*pages):
    file = Pdf()
    for name, base in {"Bold": "Courier-Bold", "Sans": "Helvetica"}.items():
        file.fonts[name] = file.add(f"<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>")
    for page in pages:
        file.page(page)
    return file


def read(*pages, catalog="", **view):
    document = unabridged.extract(file_of(*pages).build(catalog), ocr="off")
    assert document.coverage.status == "complete"
    assert document.coverage.unexplained.characters == 0
    return document.markdown(**view).removeprefix("<!-- p1 -->\n\n")


def across(left, right, y=100):
    return "".join(
        lines(one, y=y + 12 * at) + lines(other, x=320, y=y + 12 * at)
        for at, (one, other) in enumerate(zip(left, right, strict=True))
    )


@pytest.mark.parametrize(
    "content",
    [
        lines(*LEFT) + lines(*RIGHT, x=320),
        lines(*RIGHT, x=320) + lines(*LEFT),
        across(LEFT, RIGHT),
        lines(*(f"{one:45}{other}" for one, other in zip(LEFT, RIGHT, strict=True))),
    ],
    ids=["in order", "right first", "row by row", "one line across both"],
)
def test_columns_read_alike_however_they_are_drawn(content):
    assert read(content) == BOTH


def test_a_title_across_the_columns_parts_those_above_from_those_below():
    title = text("Minutes of the second meeting", 150, 170, size=16)
    content = across(LEFT, RIGHT, y=200) + title + across(LEFT, RIGHT)
    assert read(content) == f"{BOTH}\n# Minutes of the second meeting\n\n{BOTH}"


def test_a_sentence_runs_on_from_one_column_to_the_next():
    second = ["be renewed before the gales of winter", "come round again, whatever the cost."]
    assert read(lines(*LEFT[:2]) + lines(*second, x=320)) == " ".join(LEFT[:2] + second) + "\n"


def test_right_to_left_columns_start_at_the_right():
    file = Pdf()
    file.mapped_font("Hebrew", {"a": "א", "b": "ב"})
    file.page("".join(lines(*[" ".join([c * 5] * 6)] * 3, x=x, font="Hebrew") for c, x in (("b", 50), ("a", 320))))
    assert unabridged.extract(file.build()).markdown().split()[3:] == ["א" * 5] * 18 + ["ב" * 5] * 18


def test_levels_follow_the_type_through_the_document():
    first = text("Moorings", y=200, size=18) + text("Chains", y=250, size=14) + PROSE
    second = text("Buoys", y=200, size=14) + text("Paint", y=250, font="Bold") + PROSE
    assert read(first, second) == (
        f"# Moorings\n\n## Chains\n\n{SAID}\n\n<!-- p2 -->\n\n## Buoys\n\n### Paint\n\n{SAID}\n"
    )


@pytest.mark.parametrize("headed", [0, 1, 2])
def test_each_page_is_laid_out_once_wherever_the_first_heading_stands(monkeypatch, headed):
    laid, flow = [], context.flow
    monkeypatch.setattr(context, "flow", lambda *given: laid.append(given) or flow(*given))
    pages = [text("Moorings", y=200, size=18) * (at == headed) + PROSE for at in range(3)]
    assert read(*pages).count(f"# Moorings\n\n{SAID}") == 1
    assert len(laid) == 3


def test_a_sampled_page_keeps_its_caption_and_table_when_it_is_read_again():
    rows = [("Berth", "Length", "Dues"), ("North", "12", "340"), ("South", "18", "510"), ("East", "9", "255")]
    table = "".join(lines(*column, x=50 + 120 * at, y=220) for at, column in enumerate(zip(*rows, strict=True)))
    file = pdf(text("Moorings", y=200, size=18) + PROSE, text("Table 1: Dues", y=200) + table + PROSE)
    with unabridged.open(file) as document:
        first, second = (document.parts[1].markdown() for _ in range(2))
        assert "| North | 12 | 340 |" in first
        assert first.count("Table 1: Dues") == 1
    with unabridged.open(file) as document:
        document.parts[0].markdown()
        assert [document.parts[1].markdown() for _ in range(2)] == [first, second] == [first, first]


def test_a_sections_number_gives_its_level():
    content = text("2 Moorings", y=200, font="Bold") + text("2.1 Chains", y=250, font="Bold") + PROSE
    assert read(content) == f"# 2 Moorings\n\n## 2.1 Chains\n\n{SAID}\n"


def test_a_bookmark_makes_a_heading_of_plain_type():
    file = file_of(text("Moorings", y=288) + PROSE)
    entry = file.add(f"<</Title(Moorings)/Dest[{file.pages[0]}/Fit]>>")
    built = file.build(f"/Outlines {file.add(f'<</First {entry}/Last {entry}>>')}")
    assert unabridged.extract(built).markdown() == f"<!-- p1 -->\n\n# Moorings\n\n{SAID}\n"


def test_a_bold_sentence_is_no_heading():
    assert read(text("Keep clear.", y=200, font="Bold") + PROSE) == f"**Keep clear.**\n\n{SAID}\n"


def test_code_keeps_its_indents_and_blank_lines():
    content = text(SAID, font="Sans") + lines("def due(boat):", "    rate = 2", "", "    return rate", y=200)
    assert read(content) == f"{SAID}\n\n```\ndef due(boat):\n    rate = 2\n\n    return rate\n```\n"


def test_a_footnotes_reference_names_its_page():
    page = text("As agreed", y=200) + text("1", 104, 196, size=6) + PROSE
    first, second = (page + text(f"1 By {votes} votes.", y=650, size=8) for votes in ("six", "ten"))
    assert read(first, second) == (
        f"As agreed[^p1-1]\n\n{SAID}\n\n[^p1-1]: By six votes.\n\n<!-- p2 -->\n\n"
        f"As agreed[^p2-1]\n\n{SAID}\n\n[^p2-1]: By ten votes.\n"
    )


def test_a_drop_capital_starts_its_word():
    content = text("T", y=112, size=28) + lines(
        "   he harbour board met on the first", "   of May and agreed that the chains", "must be renewed."
    )
    assert read(content) == "The harbour board met on the first of May and agreed that the chains must be renewed.\n"


def test_a_table_of_contents_has_a_line_for_each_entry():
    content = lines("Moorings " + "." * 30 + " 3", "Dues " + "." * 33 + " 12", y=200)
    assert read(content) == "Moorings … 3  \nDues … 12\n"


def test_a_picture_stands_in_its_column_above_its_caption():
    file = file_of()
    file.gradient("Map")
    file.page(lines(*LEFT) + text("Figure 1: Quay", y=255) + lines(*RIGHT, x=320) + draw("Map", 50, 140, 200, 100))
    assert unabridged.extract(file.build(), ocr="off").markdown() == (
        f"<!-- p1 -->\n\n{SAID}\n\n[figure]\n\nFigure 1: Quay\n\n{' '.join(RIGHT)}\n"
    )


def running(count, footer):
    return [text("Harbour Board", y=40) + PROSE + text(footer.format(n, n + 1040), y=770) for n in range(1, count + 1)]


def test_a_running_header_stands_once_and_page_numbers_are_set_aside():
    pages = running(2, "Page {} of 2")
    assert read(*pages) == f"Harbour Board\n\n{SAID}\n\n<!-- p2 -->\n\n{SAID}\n"
    assert read(*pages, all=True).endswith(f"<!-- p2 -->\n\nHarbour Board\n\n{SAID}\n\nPage 2 of 2\n")


def test_a_footer_that_changes_stays():
    assert read(*running(2, "Invoice {1}")) == (
        f"Harbour Board\n\n{SAID}\n\nInvoice 1041\n\n<!-- p2 -->\n\n{SAID}\n\nInvoice 1042\n"
    )


def test_a_page_reads_the_same_whichever_were_read_before():
    file = pdf(*running(20, "Minutes | {}"))
    whole = unabridged.extract(file)
    assert [block.role for block in whole.parts[0].blocks()] == ["header", "body", "footer"]
    assert whole.markdown().count("Minutes") == 1
    with unabridged.open(file) as document:
        assert [p.markdown() for p in reversed(document.parts)] == [p.markdown() for p in reversed(whole.parts)]


def test_a_printed_label_stands_beside_the_index():
    file = file_of(text("One"), text("Two")).build("/PageLabels<</Nums[0<</S/r/St 4>>1<</S/D/St 2>>]>>")
    document = unabridged.extract(file)
    assert document.markdown() == "<!-- p1 (printed iv) -->\n\nOne\n\n<!-- p2 -->\n\nTwo\n"
    assert "<!-- p1 (printed iv) -->" in document.window().text
    assert "p1 (printed iv)  (" in str(document.outline())
    assert [part.get("label") for part in document.to_dict()["parts"]] == ["iv", None]


def test_a_section_number_at_the_top_is_no_page_number():
    assert read(text("1", y=60, font="Bold") + text("Moorings", 86, 60, font="Bold") + PROSE) == (
        f"# 1 Moorings\n\n{SAID}\n"
    )


def test_pages_that_hold_only_one_repeated_line_keep_it():
    assert read(text("Keep out", y=40), text("Keep out", y=40)) == "Keep out\n\n<!-- p2 -->\n\nKeep out\n"


def test_a_stamp_along_the_edge_is_no_heading():
    stamp = "q 0 1 -1 0 800 0 cm " + text("Received in May", 200, 20, size=20) + "Q\n"
    assert read(PROSE + stamp) == f"{SAID}\n\nReceived in May\n"


def test_bold_lines_with_nothing_under_them_are_no_headings():
    names = ["Oak", "Elm", "Ash", "Yew"]
    assert (
        read(lines(*names, y=150, pitch=30, font="Bold") + PROSE)
        == "".join(f"**{n}**\n\n" for n in names) + SAID + "\n"
    )


def ruled(rows, y):
    level = [f"50 {800 - y - 20 * at} m 350 {800 - y - 20 * at} l S\n" for at in range(len(rows) + 1)]
    upright = [f"{x} {800 - y} m {x} {800 - y - 20 * len(rows)} l S\n" for x in (50, 200, 350)]
    cells = [text(cell, 55 + 150 * c, y + 14 + 20 * r) for r, row in enumerate(rows) for c, cell in enumerate(row)]
    return "".join(level + upright + cells)


def test_a_table_has_its_caption_and_its_place():
    content = PROSE + ruled([("Boat", "Due"), ("Tern", "12")], 200) + text("Table 1: Dues", y=190)
    table, paragraph = unabridged.extract(pdf(content)).parts[0].blocks()
    assert (table.caption, paragraph.text) == ("Table 1: Dues", SAID)


def test_a_tables_repeated_header_is_no_running_header():
    pages = [ruled([("Boat", "Due"), (name, "12"), ("Skua", "30"), ("Auk", "7")], 50) for name in ("Tern", "Gull")]
    assert read(*pages).count("| Boat | Due |") == 2


def test_a_tables_header_is_carried_over_its_pages_whichever_is_read_first():
    rows = [[(name, "12"), ("Skua", "30"), ("Auk", "7")] for name in ("Tern", "Gull", "Shag")]
    file = pdf(ruled([("Boat", "Due"), *rows[0]], 600), ruled(rows[1], 100), ruled(rows[2], 100))
    last = "<!-- p3 -->\n\n| Boat | Due |\n| --- | --- |\n| Shag | 12 |\n| Skua | 30 |\n| Auk | 7 |\n"
    assert unabridged.extract(file).parts[2].markdown() == last
    with unabridged.open(file) as document:
        assert document.parts[2].markdown() == last


def test_a_carried_header_does_not_refer_to_the_footnote_of_the_page_before():
    rows = [("Tern", "12"), ("Skua", "30"), ("Auk", "7")]
    header = text("Boat", 55, 514) + text("Dues", 205, 514) + text("1", 229, 510, size=6)
    prose = text("As agreed", y=200) + text("1", 104, 196, size=6) + PROSE
    file = pdf(prose + header + ruled([(), *rows], 500) + text("1 In pounds.", y=650, size=8), ruled(rows, 100))
    with unabridged.open(file) as document:
        alone = document.parts[1].markdown()
    first, second = (part.markdown() for part in unabridged.extract(file).parts)
    assert "| Boat | Dues[^p1-1] |" in first
    assert "| Boat | Dues<sup>1</sup> |" in second
    assert second == alone


def test_a_note_in_the_margin_does_not_cut_into_the_sentence_beside_it():
    rows = [
        "The harbour board met on the first of May and agreed",
        *["that all of the moorings must soon be made good, and"] * 3,
        "rose.",
    ]
    assert read(lines(*rows, x=120) + text("Vol 2", y=124)) == f"Vol 2\n\n{' '.join(rows)}\n"


def test_a_byline_is_no_heading():
    content = text("Minutes", y=150, size=20) + text("Ann Reid", y=200, size=12) + text("Dues", y=250, size=15) + PROSE
    assert read(content) == f"# Minutes\n\nAnn Reid\n\n## Dues\n\n{SAID}\n"
