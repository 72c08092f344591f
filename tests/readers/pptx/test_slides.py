import io
import zipfile

import pytest

import unabridged

from builders.drawing import alternatives, numbered, paragraph, run
from builders.package import png, zip_of
from builders.pptx import deck, group, one_slide, page, picture, shape, title, whole


def test_slides_come_in_the_order_of_the_deck_with_the_title_first():
    data = deck(shape("Body") + title("Last", "words"), title("First"), order=[2, 1])
    assert whole(data) == "<!-- slide1 -->\n\n## First\n\n<!-- slide2 -->\n\n## Last words\n\nBody\n"
    assert unabridged.extract(data).coverage.estimate.slides == 2


@pytest.mark.parametrize(
    "type",
    [
        "application/vnd.openxmlformats-officedocument.presentationml.slideshow.main+xml",
        "application/vnd.openxmlformats-officedocument.presentationml.template.main+xml",
        "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml",
    ],
)
def test_shows_templates_and_decks_with_macros_are_read(type):
    assert one_slide(title("Hello"), type=type) == "## Hello\n"


def test_strict_deck_is_read():
    with zipfile.ZipFile(io.BytesIO(deck(title("Hello")))) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    for area in ("presentationml", "drawingml", "officeDocument"):
        old, new = f"schemas.openxmlformats.org/{area}/2006/", f"purl.oclc.org/ooxml/{area}/"
        members = {name: content.replace(old, new) for name, content in members.items()}
    assert whole(zip_of(members)) == "<!-- slide1 -->\n\n## Hello\n"


def test_hidden_slides_and_shapes_are_labelled():
    data = deck(page(title("Spare"), shape("Secret", attributes='hidden="1"'), attributes='show="0"'))
    assert whole(data) == "<!-- slide1 -->\n\n## Spare\n\n[hidden slide]\n\n> **Hidden shape:** [hidden: Secret]\n"
    assert {block.role for block in unabridged.extract(data).parts[0].blocks()} == {"hidden"}


def test_slide_left_in_the_file_comes_last_and_is_labelled():
    assert whole(deck(title("Dropped"), title("Kept"), order=[2])).endswith(
        "<!-- slide2 -->\n\n## Dropped\n\n[slide that is in the file, but not in the deck]\n"
    )


def test_section_is_named_on_its_first_slide():
    sections = "".join(
        f'<p14:section name="{name}"><p14:sldIdLst><p14:sldId id="{id}"/></p14:sldIdLst></p14:section>'
        for name, id in (("Talk", 256), ("Backup", 257))
    )
    assert whole(deck(title("A"), title("B"), more=f"<p:extLst>{sections}</p:extLst>")).endswith("[section: Backup]\n")


@pytest.mark.parametrize(
    ("size", "top", "markdown"),
    [(3200, 10, "## Harvest"), (1800, 10, "Harvest"), (3200, 200, "Harvest"), (4400, 200, "## Harvest")],
)
def test_text_box_is_the_title_only_when_it_is_large_enough_for_its_place(size, top, markdown):
    box = shape(run("Harvest", f'sz="{size}"'), at=(0, top, 900, 50))
    assert one_slide(shape("Body", at=(0, 300, 900, 50)), box) == f"{markdown}\n\nBody\n"


def placed(*boxes, **options):
    return one_slide(*(shape(text, at=at) for text, at in boxes), **options).split()


def grid(*names):
    places = {"a": (0, 100), "b": (400, 100), "c": (0, 200), "d": (400, 200)}
    return [(name, (*places[name], 300, 80)) for name in names]


def test_grid_is_read_by_rows_or_by_columns_as_it_was_made():
    lead = ("lead", (0, 0, 700, 50))
    assert placed(*grid(*"dcba"), lead) == ["lead", *"abcd"]
    assert placed(*grid(*"acbd"), lead) == ["lead", *"acbd"]


def test_right_to_left_deck_is_read_from_the_right():
    assert placed(*grid(*"ab"), attributes='rtl="1"') == ["b", "a"]


def test_shapes_on_a_panel_follow_it():
    assert placed(*grid(*"ba"), ("panel", (0, 0, 900, 500))) == ["panel", "a", "b"]


def test_group_stays_together_at_its_own_place():
    inner = group(shape("second", at=(0, 50, 9, 9)), group(shape("first"), at=(0, 0, 9, 9)), at=(0, 0, 300, 100))
    assert one_slide(shape("third", at=(0, 200, 300, 50)), inner) == "first\n\nsecond\n\nthird\n"


def test_placeholder_inherits_its_place_and_bullets_and_no_prompt():
    bullets = '<a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr><a:lvl2pPr><a:buChar char="-"/></a:lvl2pPr>'
    styles = f"<p:txStyles><p:bodyStyle>{bullets}</p:bodyStyle></p:txStyles>"
    master = page(shape("Click to edit", kind="body", at=(0, 300, 900, 99)), tag="p:sldMaster", after=styles)
    steps = shape("Add steps", index=2, at=(0, 100, 900, 99), style=f"<a:lvl1pPr>{numbered()}</a:lvl1pPr>")
    layout = page(shape("Add text", index=1), steps, tag="p:sldLayout")
    body = shape("Point", paragraph("Plain", 0, "<a:buNone/>"), index=1)
    shapes = [body, shape("Step", paragraph("Detail", 1), index=2), shape("Box", at=(0, 0, 900, 50))]
    assert one_slide(*shapes, layout=layout, master=master) == "Box\n\n1. Step\n   - Detail\n- Point\n\nPlain\n"


def test_links_lead_out_of_the_deck_or_to_a_slide():
    web, jump = '<a:hlinkClick r:id="web"/>', '<a:hlinkClick r:id="jump" action="ppaction://hlinksldjump"/>'
    shapes = (
        shape(run("Our own farm shop", properties=web)) + shape("Back", click=jump) + picture("", "Logo", click=web)
    )
    links = {"slide1.xml": {"web": ("hyperlink", "https://example.org/"), "jump": ("slide", "slide2.xml")}}
    assert whole(deck(shapes, "", links=links, order=[2, 1])).endswith(
        "[Our own farm shop](https://example.org/)\n\n[Back](#slide1)\n\n[picture: Logo]\n\n<https://example.org/>\n"
    )


def test_alternative_content_is_read_once():
    assert one_slide(alternatives(shape("New"), shape("Old copy"))) == "New\n"


def test_description_of_a_group_is_kept():
    assert one_slide(group(shape("Hive"), attributes='descr="A bee yard"')) == "Hive\n\n[description: A bee yard]\n"


def test_film_is_media():
    film = picture("", "The weir", media='<a:videoFile r:link="v"/>')
    assert one_slide(film, links={"v": ("video", "https://example.org/v")}) == "[media: The weir]\n"


@pytest.mark.parametrize(
    "slide",
    [
        page(common='<p:bg><p:bgPr><a:blipFill><a:blip r:embed="a"/></a:blipFill></p:bgPr></p:bg>'),
        shape(fill='<a:blipFill><a:blip r:embed="a"/></a:blipFill>'),
        '<p:contentPart r:id="a"/>',
    ],
    ids=["background", "fill", "ink"],
)
def test_deck_of_pictures_alone_is_shallow(slide):
    document = unabridged.extract(deck(slide, parts={"a.png": png()}, links={"slide1.xml": {"a": ("image", "a.png")}}))
    assert (document.coverage.status, document.coverage.extracted.images) == ("shallow", 1)


def test_a_repeated_background_is_shown_once():
    slide = page(title("A"), common='<p:bg><p:bgPr><a:blipFill><a:blip r:embed="a"/></a:blipFill></p:bgPr></p:bg>')
    links = {name: {"a": ("image", "a.png")} for name in ("slide1.xml", "slide2.xml")}
    document = unabridged.extract(deck(slide, slide, parts={"a.png": png()}, links=links))
    assert document.markdown() == "<!-- slide1 -->\n\n## A\n\n[picture: background]\n\n<!-- slide2 -->\n\n## A\n"
    assert document.markdown(all=True).count("[picture: background]") == 2


def test_a_picture_described_by_its_path_keeps_the_name_of_its_file():
    data = deck(picture("", r"C:\Users\ann\Temporary Files\weir.jpg"))
    assert "[picture: weir.jpg]" in unabridged.extract(data).markdown().splitlines()
