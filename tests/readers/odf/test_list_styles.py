import pytest

import unabridged

from builders.odf import p, style, zipped


def list_style(name, format="I"):
    level = f'<text:list-level-style-number text:level="1" style:num-format="{format}" style:num-suffix="."/>'
    return f'<text:list-style style:name="{name}">{level}</text:list-style>'


def one_item(on_list="", on_item="", paragraph=""):
    return f"<text:list {on_list}><text:list-item {on_item}>{p('One', paragraph)}</text:list-item></text:list>"


@pytest.mark.parametrize(
    ("body", "common"),
    [
        (one_item('text:style-name="L"'), list_style("L")),
        (one_item("text:style-name = 'L'"), list_style("L")),
        (one_item('text:style-name="&#76;"'), list_style("L")),
        (one_item('text:style-name="L"'), list_style("&#76;")),
        (one_item(on_item='text:style-override="L"'), list_style("L")),
        (one_item(paragraph="P"), style("P", "paragraph", attributes='style:list-style-name="L"') + list_style("L")),
        (one_item('text:style-name="L"'), '<text:list-style style:name="E"/>' + list_style("L").replace(" ", "\n", 1)),
    ],
)
def test_a_list_keeps_its_style_however_it_is_named(body, common):
    data = zipped("text", body, automatic=list_style("Own", "a"), common=list_style("Common", "a") + common)
    assert unabridged.extract(data).markdown() == "- I. One\n"


def test_text_that_quotes_a_definition_is_kept():
    data = zipped("text", p('<![CDATA[<text:list-style style:name="L">quoted</text:list-style>]]>'))
    assert "quoted" in unabridged.extract(data).markdown()


def test_text_between_processing_instructions_is_kept():
    def enclosed(text):
        return f'<?quote <text:list-style style:name="L"> ?>{p(text)}<?quote </text:list-style> ?>'

    master = (
        f'<style:master-page style:name="Standard"><style:header>{enclosed("Top")}</style:header></style:master-page>'
    )
    data = zipped("text", enclosed("Kept"), masters=master)
    assert unabridged.extract(data).markdown() == "Kept\n\n> **Header:** Top\n"
