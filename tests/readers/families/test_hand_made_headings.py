"""Headings that are made by hand, in web pages and Word files."""

import pytest

import unabridged
from unabridged.parsers.doc import sprms

from builders import doc, docx, epub, odf, rtf
from builders.docx import in_list, level, numbering, p, r, style

TEXT = "The parties shall keep the channel clear of weed and silt, and share the cost of the work in equal parts."
P = f"<p>{TEXT}</p>"
B = "<w:b/>"
BREAK = '<hr style="page-break-after:always">'
HEADING_1 = style("Heading1", "heading 1")
CLAUSES = numbering(level(0, "%1."), level(1, "%1.%2"))


def extract(data):
    document = unabridged.extract(data)
    assert document.coverage.status == "complete"
    return document


def lines(markdown):
    """The blocks of some Markdown, with the running text cut short."""
    return markdown.replace(TEXT, "…").strip().split("\n\n")


def page(body):
    return lines(extract(f"<!DOCTYPE html><html><body>{body}</body></html>".encode()).markdown())


def headings(blocks):
    return [block for block in blocks if block.startswith("#")]


def word(*paragraphs, **parts):
    return lines(docx.read("".join(paragraphs), **parts))


@pytest.mark.parametrize(
    "template",
    [
        "<p><b>{}</b></p>",
        "<style>.x {{font-weight: 700}}</style><div class=x>{}</div>",
        '<p style="font: bold 12pt/14pt serif">{}</p>',
        '<p><span style="font-size: 18pt">{}</span></p>',
        '<p><font size="+2">{}</font></p>',
        "<p><u>{}</u></p>",
        "<p><i>{}</i></p>",
        '<p style="text-transform: uppercase">{}</p>',
        '<p style="font-family: Futura">{}</p>',
    ],
)
def test_lines_that_are_set_off_are_headings(template):
    body = template.format("Dredging") + P + template.format("Harbour dues") + P
    assert page(body) == ["# Dredging", "…", "# Harbour dues", "…"]


def test_bold_line_before_a_line_break_is_a_heading():
    assert page(f"<p><b>Dredging</b><br>{TEXT}</p>") == ["# Dredging", "…"]


def test_styles_nest_by_rank():
    large, bold, italic = '<p style="font-size:20px"><b>{}</b></p>', "<p><b>{}</b></p>", "<p><i>{}</i></p>"
    titles = [(large, "Works"), (bold, "Locks"), (italic, "Gates"), (italic, "Sills"), (bold, "Weirs"), (large, "Dues")]
    found = headings(page("".join(template.format(title) + P for template, title in titles)))
    assert found == ["# Works", "## Locks", "### Gates", "### Sills", "## Weirs", "# Dues"]


@pytest.mark.parametrize(
    "body",
    [
        f"<p><b>Do not open the sluice at night.</b></p>{P}",
        f"<p><b>Dear Ann</b></p>{P}",
        f"<p><b>Name of the vessel:</b></p>{P}",
        f"<p><b>Table 2 Depths</b></p>{P}",
        f"<p><b>June 30, 2031</b></p>{P}",
        f"<p>Yours sincerely,</p><p><b>Ann Lee</b></p>{P}",
        f"<p><b>HARBOUR TRUST</b></p><p>By: ______</p>{P}",
        f'<p><b><a href="https://example.org/">More on locks</a></b></p>{P}',
        "<p><b>Vessel</b></p><p>Heron</p><p><b>Berth</b></p><p>North</p>",
        f"<p><b>1. Locks</b></p><p><b>2. Weirs</b></p><p><b>3. Dues</b></p>{P}",
        f"<p><i>A single aside</i></p>{P}",
        "<ol><li><b>Fast.</b> It is.<li><b>Small.</b> It is.<li><b>Free.</b> It is.</ol>",
    ],
)
def test_what_only_looks_like_a_heading_is_none(body):
    assert headings(page(P + body)) == []


def test_running_titles_are_no_headings():
    top = BREAK + "<p><b>{} Harbour Trust</b></p><center><b>Notes (continued)</b></center>"
    body = f"<p><b>Note 1. Dues</b></p>{P}{top.format(2)}{P}{top.format(3)}<p><b>Note 2. Debt</b></p>{P}"
    assert headings(page(body + top.format(4) + P)) == ["# Note 1. Dues", "# Note 2. Debt"]


def test_numbers_nest_whatever_their_style():
    titles = ["PART I", "Rule 1. Locks", "Gates", "Rule 1A. Weirs", "PART II", "Rule 1. Dues", "Rule 5. Fines"]
    assert headings(page("".join(f"<p><b>{title}</b></p>{P}" for title in titles))) == [
        *("# PART I", "## Rule 1. Locks", "### Gates", "## Rule 1A. Weirs"),
        *("# PART II", "## Rule 1. Dues", "## Rule 5. Fines"),
    ]


def test_one_bold_line_among_declared_headings_is_emphasis():
    assert headings(page(f"<h2>Locks</h2>{P}<p><b>Take care</b></p>{P}<h2>Weirs</h2>{P}")) == ["## Locks", "## Weirs"]


def test_declared_heading_keeps_its_address():
    body = f"<h1>Guide</h1><p><b>Dues</b></p>{P}<p><b>Locks</b></p>{P}<h2>Dues</h2>{P}"
    found = extract(f"<!DOCTYPE html>{body}".encode()).outline().headings
    assert [heading.address for heading in found] == ["#guide", "#dues-1", "#locks", "#dues"]


LONG = "Limits on the liability of either party for indirect loss, for loss of profit and for delay " * 2 + "at sea"


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        (p(r("3. Notices are in writing.", B)), ["# 3. Notices are in writing."]),
        (p(r(f"3. {LONG}", B)), [f"# 3. {LONG}"]),
        (p("3. Notices"), ["# 3. Notices"]),
        (p("3. ", r("Notices.", B), " " + TEXT), ["# 3. Notices.", "…"]),
        (p("3. ", r("Notices", '<w:u w:val="single"/>'), ". " + TEXT), ["# 3. Notices.", "…"]),
        (p(f"3. {TEXT} {TEXT}"), ["# 3.", "… …"]),
        (p("3. Notices", style="Heading1"), ["# 3. Notices"]),
    ],
    ids=["full stop", "long", "plain", "run in", "underlined", "untitled", "declared"],
)
def test_no_clause_stands_under_the_one_before(clause, expected):
    before = p(r("1. Term", B)) + p(TEXT) + p(r("2. Fees", B)) + p(TEXT)
    found = word(before, clause, p(TEXT), p(r("4. Law", B)), p(TEXT), styles=HEADING_1)
    assert found == ["# 1. Term", "…", "# 2. Fees", "…", *expected, "…", "# 4. Law", "…"]


def test_clauses_with_automatic_numbers_are_cited_under_their_own():
    def clause(*content, **settings):
        return p(*content, properties=in_list(), **settings) + p(TEXT, properties=in_list(depth=1))

    body = clause("Term", style="Heading1") + clause(r("Fees", B)) + clause(r("Law.", B), " It is that of the port.")
    document = extract(docx.docx(body, styles=HEADING_1, numbering=CLAUSES))
    assert [(heading.level, heading.title) for heading in document.outline().headings] == [
        (1, "1. Term"),
        (1, "2. Fees"),
        (1, "3. Law."),
    ]


def test_list_within_a_clause_stays_a_list():
    steps = p("1. Close the gate.") + p("2. Open the sluice.") + p("3. Wait.")
    found = word(p(r("1. Term", B)), p(TEXT), p(r("2. Locks", B)), steps, p(r("3. Law", B)), p(TEXT))
    assert headings(found) == ["# 1. Term", "# 2. Locks", "# 3. Law"]


def test_articles_sections_and_an_attachment():
    def article(number, title, *sections):
        return p(r(f"ARTICLE {number}", B)) + p(r(title, B)) + "".join(p(f"Section {s}. {TEXT}") for s in sections)

    found = word(
        article("I", "WORKS", "1.01 Locks", "1.02 Weirs"),
        article("II", "MONEY", "2.01 Dues"),
        p(r("Schedule 1 Berths", B)) + p(TEXT),
    )
    assert headings(found) == [
        *("# ARTICLE I WORKS", "## Section 1.01 Locks.", "## Section 1.02 Weirs."),
        *("# ARTICLE II MONEY", "## Section 2.01 Dues.", "# Schedule 1 Berths"),
    ]


def test_long_body_is_read_alike_in_a_window_and_whole():
    clauses = "".join(p(f"{n}. ", r(f"Berth {n} dues", '<w:sz w:val="28"/>')) + p(TEXT) * 9 for n in range(1, 301))
    data = docx.docx(clauses)
    whole = extract(data).markdown()
    assert headings(lines(whole)) == [f"# {n}. Berth {n} dues" for n in range(1, 301)]
    with unabridged.open(data) as document:
        assert whole.startswith(document.window(max_chars=4000).content.rstrip())


def test_size_sets_a_heading_off_in_every_format():
    large = odf.style("L", "paragraph", 'fo:font-size="16pt"')
    files = [
        docx.docx(p(r("Dredging", '<w:sz w:val="32"/>')) + p(TEXT)),
        rtf.rtf(rf"{{\fs32 Dredging\par}}{TEXT}\par"),
        odf.zipped("text", odf.p("Dredging", "L") + odf.p(TEXT), large),
    ]
    assert [lines(extract(data).markdown()) for data in files] == [["# Dredging", "…"]] * 3
    body = [doc.r("Dredging", doc.sprm(sprms.SIZE, 32)), doc.p(""), doc.p(TEXT)]
    assert lines(doc.read(body)) == ["# Dredging", "…"]


def test_chapter_of_a_book():
    book = epub.epub({"one.xhtml": epub.page(f"<p><b>Dredging</b></p>{P}")})
    assert headings(lines(extract(book).markdown())) == ["# Dredging"]


@pytest.mark.parametrize("title", ["eCommerce", "Fees: 2031 rates", "Payment of $500", "By the buyer", "[Reserved]"])
def test_clause_with_an_odd_title_stays_in_its_series(title):
    titles = ["1. Term", f"2. {title}", "3. Law"]
    found = extract(docx.docx("".join(p(r(each, B)) + p(TEXT) for each in titles))).outline().headings
    assert [(heading.level, heading.title) for heading in found] == [(1, each) for each in titles]


def test_declared_clause_far_on_takes_the_level_of_its_series():
    body = p(r("1. Term", B)) + p(TEXT) * 400 + p("2. Fees", style="Heading2") + p(TEXT) + p(r("3. Law", B)) + p(TEXT)
    assert headings(word(body, styles=style("Heading2", "heading 2"))) == ["# 1. Term", "# 2. Fees", "# 3. Law"]


def test_title_typed_after_each_page_break_is_no_heading():
    top = p('<w:r><w:br w:type="page"/></w:r>') + p(r("Harbour Trust", B)) + p(TEXT)
    found = word(*(top + p(r(title, B)) + p(TEXT) for title in ("Locks", "Weirs", "Dues")))
    assert headings(found) == ["# Locks", "# Weirs", "# Dues"]


def test_number_and_title_in_the_cells_of_a_layout_table():
    row = "<table><tr><td><b>Rule {}.</b></td><td><b>{}</b></td></tr></table>"
    assert page(row.format(1, "Locks") + P + row.format(2, "Dues") + P) == [
        "# Rule 1. Locks",
        "…",
        "# Rule 2. Dues",
        "…",
    ]


def test_two_titles_parted_by_a_line_break():
    assert page(f"<p><b>PART I<br>Rule 1. Locks</b></p>{P}") == ["# PART I", "## Rule 1. Locks", "…"]


def test_refrain_is_no_heading():
    assert headings(page(f"{P}<p>HAUL AWAY NOW</p>" * 4 + P)) == []


def test_short_titles_may_all_end_in_a_full_stop():
    body = f"<p><b>1. Term of the lease.</b></p>{P}<p><b>2. Fees and costs.</b></p>{P}"
    assert headings(page(body)) == ["# 1. Term of the lease.", "# 2. Fees and costs."]


def test_number_in_a_name_starts_no_series():
    titles = ["Rule 1. Fleet", "Orders", "737 Program", "767 Program", "Rule 2. Debt"]
    found = headings(page("".join(f"<p><b>{title}</b></p>{P}" for title in titles)))
    assert found == ["# Rule 1. Fleet", "## Orders", "## 737 Program", "## 767 Program", "# Rule 2. Debt"]


def test_number_is_parted_from_its_title():
    assert page(f'<p><b>1.<span style="padding-left:20pt">Locks</span></b></p>{P}') == ["# 1. Locks", "…"]


def test_linked_entry_over_a_table_of_contents_is_no_heading():
    contents = '<p><b><a href="#one">PART I</a></b></p><table><tr><td>Locks<td>3<tr><td>Weirs<td>5</table>'
    assert headings(page(f"{P}{contents}<p id=one><b>PART I</b></p>{P}")) == ["# PART I"]


def bold(*titles, under=P):
    return "".join(f"<p><b>{title}</b></p>{under}" for title in titles)


def centred(*texts):
    return "".join(f"<p align=center>{text}</p>" for text in texts)


@pytest.mark.parametrize(
    "titles",
    [
        ["Purpose:", "Scope:", "Who may moor:"],
        ["Who may moor?", "I have two boats. Do I pay twice?", "Fees"],
        ["24/31 Apologies", "24/32 To consider the repair of the lock.", "24/33 Any other business:"],
    ],
)
def test_series_vouches_for_labels_questions_and_minutes(titles):
    assert headings(page(bold(*titles))) == [f"# {title}" for title in titles]


@pytest.mark.parametrize("remark", ["Note:", "Action: Clerk", "The fees are as follows:", "PRIVATE AND CONFIDENTIAL"])
def test_remark_or_legend_among_headings_is_none(remark):
    assert headings(page(bold("Locks", "Weirs", remark, "Fees"))) == ["# Locks", "# Weirs", "# Fees"]


def test_statement_that_closes_a_section_is_no_part_of_the_next_title():
    body = centred("<b>LOCKS</b>") + P + centred("<b>THE BOARD ADVISES A VOTE AGAINST.</b>", "<b>WEIRS</b>") + P
    assert headings(page(body)) == ["# LOCKS", "# WEIRS"]


def test_values_on_a_cover_page_are_no_headings():
    cover = centred("<b>1 Quay Street, Hull</b>", "(Address of office)", "<b>Not Applicable</b>", "(Former name)")
    assert headings(page(cover + P + bold("Locks", "Weirs"))) == ["# Locks", "# Weirs"]


def test_line_of_units_leaves_the_title_above_it_a_heading():
    assert headings(page(centred("<b>BALANCE SHEET</b>", "(In millions, except number of shares)") + P)) == [
        "# BALANCE SHEET"
    ]


def test_speakers_of_a_transcript_are_no_headings():
    assert headings(page(bold("Chair:", "Ann Lee:", "Bo Kim:", "Chair:"))) == []


def test_clauses_stand_beside_the_recitals():
    body = centred("<b>RECITALS</b>") + P + bold("1. Locks", "2. Weirs")
    assert headings(page(body)) == ["# RECITALS", "# 1. Locks", "# 2. Weirs"]
