import struct

import unabridged
from unabridged.model import Figure, Table

from builders import ppt
from builders.package import zip_of
from builders.ppt import BODY, NOTES, SUBTITLE, TITLE, atom, container, deck, formats, group, longs, shape, slide, text
from builders.pptx import whole

WORDS = "Enough words to be more than a picture"


def one_slide(*shapes, **options):
    return whole(deck(slide(*shapes), **options)).removeprefix("<!-- slide1 -->\n\n")


def blocks(data, kind):
    with unabridged.open(data) as document:
        return [block for block in document.part(0).blocks() if isinstance(block, kind)]


def test_only_live_slides_are_read_in_the_order_of_the_deck():
    data = deck(
        *(slide(shape(words)) for words in ("Stale", "Deleted", "First")),
        order=[2, 0],
        edits={0: slide(shape("Fresh"))},
    )
    assert whole(data) == "<!-- slide1 -->\n\nFirst\n\n<!-- slide2 -->\n\nFresh\n"


def test_outline_text_goes_to_its_shape_and_takes_bullets_from_the_master():
    body = text("One\rTwo\rPlain", formats([(4, 0, None), (4, 1, None), (6, 0, False)]), type=BODY)
    outline = text("Title", type=TITLE) + body + text("No shape has this", type=SUBTITLE)
    shapes = (shape(atom(3998, longs(place))) for place in (1, 0))
    assert one_slide(*shapes, outlines={0: outline}) == "## Title\n\n- One\n  - Two\n\nPlain\n\nNo shape has this\n"


def test_a_second_text_in_the_title_style_is_no_heading():
    assert one_slide(shape(text("Title", type=TITLE)), shape(text("Date", type=TITLE))) == "## Title\n\nDate\n"


def test_a_large_text_box_at_the_top_is_the_title():
    large = text("Agenda", formats([(7, 0, None)], [(7, 0x20000, 32)]))
    assert one_slide(shape("Body"), shape(large, at=(0, 0, 1000, 300))) == "## Agenda\n\nBody\n"


def test_automatic_numbers_follow_the_runs_that_name_them():
    words = text("a\rb\rc", formats([(6, 0, True)], [(2, 0), (4, 0x400, 0x400)]))
    data = ppt.tags(9, atom(4012, ppt.numbering() + ppt.numbering(3, 7)))
    assert one_slide(shape(words, data=data)) == "- a\n7. b\n8. c\n"


def test_outline_text_has_its_numbers_in_the_document():
    extra = ppt.tags(9, container(4014, atom(4015, longs(256, BODY)), atom(4012, ppt.numbering(2))))
    outlines = {0: text("a\rb", type=BODY)}
    assert one_slide(shape(atom(3998, longs(0))), outlines=outlines, extra=extra) == "1) a\n2) b\n"


def test_ranges_count_in_utf16_units():
    runs = formats([(14, 0, None)], [(3, 0), (4, 0x1, 1), (2, 0), (1, 0x80000, 30), (4, 0)])
    words = text("𠮟 bold x2\vup", runs, ppt.action(5), atom(4063, longs(11, 13)))
    extra = container(1033, ppt.link(5, "https://example.org/", "top"))
    assert one_slide(shape(words), extra=extra) == "𠮟 **bold** x<sup>2</sup>  \n[up](https://example.org/#top)\n"


def test_a_shape_links_to_another_slide():
    data = deck(slide(shape("Go", data=ppt.action(1))), slide(), extra=container(1033, ppt.link(1, place="257,9,End")))
    assert whole(data).startswith("<!-- slide1 -->\n\n[Go](#slide2)\n")


def test_symbol_fonts_become_unicode():
    fonts = container(1010, container(2005, atom(4023, "Wingdings".encode("utf-16-le").ljust(68, b"\0"), 1)))
    words = text("ok \uf0fc", formats([(5, 0, None)], [(5, 0x800000, 1)]))
    assert one_slide(shape(words), extra=fonts) == "ok ✓\n"


def test_groups_word_art_descriptions_and_hidden_shapes():
    members = shape("Lower", (0, 50, 9, 60), child=True), shape("Upper", (0, 0, 9, 10), child=True)
    assert (
        one_slide(
            shape(at=(0, 3000, 900, 3100), properties={0xC0: "Art", 0x381: "Art"}),
            shape("Secret", (0, 3500, 900, 3600), properties={0x3BF: 0x20002}),
            group(*members, properties={0x381: "A pair"}),
            shape("Own", (0, 4000, 900, 4100), properties={0x381: "Text Box: Own"}),
        )
        == "Upper\n\nLower\n\n[description: A pair]\n\nArt\n\n> **Hidden shape:** [hidden: Secret]\n\nOwn\n"
    )


def test_groups_of_any_depth_are_read():
    nested = shape("Deep")
    for _ in range(1500):
        nested = group(nested)
    assert one_slide(nested) == "Deep\n"


def test_a_table_gets_its_spans_from_the_edges_of_its_cells():
    places = {
        "d": (200, 100, 300, 200),
        "Wide": (100, 0, 300, 100),
        "Tall": (0, 0, 100, 200),
        "c": (101, 100, 200, 200),
    }
    border = shape(at=(50, 0, 50, 200), child=True)
    table = group(*(shape(words, at, child=True) for words, at in places.items()), border, properties={0x39F: 1})
    assert one_slide(table) == "| Tall | Wide |  |\n| --- | --- | --- |\n|  | c | d |\n"
    (found,) = blocks(deck(slide(table)), Table)
    assert [(cell.row_span, cell.column_span) for cell in found.rows[0]] == [(2, 1), (1, 2)]


def test_hidden_slides_notes_and_comments():
    hidden = atom(1017, bytes(10) + struct.pack("<H4x", 4))
    comment = ppt.tags(10, container(12000, ppt.string("Ann"), ppt.string("Too long", 1), ppt.string("A", 2)))
    page = ppt.notes(256, shape(text("Speak up", type=NOTES)))
    data = deck(slide(shape(text("Title", type=TITLE)), extra=hidden + comment, notes_id=256), pages=[page])
    assert whole(data) == (
        "<!-- slide1 -->\n\n## Title\n\n[hidden slide]\n\n> **Speaker notes:** Speak up\n\n"
        "> **Comment by Ann:** Too long\n"
    )


def test_a_footer_stands_once_and_only_if_it_is_turned_on():
    own = ppt.margins(0x21, footer="Other", date="May")
    number = shape(text("*", atom(4056, longs(0))))
    extra = ppt.margins(0x20, 3, footer="Acme", date="Off") + ppt.margins(0x10, 4, header="Handout")
    data = deck(slide(), slide(number), slide(extra=own), extra=extra)
    assert whole(data) == (
        "<!-- slide1 -->\n\n> **Footer:** Acme\n\n> **Notes header:** Handout\n\n<!-- slide2 -->\n\n"
        "<!-- slide3 -->\n\n> **Date:** May\n\n> **Footer:** Other\n"
    )
    assert "> **Slide number:** 2\n\n> **Footer:** Acme\n" in whole(data, all=True)


def test_a_footer_that_is_both_a_shape_and_a_string_stands_once():
    footer = shape("Acme", data=atom(1056, b"\x09"))
    assert one_slide(footer, extra=ppt.margins(0x20, 3, footer="Acme")) == "> **Footer:** Acme\n"


def test_master_text_stands_once_without_its_prompts():
    prompt = shape(text("Click to edit", type=TITLE), data=ppt.placeholder(1))
    unused = shape("Footer here", data=ppt.placeholder(9))
    data = deck(slide(shape("A")), slide(shape("B")), template=ppt.master(prompt, unused, shape("Motto")))
    assert whole(data) == "<!-- slide1 -->\n\nA\n\n> **Slide master:** Motto\n\n<!-- slide2 -->\n\nB\n"


def test_pictures_and_a_background_that_repeats():
    background = shape(flags=0x400, properties={0x180: 3, 0x186: 1})
    picture = shape(at=(0, 3000, 500, 3500), properties={0x104: 2, 0x381: "C:\\photos\\cat.png"})
    slides = slide(shape(WORDS), picture, background=background), slide(shape("Next"), background=background)
    data = deck(*slides, pictures=[ppt.png_blip(b"sky"), ppt.png_blip(b"cat")])
    assert whole(data) == (
        f"<!-- slide1 -->\n\n[picture: background]\n\n{WORDS}\n\n[picture: cat.png]\n\n<!-- slide2 -->\n\nNext\n"
    )
    assert [(f.media_type, f.read()) for f in blocks(data, Figure)] == [("image/png", b"sky"), ("image/png", b"cat")]


def test_text_that_a_later_version_saved_as_a_picture_is_read():
    links = '<Relationships><Relationship Id="a" Type="x/shapeXml" Target="drs/shapexml.xml"/></Relationships>'
    body = f"<txBody><p><r><t>{WORDS}</t></r></p></txBody>"
    original = f'<sp xmlns="http://schemas.openxmlformats.org/drawingml/2006/main">{body}</sp>'
    picture = shape(properties={0x104: 1, 0x3A9: zip_of({"_rels/.rels": links, "drs/shapexml.xml": original})})
    assert one_slide(picture, pictures=[ppt.png_blip(b"x")]) == f"{WORDS}\n\n[picture]\n"


def test_an_embedded_document_is_an_attachment():
    inner = ppt.storage(deck(slide(shape("Inner"))))
    extra = container(1033, ppt.embedded(4, 100, "PowerPoint.Show.8"))
    document = unabridged.extract(deck(slide(shape(data=atom(3009, longs(4)))), extra=extra, stored=[inner]))
    assert document.coverage.status == "complete"
    assert document.markdown() == (
        "<!-- slide1 -->\n\n[attached file: object1.ppt]\n\n<!-- object1.ppt -->\n\n"
        "<!-- object1.ppt/slide1 -->\n\nInner\n"
    )


def test_rows_of_almost_no_height_stay_apart():
    cells = shape("a", (0, 10, 100, 11), child=True), shape("b", (0, 11, 100, 12), child=True)
    assert one_slide(group(*cells, properties={0x39F: 1})) == "| a |\n| --- |\n| b |\n"


def test_a_linked_picture_has_a_name_and_no_bytes():
    (found,) = blocks(deck(slide(shape(properties={0x105: "../duck.png"}))), Figure)
    assert (found.name, found.read) == ("../duck.png", None)
