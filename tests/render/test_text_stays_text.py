"""Whatever a document's text is, a CommonMark parser finds that text in the output, and no markup but ours."""

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unabridged.model import Box, Figure, Heading, ListItem, Mark, Paragraph, Span

from builders.model import grid, markdown_of, table

OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | pyromark.Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
)
TOKENS = [
    *"*_~`[]()<>&|\\!#-+=:^. \na1é;@",
    "**",
    "---",
    "+++",
    "```",
    "](",
    "amp;",
    "<b>",
    "1. ",
    "<!--",
    "[a]: b",
    "]:",
]
texts = st.lists(st.sampled_from(TOKENS), max_size=10).map(lambda tokens: "".join(tokens)).filter(str.strip)
EMPHASIS = {"Strong", "Emphasis", "Strikethrough"}


def parsed(markdown):
    """The text without white space, and the names of the markup."""
    text, markup = "", []
    for event in pyromark.events(markdown, options=OPTIONS):
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        if kind in ("Text", "Code"):
            text += value
        elif kind == "Start":
            markup.append(value if isinstance(value, str) else next(iter(value)))
        elif kind not in ("End", "HardBreak") and value not in ("<br>", "<sup>", "</sup>"):
            markup.append(kind)
    return squeezed(text), markup


def squeezed(text):
    return "".join(text.split())


@given(texts, texts)
def test_paragraphs(first, second):
    assert parsed(markdown_of(Paragraph(first), Paragraph(second))) == (squeezed(first + second), ["Paragraph"] * 2)


@given(texts)
def test_heading(text):
    assert parsed(markdown_of(Heading(text))) == (squeezed(text), ["Heading"])


@given(texts, st.one_of(st.just(""), texts.filter(lambda label: "1" not in label)))
def test_list_item_and_its_label(text, label):
    assert parsed(markdown_of(ListItem(text, label=label))) == (squeezed(label + text), ["List", "Item"])


@given(texts, texts)
def test_table_cells(left, right):
    assert parsed(markdown_of(table([left, right]))) == (
        squeezed(left + right),
        ["Table", "TableHead", "TableCell", "TableCell"],
    )


@given(texts, texts)
def test_paragraphs_that_share_a_cell(first, second):
    markdown = markdown_of(table([[Paragraph(first), Paragraph(second)], ""]))
    assert parsed(markdown) == (squeezed(first + second), ["Table", "TableHead", "TableCell", "TableCell"])


@given(texts, texts)
def test_sheet_cells(left, right):
    markdown = markdown_of(grid([[left, right]])).partition("\n\n")[2]
    assert parsed(markdown) == (squeezed(left + right), ["Table", "TableHead", "TableCell", "TableCell"])


@given(texts)
def test_alt_text(text):
    assert parsed(markdown_of(Figure(text))) == (f"[picture:{squeezed(text)}]", ["Paragraph"])


@given(texts)
def test_text_box(text):
    markdown = markdown_of(Box([Paragraph(text)], label="Box"))
    assert parsed(markdown) == ("Box:" + squeezed(text), ["BlockQuote", "Paragraph", "Strong"])


@st.composite
def styled(draw):
    text = draw(texts)
    marks = st.sampled_from([Mark.BOLD, Mark.ITALIC, Mark.STRIKE, Mark.CODE, Mark.SUPERSCRIPT, Mark.LINK])
    places = st.integers(0, len(text))
    found = draw(st.lists(st.tuples(places, places, marks), max_size=3))
    spans = [Span(min(a, b), max(a, b), mark, "https://a.example/" * (mark is Mark.LINK)) for a, b, mark in found]
    return Paragraph(text, spans)


@given(styled())
def test_text_under_overlapping_spans(paragraph):
    markdown = markdown_of(paragraph)
    text, markup = parsed(markdown)
    assert text == squeezed(paragraph.text)
    assert set(markup) <= {"Paragraph", "Link", *EMPHASIS}
    assert markup.count("Link") == markdown.count("](https://a.example/)")


@pytest.mark.parametrize(
    "text",
    [
        "snake_case and 2 * 3 * 4",
        "a lone 4*5",
        "see [1] and (2); a < b > c, p<0.05",
        "R&D at C:\\Users\\ann costs $5 | $6",
        "Sign here: ________",
        "-5 degrees, #3 in line, ~10 km",
    ],
)
def test_harmless_text_is_not_escaped(text):
    assert markdown_of(Paragraph(text)) == text + "\n"


def test_control_codes_are_shown_as_pictures():
    assert markdown_of(Paragraph("a\x1b[2Jb\x07\x9b")) == "a␛[2Jb␇\\u009b\n"


@pytest.mark.parametrize("target", ["javascript:alert(1)", " JaVa\tScript:x", "data:text/html,x"])
def test_link_that_would_run_script_is_plain_text(target):
    assert markdown_of(Paragraph("click", [Span(0, 5, Mark.LINK, target)])) == "click\n"


def test_link_target_cannot_end_the_link():
    spans = [Span(0, 4, Mark.LINK, "https://a.example/x) <b>|")]
    assert markdown_of(Paragraph("here", spans)) == "[here](https://a.example/x%29%20%3Cb%3E%7C)\n"


def test_note_reference_does_not_join_the_text_around_it():
    spans = [Span(4, 4, Mark.NOTE, "1")]
    assert markdown_of(Paragraph("Wow!(x)", spans)) == "Wow\\![^1]\\(x)\n"
