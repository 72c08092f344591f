import pyromark
import pytest

import unabridged


def sections(text):
    document = unabridged.extract(text.encode(), name="a.md")
    assert document.markdown() == text
    assert document.coverage.status == "complete"
    return [(heading.level, heading.title, heading.address) for heading in document.outline().headings]


def test_headings_make_sections():
    text = "Intro\n\n# The *café* `menu`\n\nTwo\nlines\n---\ntext\n   ### Deep ###"
    assert sections(text) == [
        (1, "The café menu", "#the-café-menu"),
        (2, "Two lines", "#two-lines"),
        (3, "Deep", "#deep"),
    ]


def test_fences_comments_quotations_and_front_matter_hold_no_sections():
    text = "---\ntitle: x\n---\n````\n```\n# no\n````\n~~~\n# no\n~~~\n<!--\n# no\n-->\n\n> # no\n\n    # no\n# Yes\n"
    assert sections(text) == [(1, "Yes", "#yes")]


def test_given_anchor_is_honoured_before_a_generated_one():
    assert sections("# Terms\n# Payment {#terms}\n# Set {a, b}\n") == [
        (1, "Terms", "#terms-1"),
        (1, "Payment", "#terms"),
        (1, "Set {a, b}", "#set-a-b"),
    ]


def test_repeated_anchor_is_made_unique_and_reported():
    document = unabridged.extract(b"# A {#x}\none\n# B {#x}\ntwo\n", name="a.md")
    assert document.coverage.notices == ["the anchor #x is repeated; at L3 it is #x-1"]
    assert document.window(at="#x-1").content == "# B {#x}\ntwo\n"


def test_section_size_includes_its_subsections():
    document = unabridged.extract(b"# A\nbb\n## C\nddd\n# E\n", name="a.md")
    assert [heading.characters for heading in document.outline().headings] == [7, 4, 1]


def test_fence_that_spans_segments_still_hides_its_content():
    filler = "# only code here\n" * 40_000
    assert sections(f"# A\n{'word ' * 70_000}\n\n```\n{filler}```\n# B\n") == [(1, "A", "#a"), (1, "B", "#b")]


def test_line_address_works_on_a_heading():
    assert unabridged.extract(b"a\n\n# B\nc\n", name="a.md").window(at="L3-3").content == "# B\n"


def test_repeated_anchors_are_summed_in_one_notice():
    assert unabridged.extract(b"# A\n" * 2000, name="a.md").coverage.notices == [
        "the anchor #a is repeated; at L2 it is #a-1; 1,999 repeats in all are numbered so"
    ]


def test_long_heading_keeps_its_ends_and_its_anchor():
    [(_, title, address)] = sections("# {#" + "a" * 200_000 + " {#end}\n")
    assert (len(title), title.count("…"), address) == (4088, 1, "#end")


def test_comment_may_end_in_the_middle_of_a_long_line():
    assert sections(f"<!--\n{'a' * 9000} --> {'b' * 9000}\n# A\n") == [(1, "A", "#a")]


@pytest.fixture
def parsed(monkeypatch):
    """The length of each text that the parser is given."""
    lengths, parse = [], pyromark.events_with_range

    def counting(text, **options):
        lengths.append(len(text))
        return parse(text, **options)

    monkeypatch.setattr(pyromark, "events_with_range", counting)
    return lengths


@pytest.mark.parametrize("unit", ["*a* word ", "- an item of a list that goes on\n", "a paragraph that goes on\n"])
def test_parser_is_never_given_a_long_line_or_block_whole(unit, parsed):
    document = unabridged.extract(f"{unit * 30_000}\n\n# End\n".encode(), name="a.md")
    assert document.window(at="#end").content == "# End\n"
    assert max(parsed) < 150_000


def test_first_window_parses_only_the_start(parsed):
    with unabridged.open(b"some words\n\n" * 100_000, name="a.md") as document:
        assert document.window().start == "L1"
    assert sum(parsed) < 150_000
