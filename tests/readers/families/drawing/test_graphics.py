import unabridged
from unabridged.parsers.ole.writer import compound_file

from builders.drawing import alternatives, cell, diagram, paragraphs, table
from builders.package import png
from builders.pptx import deck, frame, losses, one_slide, picture, shape

TEXT = shape("Enough words to be more than a picture")


def smart_art(texts, connections):
    parts = {"data.xml": diagram(texts, connections)}
    return one_slide(frame('<dgm:relIds r:dm="d"/>'), links={"d": ("diagramData", "data.xml")}, parts=parts)


def test_diagram_is_a_nested_list_in_the_order_of_its_connections():
    texts = {"c": "Bake", "b": "Knead", "a": "Mix", "arrow": "then", "loose": "Unattached"}
    connections = [
        ("root", "c", 10),
        ("a", "b", 0),
        ("root", "a", 2, 'sibTransId="arrow"'),
        ("c", "loose", 0, 'type="presOf"'),
    ]
    assert (
        smart_art(texts, connections) == "> **Diagram:**\n>\n> - Mix\n>   - Knead\n> - then\n> - Bake\n> - Unattached\n"
    )


def test_diagram_with_a_cycle_gives_each_point_once():
    assert (
        smart_art({"a": "Hen", "b": "Egg"}, [("a", "b", 0), ("b", "a", 0)]) == "> **Diagram:**\n>\n> - Hen\n>   - Egg\n"
    )


def test_long_chain_in_a_diagram_has_bounded_indentation():
    lines = smart_art(dict.fromkeys(range(1500), "x"), [(n, n + 1, 0) for n in range(1500)]).splitlines()
    assert (len(lines), max(map(len, lines))) == (1502, 37)


def test_merged_cell_stands_once_and_keeps_the_text_that_it_covers():
    rows = table(
        [cell("Wide", 'gridSpan="2"'), cell("under", 'hMerge="1"'), cell("Tall", 'rowSpan="2"')],
        ["a", "b", cell("", 'vMerge="1"')],
    )
    assert one_slide(frame(rows)) == "| Wide<br>under |  | Tall |\n| --- | --- | --- |\n| a | b |  |\n"


def test_table_without_its_covered_slots_keeps_its_columns():
    rows = table([cell("Tall", 'rowSpan="9999999999"'), "b"], [cell("c", 'gridSpan="9999999999"')])
    assert one_slide(frame(rows)) == "| Tall | b |\n| --- | --- |\n|  | c |\n"


def test_merge_flag_without_a_span_loses_no_text():
    assert one_slide(frame(table(["a", cell("b", 'hMerge="1"')]))) == "| a | b |\n| --- | --- |\n"


def test_unknown_graphic_is_read_through():
    text = f"<a:txSp><a:txBody>{paragraphs('Inside')}</a:txBody></a:txSp>"
    content = f'<x:canvas xmlns:x="urn:x">{text}<x:t>Bare</x:t></x:canvas>'
    assert one_slide(frame(content)) == "Inside\n\nBare\n"


def test_pictures_give_their_bytes_or_name_their_link():
    links = {"a": ("image", "a.png"), "b": ("image", "file:///logo.png"), "lost": ("image", "NULL")}
    shapes = TEXT + picture("a", "A barn") + picture("b") + picture("lost")
    document = unabridged.extract(deck(shapes, parts={"a.png": png()}, links={"slide1.xml": links}))
    stored, linked, _ = document.figures()
    assert document.markdown().endswith("[picture: A barn]\n\n[picture]\n\n[picture]\n")
    assert (stored.name, stored.media_type, stored.size, stored.read()) == ("a.png", "image/png", len(png()), png())
    assert (linked.name, linked.read) == ("file:///logo.png", None)
    assert document.coverage.status == "complete"


def test_missing_picture_is_a_gap():
    document = unabridged.extract(deck(TEXT + picture("a"), links={"slide1.xml": {"a": ("image", "a.png")}}))
    assert losses(document) == [("picture", "failed", "slide1+1")]


def ole(program, target="object.bin"):
    start = f'<p:oleObj progId="{program}" r:id="o">'
    content = alternatives(f"{start}</p:oleObj>", f"{start}{picture('a')}</p:oleObj>")
    links = {"slide1.xml": {"o": ("oleObject", target), "a": ("image", "a.png")}}
    native = "x" if program.startswith("Excel") else compound_file({"Private": b"x"})
    return unabridged.extract(deck(TEXT + frame(content), parts={"object.bin": native, "a.png": png()}, links=links))


def test_embedded_document_is_read_once():
    document = ole("Excel.Sheet.12")
    assert document.markdown().endswith("picture\n\n[picture]\n\n[attached file: object]\n\n<!-- object -->\nx\n")
    assert document.coverage.status == "complete"


def test_objects_that_hold_no_document_are_no_loss():
    assert ole("PBrush").markdown().endswith("picture\n\n[picture]\n")
    assert ole("Excel.Sheet.12", "file:///costs.xlsx").markdown().endswith("[linked file: file:///costs.xlsx]\n")
    assert [losses(ole(program)) for program in ("PBrush", "TCLayout.ActiveDocument.1")] == [[], []]


def test_legacy_drawing_is_reported():
    document = unabridged.extract(deck(TEXT + frame('<x:legacyDrawing xmlns:x="urn:x"/>')))
    assert losses(document) == [("legacy drawing", "unsupported", "slide1+1")]
