"""Styles and lists are found by their ids, however their part is written."""

import pytest

import unabridged

from builders.docx import docx, item, level, losses, numbering, p, read, root, style

HEADING = '<w:outlineLvl w:val="0"/>'
BODY_STYLE = style("Clause")
HEADING_STYLE = style("Clause", paragraph=HEADING)


@pytest.mark.parametrize(
    "styles",
    [
        HEADING_STYLE,
        HEADING_STYLE + BODY_STYLE,
        HEADING_STYLE.replace('"', "'"),
        HEADING_STYLE.replace("<w:style ", "<w:style\n"),
        f"<!-- {BODY_STYLE} -->{HEADING_STYLE}",
        style("Clause2") + HEADING_STYLE,
        style("Filler") * 2000 + HEADING_STYLE,
        '<w:style w:styleId="Other"><w:name w:val=\'w:styleId="Clause"\'/></w:style>' + HEADING_STYLE,
        HEADING_STYLE.replace("Clause", "Cl&#97;use"),
    ],
    ids=["alone", "twice", "apostrophes", "line end", "comment", "longer id", "far in", "quoted", "reference"],
)
def test_a_style_is_found_however_it_is_written(styles):
    assert read(p("Scope", style="Clause"), styles=styles) == "# Scope\n"


def test_an_empty_style_takes_nothing_from_the_next():
    styles = '<w:style w:styleId="Clause"/>' + style("Other", paragraph=HEADING)
    assert read(p("Scope", style="Clause"), styles=styles) == "Scope\n"


@pytest.mark.parametrize(("ending", "lost"), [("</w:styles>", 0), ("", 1)], ids=["whole", "cut"])
def test_a_style_that_is_not_there_is_a_loss_only_if_the_part_is_cut(ending, lost):
    styles = root("w:styles", style("Other").replace("<w:style ", '<w:style w:default="1" ')).replace(
        "</w:styles>", ending
    )
    document = unabridged.extract(docx(p("Scope", style="Clause"), styles="", files={"word/styles.xml": styles}))
    assert (document.markdown().splitlines()[0], len(losses(document))) == ("Scope", lost)


def test_the_default_style_is_that_of_paragraphs():
    styles = (
        '<w:style w:type="character" w:default="1" w:styleId="Font"><w:rPr><w:b/></w:rPr></w:style>'
        '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:rPr><w:i/></w:rPr></w:style>'
    )
    assert read(p("Scope"), styles=styles) == "*Scope*\n"


@pytest.mark.parametrize("before", ["", "<!-- a comment -->"])
def test_lists_are_told_apart_by_their_whole_ids(before):
    lists = before + numbering(level(0, "(%1)", "lowerLetter"), id=12) + numbering(level(0, "%1."), id=1)
    assert read(item("one", id=1) + p("And") + item("two", id=12), numbering=lists) == "1. one\n\nAnd\n\n- (a) two\n"


def test_a_style_after_a_fault_is_reported_as_lost():
    broken = root("w:styles", "<w:style><w:name></w:style>" + HEADING_STYLE)
    document = unabridged.extract(docx(p("Scope", style="Clause"), styles="", files={"word/styles.xml": broken}))
    assert (document.markdown().splitlines()[0], len(losses(document))) == ("Scope", 1)
