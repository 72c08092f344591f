import pytest

from unabridged.audit.passages import PassageCollector
from unabridged.cache import codec
from unabridged.coverage.output import OutputCounter
from unabridged.find import Index
from unabridged.model import Figure, Paragraph
from unabridged.viewer import markup

from builders.model import FakePart, markdown_of, table, window_of


def chart():
    labels = [Paragraph("Revenue"), Paragraph("in millions"), table(["Year", "Sales"], ["2023", "41"], header_rows=1)]
    return Figure(caption="Figure 1: Sales", blocks=labels, drawn=True)


CHART = "[figure]\n\n> Revenue\n>\n> in millions\n\n| Year | Sales |\n| --- | --- |\n| 2023 | 41 |\n"


@pytest.mark.parametrize(
    ("figure", "marker"),
    [
        (Figure("Logo"), "[picture: Logo]"),
        (Figure(drawn=True), "[figure]"),
        (Figure("A map", caption="Figure 2"), "[figure: A map]"),
        (Figure(media_type="video/mp4", caption="Film 1"), "[media]"),
    ],
)
def test_chart_does_not_look_like_a_logo(figure, marker):
    assert markdown_of(figure) == marker + "\n"


def test_labels_are_quoted_under_their_figure():
    assert markdown_of(chart()) == CHART
    assert CHART in window_of([FakePart("body", [chart()])]).text


def test_labels_in_a_cell_follow_their_marker():
    cell = [Figure(blocks=[Paragraph("a|b")])]
    assert markdown_of(table(["x", cell])).splitlines()[0] == r"| x | [figure]<br>a\|b |"


def test_labels_count_as_text_and_the_caption_does_not():
    counter = OutputCounter()
    counter.add(chart())
    assert counter.extracted.characters == len("RevenueinmillionsYearSales202341")


def test_labels_are_found_with_their_row():
    index = Index.of([FakePart("p1", [chart()])], list)
    assert [(hit.address, hit.role) for hit in index.find("41")] == [("p1", "figure")]
    assert not index.find("Figure 1").total


def test_check_expects_the_labels():
    passages = PassageCollector().passages([chart()])
    assert [p.text for p in passages if p.text] == ["Revenue", "in millions", "Year | Sales", "2023 | 41"]


def test_viewer_shows_the_labels():
    assert '<p class="remark">figure</p><blockquote><p dir="auto">Revenue</p>' in markup.block(chart(), None)


def test_cache_and_workers_keep_labels_and_caption():
    assert codec.loads(codec.dumps(chart())) == chart()
