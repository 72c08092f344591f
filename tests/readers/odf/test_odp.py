import unabridged

from builders.odf import comment, p, style, text_box, zipped

TITLE = 'presentation:class="title"'


def page(*shapes, attributes=""):
    return f'<draw:page draw:master-page-name="M" {attributes}>{"".join(shapes)}</draw:page>'


def read(body, *styles, genre="presentation", **more):
    document = unabridged.extract(zipped(genre, body, *styles, **more))
    assert document.coverage.status == "complete"
    return document.markdown()


def test_title_comes_first_then_shapes_by_position_with_groups_together():
    group = f"<draw:g>{text_box('Third', 6)}{text_box('Second', 4)}</draw:g>"
    assert read(page(text_box("Last", 9), group, text_box("Title", 12, TITLE), text_box("First", 2))) == (
        "<!-- slide1 -->\n\n## Title\n\nFirst\n\nSecond\n\nThird\n\nLast\n"
    )


def test_hidden_slide_with_notes_and_a_comment():
    notes = f"<presentation:notes>{text_box('Say this')}</presentation:notes>"
    body = page(text_box("Title", 1, TITLE), notes, comment("Cut?"), attributes='draw:style-name="H"')
    assert read(body, style("H", "drawing-page", 'presentation:visibility="hidden"')) == (
        "<!-- slide1 -->\n\n## Title\n\n[hidden slide]\n\n> **Speaker notes:** Say this\n\n> **Comment by Ann:** Cut?\n"
    )


def test_footer_and_master_text_stand_once_and_prompts_never():
    declared = '<presentation:footer-decl presentation:name="F">Draft</presentation:footer-decl>'
    master = f'<style:master-page style:name="M">{text_box("Click", 1, TITLE)}{text_box("Acme")}</style:master-page>'
    slide = page(text_box("Text"), attributes='presentation:use-footer-name="F"')
    assert read(declared + slide * 2, masters=master) == (
        "<!-- slide1 -->\n\nText\n\n> **Footer:** Draft\n\n> **Slide master:** Acme\n\n<!-- slide2 -->\n\nText\n"
    )


def test_link_to_a_slide_points_at_its_address():
    body = page(text_box('<text:a xlink:href="#End">On</text:a>')) + page(text_box("Bye"), attributes='draw:name="End"')
    assert read(body) == "<!-- slide1 -->\n\n[On](#slide2)\n\n<!-- slide2 -->\n\nBye\n"


def test_drawing_has_pages():
    assert read(page(f"<draw:ellipse>{p('Start')}</draw:ellipse>"), genre="drawing") == "<!-- p1 -->\n\nStart\n"
