import unabridged

from builders import odf


def test_a_frame_at_an_absurd_height_keeps_its_text():
    page = odf.text_box("Far", top="9" * 400) + odf.text_box("Near")
    document = unabridged.extract(odf.zipped("drawing", f"<draw:page>{page}</draw:page>"))
    assert sorted(document.markdown().split()[-2:]) == ["Far", "Near"]
    assert document.coverage.status == "complete"
