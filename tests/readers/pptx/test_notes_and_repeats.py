from lxml import etree

import unabridged
from unabridged.parsers.opc import Package

from builders.drawing import field, paragraphs, root
from builders.pptx import deck, one_slide, page, shape, title, whole


def test_speaker_notes_follow_the_slide_without_their_page_number():
    notes = page(
        shape("Pause here.", "Smile.", kind="body"), shape(field("slidenum", "1"), kind="sldNum"), tag="p:notes"
    )
    assert one_slide(title("Hello"), parts={"notes.xml": notes}, links={"n": ("notesSlide", "notes.xml")}) == (
        "## Hello\n\n> **Speaker notes:** Pause here.\n>\n> Smile.\n"
    )


def commented(comments, authors, authors_type):
    links = {
        "slide1.xml": {"c": ("comments", "comments.xml")},
        "presentation.xml": {"a": (authors_type, "authors.xml")},
    }
    data = deck(shape("Costs", id=7), parts={"comments.xml": comments, "authors.xml": authors}, links=links)
    return whole(data).removeprefix("<!-- slide1 -->\n\n")


def test_legacy_comments_have_their_authors_and_replies():
    comments = """<p:cm authorId="0"><p:text>Too high?</p:text></p:cm>
        <p:cm authorId="1"><p:text>No.</p:text><p:extLst><p15:parentCm authorId="0" idx="1"/></p:extLst></p:cm>"""
    authors = root("p:cmAuthorLst", '<p:cmAuthor id="0" name="Ann"/><p:cmAuthor id="1" name="Bo"/>')
    assert commented(root("p:cmLst", comments), authors, "commentAuthors") == (
        "Costs\n\n> **Comment by Ann:** Too high?\n\n> **Reply by Bo:** No.\n"
    )


def test_modern_comment_on_a_shape_is_referred_to_from_its_text():
    reply = f'<p188:reply authorId="A"><p188:txBody>{paragraphs("Fixed.")}</p188:txBody></p188:reply>'
    comment = f"""<p188:cm authorId="A" status="resolved"><x:spMk xmlns:x="urn:x" id="7"/>
        <p188:replyLst>{reply}</p188:replyLst><p188:txBody>{paragraphs("Too high?")}</p188:txBody></p188:cm>"""
    assert commented(
        root("p188:cmLst", comment), root("p188:authorLst", '<p188:author id="A" name="Ann"/>'), "authors"
    ) == (
        "Costs[^slide1-c1][^slide1-c2]\n\n[^slide1-c1]: Resolved comment by Ann: Too high?\n\n"
        "[^slide1-c2]: Reply by Ann: Fixed.\n"
    )


def margins(footer, number):
    date = shape(field("datetime1", "1/2/2024"), kind="dt")
    return shape(footer, kind="ftr") + date + shape(field("slidenum", number), kind="sldNum")


FOOTERS = deck(margins("Draft", 1), margins("Final", 2), margins("Draft", 3), shape(field("slidenum", 4)))


def test_each_footer_stands_once_and_numbers_and_dates_are_set_aside():
    assert whole(FOOTERS) == (
        "<!-- slide1 -->\n\n> **Footer:** Draft\n\n<!-- slide2 -->\n\n> **Footer:** Final\n\n"
        "<!-- slide3 -->\n\n<!-- slide4 -->\n"
    )
    assert whole(FOOTERS, all=True).endswith(
        "<!-- slide3 -->\n\n> **Footer:** Draft\n\n> **Date:** 1/2/2024\n\n> **Slide number:** 3\n\n"
        "<!-- slide4 -->\n\n> **Slide number:** 4\n"
    )


def test_slides_read_the_same_in_any_order():
    with unabridged.open(FOOTERS) as document:
        backwards = [part.markdown() for part in reversed(document.parts)]
    assert backwards[::-1] == [part.markdown() for part in unabridged.extract(FOOTERS).parts]


def test_text_of_a_layout_or_master_stands_once_and_instructions_beside_the_slide_are_set_aside():
    layout = page(shape("Confidential"), shape("Use the house font", at=(-300, 0, 200, 50)), tag="p:sldLayout")
    master = page(title("Click to edit"), shape("Confidential"), shape("Elm Farm"), tag="p:sldMaster")
    data = deck(title("B"), title("A"), layout=layout, master=master, order=[2, 1])
    assert whole(data) == (
        "<!-- slide1 -->\n\n## A\n\n> **Slide layout:** Confidential\n\n> **Slide master:** Elm Farm\n\n"
        "<!-- slide2 -->\n\n## B\n"
    )
    assert "Use the house font" in whole(data, all=True)


def test_reader_and_census_leave_the_trees_that_they_share_as_stored(monkeypatch):
    shared, tree = {}, Package.tree

    def recorded(package, part):
        root = tree(package, part)
        shared.setdefault(root, etree.tostring(root))
        return root

    monkeypatch.setattr(Package, "tree", recorded)
    twice = f"<mc:AlternateContent><mc:Choice>{shape('New')}</mc:Choice><mc:Fallback>{shape('Old')}</mc:Fallback>"
    assert one_slide(title("Hello"), twice + "</mc:AlternateContent>") == "## Hello\n\nNew\n"
    assert any(b"Old" in stored for stored in shared.values())
    assert all(etree.tostring(root) == stored for root, stored in shared.items())
