import pytest

import unabridged
from unabridged.errors import EncryptedError, LimitError
from unabridged.limits import MIB
from unabridged.readers.odf import blocks, shapes

from builders.odf import TYPE, cell, comment, content, flat, frame, p, row, style, table, text_box, zipped
from builders.package import png


def read(body, *styles, **more):
    document = unabridged.extract(zipped("text", body, *styles, **more))
    assert document.coverage.status == "complete"
    assert not document.coverage.unexplained.weight
    return document.markdown()


def level(number, format, attributes="", tag="list-level-style-number"):
    return f'<text:{tag} text:level="{number}" style:num-format="{format}" {attributes}/>'


def items(*contents, attributes=""):
    entries = (f"<text:list-item>{c if c[0] == '<' else p(c)}</text:list-item>" for c in contents)
    return f'<text:list text:style-name="L" {attributes}>{"".join(entries)}</text:list>'


NUMBERS = (
    '<text:list-style style:name="L">'
    + level(1, "1", 'style:num-suffix="."')
    + level(2, "a", 'style:num-prefix="(" style:num-suffix=")" text:display-levels="2" text:start-value="27"')
    + "</text:list-style>"
)


def test_white_space_collapses_across_spans_and_encoded_spaces_stay():
    body = p('\n  one \n<text:span> two<text:s text:c="2"/>three</text:span><text:tab/>four ')
    assert read(body) == "one two  three\tfour\n"


def test_styles_are_inherited_and_a_span_can_turn_one_off():
    common = style("Loud", "paragraph", 'fo:font-weight="bold"')
    automatic = style("P", "paragraph", attributes='style:parent-style-name="Loud"')
    automatic += style("T", "text", 'fo:font-weight="normal" text:display="none"')
    assert read(p('shown<text:span text:style-name="T"> not</text:span>', "P"), automatic, common) == (
        "**shown** [hidden: not]\n"
    )


def test_headings_take_the_outline_numbering():
    levels = level(1, "I", tag="outline-level-style") + level(2, "1", 'text:display-levels="2"', "outline-level-style")
    body = "".join(f'<text:h text:outline-level="{at}">{text}</text:h>' for at, text in ((1, "A"), (2, "B"), (1, "C")))
    assert read(body, "", f"<text:outline-style>{levels}</text:outline-style>") == "# I A\n\n## I.1 B\n\n# II C\n"


def test_lists_continue_by_style_or_by_id():
    body = items("a", attributes='xml:id="first"') + p("-a") + items("b", "c") + p("-b")
    body += items("d", attributes='text:continue-numbering="true"') + items(
        "e", attributes='text:continue-list="first"'
    )
    blocks = unabridged.extract(zipped("text", body, NUMBERS)).part("body").blocks()
    assert [block.label for block in blocks if block.text[0] != "-"] == ["1.", "1.", "2.", "3.", "2."]


def test_sublist_shows_its_levels_and_letters_go_on_past_z():
    assert read(items(p("top") + items("x", "y")), NUMBERS) == "1. top\n   - (1.aa) x\n   - (1.ab) y\n"


def test_list_header_takes_no_number():
    body = items("one").replace(
        "<text:list-item>", f"<text:list-header>{p('Intro')}</text:list-header><text:list-item>"
    )
    assert read(body, NUMBERS) == "Intro\n\n1. one\n"


@pytest.mark.parametrize("covered", ["<table:covered-table-cell/>", ""])
def test_spans_keep_columns_with_or_without_covered_cells(covered):
    wide, tall = cell("w", 'table:number-columns-spanned="2"'), cell("t", 'table:number-rows-spanned="2"')
    body = table(row(wide, covered, cell("c")), row(tall, cell("", 'table:number-columns-repeated="1"'), cell("d")))
    body = body.replace(
        "</table:table>", row(covered, cell("e", 'table:number-columns-repeated="2"')) + "</table:table>"
    )
    assert read(body) == "| w |  | c |\n| --- | --- | --- |\n| t |  | d |\n|  | e | e |\n"


def test_notes_and_comments():
    note = '<text:note text:note-class="{}"><text:note-citation>9</text:note-citation><text:note-body>{}</text:note-body></text:note>'.format  # noqa: E501
    ranged = comment("Why?", 'office:name="c"') + ' b<office:annotation-end office:name="c"/>'
    assert read(p(f"a{note('endnote', p('End'))}{ranged} c{note('footnote', p('Foot'))}")) == (
        "a[^e1] b[^c1] c[^1]\n\n[^1]: Footnote 9: Foot\n\n[^e1]: Endnote 9: End\n\n[^c1]: Comment by Ann: Why?\n"
    )


def test_tracked_changes():
    who = "<office:change-info><dc:creator>Bo</dc:creator></office:change-info>"
    body = (
        f'<text:tracked-changes><text:changed-region text:id="d"><text:deletion>{who}{p("30")}</text:deletion>'
        f'</text:changed-region><text:changed-region text:id="i"><text:insertion>{who}</text:insertion>'
        "</text:changed-region></text:tracked-changes>"
    ) + p(
        'Pay in <text:change text:change-id="d"/><text:change-start text:change-id="i"/>60'
        '<text:change-end text:change-id="i"/> days'
    )
    assert read(body) == "Pay in 60 days [change pending]\n"
    assert "30" in unabridged.extract(zipped("text", body)).markdown(changes=True)


def test_fields_links_ruby_and_indexes():
    index = (
        "<text:table-of-content><text:table-of-content-source><text:index-title-template>Unused"
        f"</text:index-title-template></text:table-of-content-source><text:index-body>{p('Entry')}</text:index-body>"
        "</text:table-of-content>"
    )
    line = (
        "<text:ruby><text:ruby-base>漢</text:ruby-base><text:ruby-text>kan</text:ruby-text></text:ruby> <text:date>May"
        '</text:date> <text:a xlink:href="https://example.org">out</text:a> <text:a xlink:href="#mark">in</text:a>'
    )
    assert read(index + p(line)) == "Entry\n\n漢 May [out](https://example.org) in\n"


def test_headers_stand_once():
    page = f"<style:master-page><style:header>{p('Top')}</style:header><style:footer-first>{p('End')}</style:footer-first></style:master-page>"  # noqa: E501
    assert read(p("Text"), masters=page * 2) == "Text\n\n> **Header:** Top\n\n> **First-page footer:** End\n"


def test_text_box_picture_equation_and_chart():
    points = row(cell(), cell("Sales")) + row(cell("May"), cell("7", 'office:value="7"'))
    chart = f'<chart:chart chart:class="chart:bar"><chart:title>{p("Year")}</chart:title>{table(points)}</chart:chart>'
    members = {
        "Pictures/a.png": png(),
        "M/content.xml": '<math xmlns="http://www.w3.org/1998/Math/MathML"><msup><mi>x</mi><mn>2</mn></msup></math>',
        "C/content.xml": content("chart", chart),
    }
    copy = '<draw:image xlink:href="./ObjectReplacements/M"/>'
    body = p("So " + frame(f'<draw:object xlink:href="./M"/>{copy}') + text_box("Aside"))
    body += p(frame('<draw:image xlink:href="Pictures/a.png"/><svg:desc>A dot</svg:desc>'))
    body += p(frame(f'<draw:object xlink:href="./C"/>{copy}'))
    assert read(body, members=members) == (
        "So $x^{2}$\n\n> **Text box:** Aside\n\n[picture: A dot]\n\n"
        "> **Bar chart:** Year\n\n|  | Sales |\n| --- | --- |\n| May | 7 |\n"
    )


@pytest.mark.parametrize("is_flat", [False, True])
def test_embedded_spreadsheet_is_a_child_document(is_flat):
    sheet, text = table(row(cell("Inner"))), p("Outer")
    if is_flat:
        data = flat("text", text + frame(f"<draw:object>{flat('spreadsheet', sheet)}</draw:object>")).encode()
    else:
        data = zipped(
            "text",
            text + frame('<draw:object xlink:href="./Object 1"/>'),
            members={"Object 1/content.xml": content("spreadsheet", sheet)},
            manifest=f'<manifest:file-entry manifest:full-path="Object 1/" manifest:media-type="{TYPE}spreadsheet"/>',
        )
    document = unabridged.extract(data)
    assert document.markdown().startswith(f"Outer\n\n[attached file: Object 1.{'f' * is_flat}ods]\n")
    assert document.markdown().endswith("\nInner\n")
    assert document.coverage.status == "complete"


def test_object_of_a_flat_file_is_found_wherever_its_tags_fall():
    """Each of its two tags is made to straddle a boundary between the megabytes in which the file is searched."""
    data = flat(
        "text", p("Outer") + frame(f"<draw:object>{flat('spreadsheet', table(row(cell('Inner'))))}</draw:object>")
    )
    for tag, boundary in (("<draw:object", MIB), ("</draw:object", 2 * MIB)):
        before, _, after = data.partition(tag)
        data = before.ljust(boundary - len(tag) + 3) + tag + after
    document = unabridged.extract(data.encode())
    assert "Inner" in document.markdown()
    assert document.coverage.status == "complete"


def test_flat_file_may_hold_a_picture_of_many_megabytes():
    picture = frame(f"<draw:image><office:binary-data>{'AAAA' * 2_600_000}</office:binary-data></draw:image>")
    document = unabridged.extract(flat("text", p(picture) + p("The words after it")).encode())
    assert document.markdown() == "[picture]\n\nThe words after it\n"


def test_damaged_body_keeps_what_precedes_the_fault():
    document = unabridged.extract(zipped("text", p("Kept") + "<text:p></text:h>" + p("Lost")))
    assert document.markdown().startswith("Kept\n\n[")
    assert document.coverage.status == "shallow"


def test_encrypted_package_names_the_way_out():
    entry = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
    with pytest.raises(EncryptedError, match="save a copy without a password"):
        unabridged.extract(zipped("text", "", manifest=entry))


@pytest.mark.parametrize("tags", ["draw:g", "text:section", "text:list text:list-item", "text:p text:span draw:rect"])
def test_deep_nesting_is_read_or_refused(tags):
    names = tags.split() * (248 // len(tags.split()))
    body = "".join(f"<{name}>" for name in names) + p("Deep") + "".join(f"</{name}>" for name in reversed(names))
    if "draw" in tags:
        with pytest.raises(LimitError, match="nest"):
            read(body)
    else:
        assert read(body).endswith("Deep\n")


def test_repeats_inside_repeats_are_refused():
    many = 'table:number-columns-repeated="4000"'
    inner = table(row(cell("x", many)))
    with pytest.raises(LimitError, match="repeated_cells"):
        read(table(row(f"<table:table-cell {many}>{inner}</table:table-cell>")))


def test_census_notices_a_reader_that_drops_frames(monkeypatch):
    monkeypatch.setattr(blocks, shapes.read_shape.__name__, lambda *arguments: [])
    assert unabridged.extract(zipped("text", p("Body" + text_box("Aside")))).coverage.status == "shallow"


def test_further_paragraph_of_an_item_keeps_the_list_together():
    body = items(p("top") + p("more") + items(p("x") + p("on x"), "y"), "next")
    assert read(body, NUMBERS) == "1. top  \n   more\n   - (1.aa) x  \n     on x\n   - (1.ab) y\n2. next\n"
