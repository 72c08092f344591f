import pytest

import unabridged
from unabridged.limits import Limits

from builders.drawing import chart, field, numbers, paragraphs, points, rich, root, run, series, strings
from builders.pptx import deck, frame, losses, one_slide, whole

FRAME = frame('<c:chart r:id="c"/>')
LINK = {"c": ("chart", "chart.xml")}
SEASONS = strings("cat", ["Spring", "Autumn"])
EGGS = series("Eggs", SEASONS, numbers("val", [12, 7]))
EGGS_TABLE = "|  | Eggs |\n| --- | --- |\n| Spring | 12 |\n| Autumn | 7 |\n"


def shown(markup):
    return one_slide(FRAME, links=LINK, parts={"chart.xml": markup})


def with_links(markup, links, parts):
    return deck(FRAME, parts={"chart.xml": markup, **parts}, links={"slide1.xml": LINK, "chart.xml": links})


def test_chart_is_its_titles_and_a_table_of_its_data():
    axes = f"<c:valAx><c:title>{strings('tx', ['Dozens'])}</c:title></c:valAx>"
    milk = series("Milk", SEASONS, numbers("val", ["0.30000000000000004", 4]))
    assert shown(chart(EGGS, milk, title=rich("Farm yield"), axes=axes)) == (
        "> **Bar chart:** Farm yield\n>\n> Value axis: Dozens\n\n"
        "|  | Eggs | Milk |\n| --- | --- | --- |\n| Spring | 12 | 0.3 |\n| Autumn | 7 | 4 |\n"
    )


def test_sparse_points_keep_their_rows_and_a_far_index_costs_nothing():
    sparse = series("", strings("cat", {0: "a", 1: "b", 4_000_000_000: "z"}), numbers("val", {4_000_000_000: 9, 0: 1}))
    assert shown(chart(sparse)).endswith("|  | Series 1 |\n| --- | --- |\n| a | 1 |\n| b |  |\n| z | 9 |\n")


@pytest.mark.parametrize(("space", "day"), [("", "2023-03-15"), ('<c:date1904 val="1"/>', "2027-03-16")])
def test_dates_and_percentages_follow_their_format(space, day):
    share = series("Share", numbers("cat", [45000], "d/m/yyyy"), numbers("val", [0.125], "0%"))
    assert shown(chart(share, space=space)).endswith(f"| {day} | 12.5% |\n")


def test_levels_of_categories_are_columns_with_the_outermost_first():
    levels = f"<c:lvl>{points(['Q1', 'Q2'])}</c:lvl><c:lvl>{points(['2024'])}</c:lvl>"
    cache = f"<c:cat><c:multiLvlStrRef><c:multiLvlStrCache>{levels}</c:multiLvlStrCache></c:multiLvlStrRef></c:cat>"
    assert shown(chart(series("Sales", cache, numbers("val", [1, 2])))).endswith("| 2024 | Q1 | 1 |\n|  | Q2 | 2 |\n")


def test_series_with_some_or_none_of_the_categories_join_the_first_table():
    some = series("Milk", strings("cat", ["Spring"]), numbers("val", [1, 2]))
    assert shown(chart(EGGS, some, series("Wool", numbers("val", [3, 4])))).endswith(
        "| Spring | 12 | 1 | 3 |\n| Autumn | 7 | 2 | 4 |\n"
    )


def test_bubble_series_with_their_own_x_values_get_a_table_each():
    def bubbles(name, x):
        return series(name, numbers("xVal", [x]), numbers("yVal", [5]), numbers("bubbleSize", [9]))

    assert shown(chart(bubbles("North", 1), bubbles("South", 2), kind="bubble")) == (
        "> **Bubble chart:**\n\n|  | North | North size |\n| --- | --- | --- |\n| 1 | 5 | 9 |\n\n"
        "|  | South | South size |\n| --- | --- | --- |\n| 2 | 5 | 9 |\n"
    )


def test_typed_labels_stand_beside_their_points_and_bare_fields_do_not():
    value = field("VALUE", "[VALUE]")
    labels = (
        f'<c:dLbl><c:idx val="0"/>{rich(value)}</c:dLbl><c:dLbl><c:idx val="1"/>{rich(run("Low: ") + value)}</c:dLbl>'
    )
    trend = "<c:trendline><c:name>Forecast</c:name></c:trendline>"
    assert shown(chart(series("Eggs", f"<c:dLbls>{labels}</c:dLbls>", trend, SEASONS, numbers("val", [12, 7])))) == (
        "> **Bar chart:** Trend line: Forecast\n\n|  | Eggs | Eggs label |\n| --- | --- | --- |\n"
        "| Spring | 12 |  |\n| Autumn | 7 | Low: [VALUE] |\n"
    )


def test_filtered_series_is_labelled_hidden():
    hidden = series("Milk", SEASONS, numbers("val", [1, 2])).replace("c:ser>", "c15:ser>")
    extension = f"<c:extLst><c:ext><c15:filteredBarSeries>{hidden}</c15:filteredBarSeries></c:ext></c:extLst>"
    assert "|  | Eggs | Milk (hidden) |\n" in shown(chart(EGGS, extension))


def test_extended_chart_gives_its_title_once_and_its_data():
    def tx(text):
        return f"<cx:tx><cx:txData><cx:v>{text}</cx:v></cx:txData></cx:tx>"

    data = """<cx:chartData><cx:data id="0">
        <cx:strDim type="cat"><cx:lvl><cx:pt idx="0">Rent</cx:pt></cx:lvl></cx:strDim>
        <cx:numDim type="val"><cx:lvl formatCode="0%"><cx:pt idx="0">-0.4</cx:pt></cx:lvl></cx:numDim>
    </cx:data></cx:chartData>"""
    title = f"<cx:title>{tx('Cash')}<cx:txPr>{paragraphs('Cash')}</cx:txPr></cx:title>"
    plot = f'<cx:plotArea><cx:series layoutId="waterfall">{tx("Flow")}<cx:dataId val="0"/></cx:series></cx:plotArea>'
    parts = {"chart.xml": root("cx:chartSpace", f"{data}<cx:chart>{title}{plot}</cx:chart>")}
    assert one_slide(frame('<cx:chart r:id="c"/>'), links={"c": ("chartEx", "chart.xml")}, parts=parts) == (
        "> **Waterfall chart:** Cash\n\n|  | Flow |\n| --- | --- |\n| Rent | -40% |\n"
    )


def test_text_drawn_over_a_chart_is_read_and_a_chart_inside_it_is_not_followed():
    shapes = root(
        "c:userShapes", f'<c:sp><c:txBody>{paragraphs("Source: the farm")}</c:txBody></c:sp><c:chart r:id="c"/>'
    )
    data = with_links(chart(EGGS), {"u": ("chartUserShapes", "shapes.xml")}, {"shapes.xml": shapes})
    assert whole(data).endswith(EGGS_TABLE + "\n> Source: the farm\n")


UNCACHED = series("", "<c:val><c:numRef><c:f>Data!B1:B9</c:f></c:numRef></c:val>")


def test_chart_without_a_cache_says_where_its_data_is():
    assert shown(chart(UNCACHED, title=rich("Eggs"))) == "> **Bar chart:** Eggs\n>\n> [data in Data!B1:B9]\n"


@pytest.mark.parametrize(("plotted", "children"), [(EGGS, []), (UNCACHED, ["book"])])
def test_workbook_behind_a_chart_is_read_only_without_a_cache(plotted, children):
    markup = chart(plotted, space='<c:externalData r:id="w"/>')
    document = unabridged.extract(with_links(markup, {"w": ("package", "book.bin")}, {"book.bin": "1,2"}))
    assert [part.name for part in document.parts[1:]] == children


def test_damaged_chart_is_a_gap():
    document = unabridged.extract(with_links(chart(EGGS)[:-30], {}, {}))
    assert losses(document) == [("chart", "failed", "slide1")]


def test_chart_past_the_limit_on_slots_is_refused():
    with pytest.raises(unabridged.LimitError, match="table_slots"):
        unabridged.extract(with_links(chart(EGGS), {}, {}), limits=Limits(table_slots=3))


def test_chart_that_was_taken_off_its_slide_is_labelled():
    assert one_slide(links=LINK, parts={"chart.xml": chart(EGGS)}) == (
        "> **Not on the slide:**\n>\n> > **Bar chart:**\n\n" + EGGS_TABLE
    )


LABELS = '<c:dLbls><c:numFmt formatCode="0.0,,&quot;m&quot;" sourceLinked="0"/><c:showVal val="1"/></c:dLbls>'
PERCENT = '<c:numFmt formatCode="0%" sourceLinked="0"/>'
IN_MILLIONS = '<c:numFmt formatCode="0.0\\m"/><c:dispUnits><c:builtInUnit val="millions"/></c:dispUnits>'


@pytest.mark.parametrize(
    ("labels", "plot", "axis", "code", "value"),
    [
        ("", "", "", '#,##0,"k"', "4200k"),
        ("", "", "", ";;;", "4200000"),
        (LABELS, "", "", "0", "4.2m"),
        (LABELS.replace('val="1"', 'val="0"'), "", "", "0", "4200000"),
        ("", "", PERCENT, "General", "420000000%"),
        ("", '<c:grouping val="percentStacked"/>', PERCENT, "General", "4200000"),
        ("", "", '<c:dispUnits><c:builtInUnit val="millions"/></c:dispUnits>', "General", "4.2"),
        ("", "", IN_MILLIONS, '0.0,,"m"', "4.2m"),
    ],
)
def test_a_value_is_shown_as_its_labels_its_cells_or_its_axis_show_it(labels, plot, axis, code, value):
    data = series("Sales", labels, strings("cat", ["Spring"]), numbers("val", [4200000], code))
    axes = f'<c:valAx><c:axId val="2"/><c:scaling/>{axis}</c:valAx>'
    markdown = shown(chart(plot, data, '<c:axId val="1"/><c:axId val="2"/>', axes=axes))
    assert markdown.endswith(f"| Spring | {value} |\n")
    assert ("value axis in units of 1000000" in markdown) == ("dispUnits" in axis)
