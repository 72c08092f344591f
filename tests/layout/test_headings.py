import pytest

import unabridged

from builders.pdf import Pdf, lines, rule, text

ROWS = ["The harbour board met on the first of May and", "agreed that the moorings must all be renewed", "this year."]
SAID = " ".join(ROWS)
FONTS = {"Bold": "Courier-Bold", "Italic": "Courier-Oblique", "Both": "Courier-BoldOblique", "Sans": "Helvetica"}


def prose(y):
    return lines(*ROWS, y=y)


def section(title, y=200, **setting):
    return text(title, y=y, **setting) + prose(y + 20)


def run_in(number, title, y, font="Bold"):
    """A clause whose title stands on the first line of its text."""
    lead = f"{number} {title}".strip()
    return text(lead, y=y, font=font) + text(ROWS[0], 56 + 6 * len(lead), y) + lines(*ROWS[1:], y=y + 12)


def build(*pages):
    file = Pdf()
    for name, base in FONTS.items():
        file.fonts[name] = file.add(f"<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>")
    for page in pages:
        file.page(page)
    return file.build()


def read(*pages):
    document = unabridged.extract(build(*pages), ocr="off")
    assert document.coverage.status == "complete"
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


def outline(*pages):
    return [line for line in read(*pages).splitlines() if line.startswith("#")]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (text("Chains and buoys", y=200, font="Italic"), "*Chains and buoys*"),
        (text("CHAINS AND BUOYS", y=200), "CHAINS AND BUOYS"),
        (text("Chains and buoys", y=200) + rule(50, 201.5, 96), "Chains and buoys"),
        ("q 0 0 0.6 rg " + text("Chains and buoys", y=200) + "Q\n", "Chains and buoys"),
        (text("Chains and Buoys", y=200), "Chains and Buoys"),
        (text("4. Chains and buoys", y=200), "4. Chains and buoys"),
        (text("4. Chains and buoys.", y=200, font="Bold"), "4. Chains and buoys."),
        (text("For owners:", y=200, font="Bold"), "For owners:"),
        (text("Rule 4.", y=200, font="Bold") + text("Chains", 140, 200, font="Bold"), "Rule 4. Chains"),
        (lines("RULE IV", "", "CHAINS", y=176, font="Bold"), "RULE IV CHAINS"),
        (lines("Chains, buoys and all that", "floats", y=180, size=16, pitch=20), "Chains, buoys and all that floats"),
    ],
    ids=["italic", "capitals", "underline", "colour", "plain", "number", "stop", "colon", "tab", "label", "wrapped"],
)
def test_a_heading_made_by_hand_is_a_heading(title, expected):
    assert read(prose(100) + title + prose(220)) == f"{SAID}\n\n# {expected}\n\n{SAID}\n"


def test_another_face_marks_a_heading():
    content = text("Chains and buoys", y=200, font="Italic").replace("Italic", "Other") + prose(220)
    file = Pdf()
    for name, base in {"Mono": "Helvetica", "Other": "Times-Roman"}.items():
        file.fonts[name] = file.add(f"<</Type/Font/Subtype/Type1/BaseFont/{base}/Encoding/WinAnsiEncoding>>")
    assert unabridged.extract(file.page(content).build()).markdown().split("\n\n")[1] == "# Chains and buoys"


@pytest.mark.parametrize(
    "line",
    [
        "Figure 1.1. Moorings",
        "Table: Moorings",
        "Three Months Ended June 27, 2031",
        "(In millions)",
        "Moorings (continued)",
        "Ann Reid, Tom Holt, Eva Marsh",
        "The board may close the harbour in a gale.",
    ],
)
def test_a_bold_line_that_titles_nothing_is_no_heading(line):
    assert read(section(line, font="Bold")) == f"**{line}**\n\n{SAID}\n"


def test_a_bold_line_at_the_very_top_is_a_running_title():
    assert read(text("Harbour Rules", y=40, font="Bold") + prose(120)) == f"**Harbour Rules**\n\n{SAID}\n"


def test_a_large_title_on_every_page_is_a_heading_once():
    assert outline(*[text("Harbour Rules", y=60, size=20) + prose(200)] * 4) == ["# Harbour Rules"]


def test_two_headings_in_close_succession_stay_apart():
    content = text("RULE 1: MOORINGS", y=188, font="Bold") + section("Chains", font="Both")
    assert outline(content) == ["# RULE 1: MOORINGS", "## *Chains*"]


def test_in_type_of_one_size_numbering_and_emphasis_give_the_levels():
    titles = [("PART I", "Bold"), ("Rule 1. Moorings", "Bold"), ("Chains", "Bold"), ("Links", "Italic")]
    content = "".join(section(title, 100 + 100 * at, font=font) for at, (title, font) in enumerate(titles))
    assert outline(content) == ["# PART I", "## Rule 1. Moorings", "### Chains", "#### *Links*"]


def test_capitals_do_not_lift_one_clause_over_the_next():
    content = section("4. EBITDA", font="Bold") + section("5. Dues", 300, font="Bold")
    assert outline(content) == ["# 4. EBITDA", "# 5. Dues"]


def test_a_middle_initial_is_no_number():
    content = section("OFFICERS", font="Bold") + section("Ann B. Reid", 300, font="Bold")
    assert outline(content) == ["# OFFICERS", "## Ann B. Reid"]


def test_the_contents_rank_divisions_that_the_sample_lacks():
    entries = ["Rule 1. Moorings", "Rule 2. Dues", "Rule 3. Lights", "Rule 4. Speed"]
    listed = [f"{entry} {'.' * 20} {page}" for page, entry in enumerate(entries, 2)]
    contents = "".join(
        text(part, y=y, font="Bold") + lines(*rows, y=y + 20)
        for part, rows, y in [("Part I", listed[:2], 200), ("Part II", listed[2:], 300)]
    )
    pages = [contents, *[prose(200 + at) for at in range(9)]]
    pages[4] = section("Chains", font="Bold")
    pages[8] = text("Part II", y=150, font="Bold") + section("Rule 3. Lights", font="Bold")
    assert outline(*pages) == ["#### Chains", "# Part II", "## Rule 3. Lights"]


@pytest.mark.parametrize("font", ["Bold", "Mono"])
def test_run_in_titles_of_clauses_are_headings(font):
    pages = [run_in(f"{n}.", "Harbour Dues.", 200, font) + run_in(f"{n + 1}.", "Notices.", 300, font) for n in (1, 3)]
    clause = "# {}. Harbour Dues.\n\n{said}\n\n# {}. Notices.\n\n{said}\n"
    assert read(*pages) == f"{clause.format(1, 2, said=SAID)}\n<!-- p2 -->\n\n{clause.format(3, 4, said=SAID)}"


def test_a_clause_without_a_title_is_not_cited_under_the_one_before():
    content = section("10. Dues", 100, font="Bold") + run_in("11.", "Notices.", 200) + run_in("12.", "", 300)
    assert read(content) == f"# 10. Dues\n\n{SAID}\n\n# 11. Notices.\n\n{SAID}\n\n# 12.\n\n{SAID}\n"


def test_a_short_list_with_bold_leads_stays_a_list():
    content = "".join(run_in(f"{n}.", "Chains.", 150 + 50 * n) for n in (1, 2, 3))
    assert read(content) == "".join(f"{n}. **Chains.** {SAID}\n" for n in (1, 2, 3))


def test_a_bibliography_stays_a_list():
    entry = ["Harbour Board. Chains and buoys of the outer", "basin. Eastmarsh: Tern Press; 2031."]
    content = "".join(lines(f"{n}. {entry[0]}", entry[1], y=100 + 40 * n) for n in range(1, 8))
    assert read(content) == "".join(f"{n}. {' '.join(entry)}\n" for n in range(1, 8))


def test_a_remark_in_brackets_belongs_to_the_title_of_a_section():
    title = text("Inset 7: Dues", y=200, font="Bold") + text("(in millions of pounds)", 134, 200)
    assert outline(title + prose(220)) == ["# Inset 7: Dues (in millions of pounds)"]


def test_a_part_in_smaller_type_than_the_sample_keeps_its_headings():
    small = text("Rule 9. Lights", y=200, size=8, font="Bold") + text("None.", y=215, size=8)
    small += text("Lamps", y=240, size=8, font="Bold") + lines(*ROWS, y=255, size=8, pitch=10)
    assert outline(*[prose(200 + at) for at in range(9)], small) == ["# Rule 9. Lights", "### Lamps"]


def test_the_ninth_letter_is_no_roman_numeral():
    titles = ["H. Chains", "I. Buoys", "J. Lights"]
    content = "".join(section(title, 100 + 100 * at, font="Bold") for at, title in enumerate(titles))
    assert outline(content) == [f"# {title}" for title in titles]


def test_numbered_lines_without_page_numbers_are_no_table_of_contents():
    content = "".join(
        text(f"Rule {n}", y=100 * n, size=16) + lines(f"Point {n}.1", f"Point {n}.2", y=100 * n + 25, pitch=25)
        for n in (1, 2, 3)
    )
    assert outline(content) == ["# Rule 1", "# Rule 2", "# Rule 3"]


def test_a_bare_number_joins_the_title_under_it_whatever_its_size():
    content = text("III.", y=160, size=24, font="Bold") + section("Moorings", size=18, font="Bold")
    assert outline(content) == ["# III. Moorings"]


def test_a_narrow_justified_paragraph_runs_on_before_a_capital():
    rows = ["The harbour board met on", "the first day of May and", "Tom Holt took the chair."]
    assert read(lines(*rows, y=200)) == " ".join(rows) + "\n"


def test_a_bold_clause_title_with_signs_in_it_stays_with_its_number():
    titles = ["1. Berths", "2. Dues of boats with a normal draught (= less than two fathoms)"]
    page = "".join(section(title, 200 + 90 * at, font="Bold") for at, title in enumerate(titles))
    assert [line.lstrip("# ") for line in outline(page)] == titles
