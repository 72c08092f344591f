import io

import pytest
from PIL import Image

import unabridged
from unabridged.document.pictures import image_at

from builders.pdf import HEIGHT, Pdf, losses, text

RECT = "/Rect[100 696 250 710]"
DOUBT = "[doubt: a form field stores the value that follows but shows {}, and viewers differ in which they draw"


def appearance(file, words, font="Mono"):
    drawn = text(words, 2, HEIGHT - 4, font=font) if words else "0 0 150 14 re S"
    return f"/AP<</N {file.stream(drawn, f'/Subtype/Form/BBox[0 0 150 14]{file.resources()}')}>>"


def form(entries, shown=None, *, parents=(), listed=True, extra="", file=None, catalog=""):
    """A label, and one widget beside it. `parents` has the entries of the fields above it, from the top."""
    file = file or Pdf()
    look = "" if shown is None else appearance(file, shown)
    top, above = file.upcoming(), ""
    for parent in parents:
        above = f"/Parent {file.add(f'<<{parent}{above}/Kids[{file.upcoming(2)}]>>')}"
    widget = file.add(f"<</Type/Annot/Subtype/Widget/DA(/Mono 10 Tf 0 g){RECT}{entries}{above}{look}>>")
    file.page(text("Vessel:"), f"/Annots[{widget}]")
    return file.build(catalog + (f"/AcroForm<</Fields[{top}]{extra}>>" if listed else ""))


def read(data, status="complete"):
    document = unabridged.extract(data)
    assert document.coverage.status == status
    assert document.coverage.estimate.characters == document.coverage.extracted.characters
    return document.markdown().removeprefix("<!-- p1 -->\n\n")


def ink_in_field(data):
    with unabridged.open(data) as document:
        picture = image_at(document, "p1", region=(102 / 600, 92 / 800, 248 / 600, 103 / 800))
    return Image.open(io.BytesIO(picture.data)).convert("L").getextrema()[0] < 100


ANCESTRIES = [
    ["/FT/Tx/T(a)/V(Kittiwake)"],
    ["/FT/Tx/V(Kittiwake)"],
    ["/FT/Tx/T(a)/V(Kittiwake)", "/T(b)"],
    ["/FT/Tx/T(a)/V(Tern)", "/T(b)/V(Kittiwake)", "/T(c)", "/T(d)"],
]


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("shown", [None, "Kittiwake"])
@pytest.mark.parametrize("parents", ANCESTRIES)
def test_a_value_is_inherited_and_drawn(parents, shown, listed):
    data = form("", shown, parents=parents, listed=listed)
    assert read(data) == "Vessel: Kittiwake\n"
    assert ink_in_field(data)


def test_unlisted_fields_of_one_name_keep_their_own_values():
    file = Pdf()
    for value in ("Kittiwake", "Tern"):
        parent = file.add(f"<</FT/Tx/T(Vessel)/V({value})>>")
        file.page("", f"/Annots[{file.add(f'<</Subtype/Widget{RECT}/Parent {parent}>>')}]")
    assert read(file.build()) == "Vessel: Kittiwake\n\n<!-- p2 -->\n\nVessel: Tern\n"


@pytest.mark.parametrize(("state", "sign"), [("Yes", "☑"), ("Off", "☐")])
def test_an_unlisted_check_box_inherits_its_type(state, sign):
    data = form(f"/AS/{state}", parents=["/FT/Btn/T(a)", "/T(b)"], listed=False)
    assert read(data) == f"Vessel: {sign}\n"


@pytest.mark.parametrize(
    ("entries", "shown", "expected"),
    [
        ("/FT/Tx", "Kittiwake", "Kittiwake"),
        ("/FT/Ch/Ff 131072", "Sloop", "Sloop"),
        ("/FT/Ch/Ff 131072/Opt[[(s)(Sloop)]]/V(s)", "Sloop", "Sloop"),
        ("/FT/Tx/Ff 16777216/MaxLen 3", "1 2 3", "123"),
        ("/FT/Tx/V(1200.5)", "$1,200.50", "$1,200.50"),
        ("/FT/Tx/V(0.15)/AA<</F<</S/JavaScript/JS(AFPercent_Format)>>>>", "15%", "15%"),
        ("/FT/Tx/V<FEFF014100F30064017A>", "?ód?", "Łódź"),
        (
            "/FT/Tx/V(A name that does not fit its box)",
            "A name that does not fit its",
            "A name that does not fit its box",
        ),
        ("/FT/Tx/Ff 8192/V(hush)", None, "••••"),
        ("/FT/Btn/Ff 65536", "Print", ""),
    ],
)
def test_a_field_is_read_as_it_is_shown(entries, shown, expected):
    assert read(form(f"/T(a){entries}", shown)) == f"Vessel: {expected}".strip() + "\n"


def test_a_signature_gives_the_words_that_it_shows():
    assert read(form("/T(a)/FT/Sig/V<<>>", "Ann Quill")).split() == ["Vessel:", "Ann", "Quill", "(signed)"]


@pytest.mark.parametrize("kind", ["/FT/Tx", "/FT/Ch/Ff 131072"])
def test_a_value_that_its_appearance_contradicts_is_hidden_and_in_doubt(kind):
    shown, doubt, stored = read(form(f"/T(a){kind}/V(Tern)", "Kittiwake"), "provisional").split("\n\n")
    assert (shown, stored) == ("Vessel: Kittiwake", "[hidden: a: Tern]\n")
    assert doubt.startswith(DOUBT.format("other text"))


def test_a_value_with_a_blank_appearance_is_in_doubt():
    _, doubt, stored = read(form("/T(a)/FT/Tx/V(Tern)", ""), "provisional").split("\n\n")
    assert stored == "a: Tern\n"
    assert doubt.startswith(DOUBT.format("nothing"))


@pytest.mark.parametrize("shown", ["", "Kittiwake"])
def test_the_value_counts_where_the_form_asks_for_new_appearances(shown):
    assert read(form("/T(a)/FT/Tx/V(Tern)", shown, extra="/NeedAppearances true")) == "Vessel: Tern\n"


def test_a_value_only_in_glyphs_of_no_known_meaning_is_named():
    file = Pdf()
    file.type3_font("Odd", {"\x01": "V"})
    data = form(f"/T(a)/FT/Tx{appearance(file, chr(1), 'Odd')}", file=file)
    assert losses(unabridged.extract(data)) == [("annotation", 1, "items")]


@pytest.mark.parametrize("hiding", ["/F 2", "/F 36", "/Rect[0 0 0 0]", "/Rect[700 696 850 710]"])
def test_a_field_that_is_not_shown_is_hidden(hiding):
    data = form(f"/T(a)/FT/Tx/V(Tern){hiding}", "Tern")
    assert read(data) == "Vessel:\n\n[hidden: a: Tern]\n"
    assert not ink_in_field(data)


@pytest.mark.parametrize("password", [None, ""])
@pytest.mark.parametrize(
    ("configuration", "member", "is_on"),
    [
        ("/ON[{}]", "{}", True),
        ("/OFF[{}]", "{}", False),
        ("/BaseState/OFF", "{}", False),
        ("/BaseState/OFF/ON[{}]", "{}", True),
        ("/OFF[{}]", "<</Type/OCMD/OCGs[{}]>>", False),
        ("/OFF[{}]", "<</Type/OCMD/OCGs {}/P/AllOff>>", True),
    ],
)
def test_a_field_is_shown_only_while_its_layer_is_on(configuration, member, is_on, password):
    file = Pdf(password)
    layer = file.add("<</Type/OCG/Name(Draft)>>")
    catalog = f"/OCProperties<</OCGs[{layer}]/D<<{configuration.format(layer)}>>>>"
    data = form(f"/FT/Tx/OC {member.format(layer)}", "Tern", file=file, catalog=catalog)
    assert read(data) == ("Vessel: Tern\n" if is_on else "Vessel:\n\n[hidden: Tern]\n")
    assert ink_in_field(data) == is_on


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("/Subtype/FreeText/Contents(Old)", "\n> **Text box:** [hidden: Old]\n"),
        ("/Subtype/Link/A<</S/URI/URI(a:b)>>", ""),
    ],
)
def test_an_annotation_that_is_not_shown_is_not_live(entries, expected):
    file = Pdf()
    file.page(text("Vessel:"), f"/Annots[{file.add(f'<</F 32/Rect[40 690 250 712]{entries}>>')}]")
    assert read(file.build()) == "Vessel:\n" + expected


def test_drawing_a_form_runs_no_script_and_leaves_its_reading_alone():
    script = "<</S/JavaScript/JS(event.value='Run'; this.getField\\('a'\\).value='Run')>>"
    entries = f"/T(a)/FT/Tx/AA<</F{script}/C{script}/PO{script}>>"
    data = form(entries, "Kittiwake", extra="/NeedAppearances true", catalog=f"/OpenAction{script}")
    with unabridged.open(data, cache=False) as document:
        image_at(document, "p1")
        assert document.markdown() == "<!-- p1 -->\n\nVessel: Kittiwake\n"
    assert not ink_in_field(data)
