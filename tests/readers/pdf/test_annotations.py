import pytest

import unabridged

from builders.pdf import Pdf, losses, text

OPENING = "<!-- p1 -->\n\nBerth application\n\n"


def annotated(file, *entries, form=False, catalog=""):
    references = " ".join(file.add(f"<</Type/Annot/Rect[50 500 250 520]{entry}>>") for entry in entries)
    file.page(text("Berth application"), f"/Annots[{references}]")
    return unabridged.extract(file.build(f"/AcroForm<</Fields[{references}]>>" if form else catalog))


def assert_whole(document, markdown):
    assert document.markdown() == OPENING + markdown
    assert document.coverage.status == "complete"
    assert document.coverage.estimate.characters == document.coverage.extracted.characters


def test_filled_fields_are_read_under_their_names():
    file = Pdf()
    on = file.form("On", "")
    document = annotated(
        file,
        "/Subtype/Widget/FT/Tx/T(f1)/TU(Vessel:)/V(Kittiwake)",
        "/Subtype/Widget/FT/Tx/T(Empty)",
        "/Subtype/Widget/FT/Ch/Ff 2097152/T(Quays)/Opt[[(n)(North)][(e)(East)][(s)(South)]]/V[(n)(s)]",
        f"/Subtype/Widget/FT/Btn/T(Insured)/V/Yes/AS/Yes/AP<</N<</Yes {on}>>>>",
        f"/Subtype/Widget/FT/Btn/T(Resident)/V/Off/AS/Off/AP<</N<</Yes {on}>>>>",
        form=True,
    )
    assert_whole(document, "Vessel: Kittiwake\n\nQuays: North, South\n\nInsured: ☑\n\nResident: ☐\n")


def test_values_stand_beside_their_labels():
    file = Pdf()
    entries = ["/Rect[100 696 250 710]/FT/Tx/T(f1)/V(Kittiwake)", "/Rect[100 596 110 610]/FT/Btn/T(f2)/V/Yes/AS/Yes"]
    widgets = " ".join(file.add(f"<</Subtype/Widget{entry}>>") for entry in entries)
    file.page(text("Vessel:") + text("Insured", y=200), f"/Annots[{widgets}]")
    document = unabridged.extract(file.build(f"/AcroForm<</Fields[{widgets}]>>"))
    assert document.markdown() == "<!-- p1 -->\n\nVessel: Kittiwake\n\nInsured ☑\n"
    assert document.coverage.estimate.characters == document.coverage.extracted.characters


def test_a_highlight_quotes_the_words_that_it_covers():
    document = annotated(Pdf(), "/Subtype/Highlight/T(Ann)/Contents(Which?)/QuadPoints[49 709 82 709 49 697 82 697]")
    assert_whole(document, "> **Highlight by Ann:** “Berth” Which?\n")


def test_a_radio_group_gives_the_one_choice():
    file = Pdf()
    on, parent = file.form("On", ""), file.upcoming()
    file.add(f"<</FT/Btn/Ff 32768/T(Rig)/V/Yawl/Kids[{file.upcoming(2)} {file.upcoming(3)}]>>")
    kids = [
        f"/Subtype/Widget/Parent {parent}/AS/{state}/AP<</N<</{name} {on}>>>>"
        for name, state in [("Sloop", "Off"), ("Yawl", "Yawl")]
    ]
    assert_whole(annotated(file, *kids, catalog=f"/AcroForm<</Fields[{parent}]>>"), "Rig: Yawl\n")


def test_a_field_that_no_form_lists_is_read():
    assert_whole(annotated(Pdf(), "/Subtype/Widget/FT/Tx/T(Vessel)/V(Kittiwake)"), "Vessel: Kittiwake\n")


def test_comments_are_notes_with_their_author():
    document = annotated(
        Pdf(),
        "/Subtype/Text/T(Ann)/Contents(Too long?)",
        "/Subtype/Popup/Contents(Too long?)",
        "/Subtype/Highlight",
        "/Subtype/FreeText/RC(<body><p>Paid &amp; filed</p></body>)",
    )
    assert_whole(document, "> **Comment by Ann:** Too long?\n\n> **Text box:** Paid & filed\n")


@pytest.mark.parametrize(("stored", "read"), [("", "VOID"), ("VOID", "VOID"), ("See me", "VOID  \n> See me")])
def test_the_words_that_a_stamp_draws_are_read(stored, read):
    file = Pdf()
    document = annotated(file, f"/Subtype/Stamp/Contents({stored})/AP<</N {file.form('Look', text('VOID'))}>>")
    assert_whole(document, f"> **Stamp:** {read}\n")


def test_a_stamp_in_glyphs_of_no_known_meaning_is_named():
    file = Pdf()
    file.type3_font("Odd", {"\x01": "V"})
    document = annotated(file, f"/Subtype/Stamp/AP<</N {file.form('Look', text(chr(1), font='Odd'))}>>")
    assert losses(document) == [("annotation", 1, "items")]


def test_attached_files_are_children():
    file = Pdf()
    spec = file.add(f"<</Type/Filespec/F(dues.csv)/EF<</F {file.stream('a,b', '/Subtype/text#2Fcsv')}>>>>")
    names = f"/Names<</EmbeddedFiles<</Names[(dues) {spec}]>>>>"
    document = annotated(file, f"/Subtype/FileAttachment/FS {spec}", catalog=names)
    assert [(part.address, part.read()) for part in document.parts[1:]] == [
        ("dues.csv", b"a,b"),
        ("dues.csv-1", b"a,b"),
    ]
    assert "[attached file: dues.csv]" in document.markdown()
    assert (document.coverage.status, document.coverage.extracted.attachments) == ("complete", 2)


@pytest.mark.parametrize(("dynamic", "status"), [("true", "shallow"), ("false", "partial")])
def test_an_xfa_form_is_named(dynamic, status):
    file = Pdf().page(text("Please wait"))
    catalog = f"/NeedsRendering {dynamic}/AcroForm<</Fields[]/XFA {file.stream('<xdp/>')}>>"
    document = unabridged.extract(file.build(catalog))
    assert [loss[0] for loss in losses(document)] == ["XFA form"]
    assert document.coverage.status == status
