import unabridged

from builders.pdf import lines, pdf, text

WAYS = {
    "By ferry": ["It leaves the quay", "every half hour."],
    "By bridge": ["It is open at all", "hours of the day."],
    "By tunnel": ["It has a toll at", "both of its ends."],
}
HEADED = [each for head, rows in WAYS.items() for each in (head, " ".join(rows))]


def paragraphs(page):
    markdown = unabridged.extract(pdf(page), ocr="off").markdown().removeprefix("<!-- p1 -->")
    return [" ".join(block.lstrip("#\n").split()) for block in markdown.split("\n\n") if block.strip()]


def test_boxes_side_by_side_keep_their_subheadings_though_those_are_drawn_first():
    heads = "".join(text(head, 50 + 180 * at, 300, 14) for at, head in enumerate(WAYS))
    bodies = "".join(lines(*rows, x=50 + 180 * at, y=345) for at, rows in enumerate(WAYS.values()))
    assert paragraphs(heads + bodies) == HEADED


def test_subheadings_beside_their_texts_stay_with_them():
    heads = "".join(text(head, 50, 300 + 70 * at) for at, head in enumerate(WAYS))
    bodies = "".join(lines(*rows, x=200, y=300 + 70 * at) for at, rows in enumerate(WAYS.values()))
    assert paragraphs(heads + bodies) == HEADED


def test_large_figures_side_by_side_keep_their_labels():
    figures = text("45%", 60, 300, 40) + text("$3m", 300, 300, 40)
    labels = text("go by the ferry", 60, 325) + text("is paid in tolls", 300, 325)
    assert paragraphs(figures + labels) == ["45%", "go by the ferry", "$3m", "is paid in tolls"]


def test_a_name_beside_a_title_does_not_come_between_its_lines():
    title = text("Stepper driver with", 250, 290, 16) + text("a translator", 250, 310, 16)
    name, *rest = paragraphs(text("A4000-ET", 50, 300, 20) + title)
    assert (name, " ".join(rest)) == ("A4000-ET", "Stepper driver with a translator")


def test_the_labels_of_a_table_of_contents_are_no_notes_in_the_margin():
    entries = [f"Part {at}.    {name:52}{at * 3:2}" for at, name in enumerate(["Dues", "Moorings", "Pilots"], 1)]
    assert " ".join(paragraphs(lines(*entries, y=300))).replace("|", "").split()[:4] == ["Part", "1.", "Dues", "3"]


def test_the_body_under_a_note_in_the_middle_of_the_page_is_not_part_of_it():
    body = ["The harbour board met on the first of", "May and agreed that the moorings must", "be renewed."]
    page = text("As agreed", y=200) + text("1", 104, 196, 6) + text("1 By six votes to none.", y=280, size=9)
    assert paragraphs(page + lines(*body, y=300)) == [
        "As agreed<sup>1</sup>",
        "1 By six votes to none.",
        " ".join(body),
    ]


def test_the_blocks_of_a_letterhead_are_read_one_after_the_other():
    sender, details = ("Acme Tools", "12 High Street", "Leeds"), ("No. 1041", "3 May 2031", "Net 30")
    page = lines(*sender, y=200) + lines(*details, x=400, y=200) + lines("Jo Smith", "4 Mill Lane", y=260)
    assert paragraphs(page) == [" ".join(sender), " ".join(details), "Jo Smith 4 Mill Lane"]


def test_the_fields_of_a_form_are_no_subheadings():
    first = text("Boat: Tern", 50, 300, 12) + text("Port: Hull", 300, 300, 12)
    second = text("Crew of four", 50, 325) + text("Flag of Malta", 300, 325)
    third = text("Built of oak", 50, 350) + text("Sold in May", 300, 350)
    assert " ".join(paragraphs(first + second + third)).startswith("Boat: Tern Port: Hull Crew of four Flag of Malta")


def test_an_item_starts_after_a_line_that_ends_with_an_address():
    address = "Get it at https://example.org/harbour/tools/tides"
    assert paragraphs(lines(address, "2. Plug the gauge in.", y=300)) == [address, "2. Plug the gauge in."]
