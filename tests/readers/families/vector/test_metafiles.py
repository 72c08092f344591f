import gzip
import struct

import pytest
from PIL import Image

import unabridged
from unabridged import LimitError, Limits
from unabridged.model import Crop, Role
from unabridged.readers.families.vector import read_vector

from builders import vector
from builders.mtef import V5
from builders.package import zip_of
from builders.vector import call, emf, filled, font, plus, read, record, text, wmf, wmf_text

ROWS = [["Item", "Planned", "Spent"], ["Timber", "4,200", "3,975"], ["Paint", "860", "1,112"]]
TABLE = "| Item | Planned | Spent |\n| --- | --- | --- |\n| Timber | 4,200 | 3,975 |\n| Paint | 860 | 1,112 |\n"
SAVE, RESTORE = record(33), record(34, "i", -1)


def texts(data, role=Role.BODY, crop=None):
    return [block.text for block in read_vector(data, Limits(), crop) if block.role is role]


@pytest.mark.parametrize("ruled", [True, False])
def test_table_keeps_each_figure_in_its_row(ruled):
    assert read(emf(vector.table(ROWS, ruled=ruled))) == TABLE


def test_number_that_is_set_against_the_next_cell_stays_in_its_own():
    rows = [("Item", "2024", "Note"), ("Timber", "3975", "wet spring"), ("Paint", "860", "dry"), ("Nails", "12", "ok")]
    cells = (
        text(0, 30 * at, name) + text(200 - 10 * len(number), 30 * at, number) + text(205, 30 * at, note)
        for at, (name, number, note) in enumerate(rows)
    )
    assert read(emf(*cells)).splitlines()[2:4] == ["| Timber | 3975 | wet spring |", "| Paint | 860 | dry |"]


def test_text_that_overflows_its_cell_stays_in_it():
    long = text(8, 48, "Timber for the east pontoon", vector.CLIPPED, (0, 40, 200, 80))
    data = emf(vector.table([ROWS[0], ["", "4,200", "3,975"], ROWS[2]]), long)
    assert read(data) == TABLE.replace("Timber", "Timber for the east pontoon")


def test_runs_of_one_word_are_joined_and_keep_their_emphasis():
    runs = text(0, 0, "Pay "), text(40, 0, "3"), text(50, 0, "0 "), font(weight=700), text(70, 0, "days")
    assert read(emf(*runs, font(struck=1), text(120, 0, "net"))) == "Pay 30 **days** ~~net~~\n"


def test_large_type_is_no_heading():
    body = (text(0, 100 + 24 * at, "The east pontoon will be closed for repairs until the") for at in range(4))
    assert read(emf(font(height=-40), text(0, 0, "Notice"), font(), *body)).startswith("Notice\n\nThe east")


@pytest.mark.parametrize(
    "moved",
    [
        record(35, "6f", 1, 0, 0, 1, 0, 500),
        record(36, "6fI", 1, 0, 0, 1, 0, 500, 2),
        record(10, "2i", 0, -500),
        record(12, "2i", 0, 500),
        record(17, "I", 8) + record(9, "2i", 1, -1) + record(10, "2i", 0, 500),
    ],
    ids=["world", "modified", "window", "viewport", "y up"],
)
def test_transform_holds_until_the_state_is_restored(moved):
    assert read(emf(SAVE, moved, text(0, 0, "Lower"), RESTORE, text(0, 100, "Upper"))) == "Upper\n\nLower\n"


def test_alignment_and_the_current_position():
    right = record(22, "I", 2) + text(100, 0, "Net")
    flowing = record(22, "I", 1) + record(27, "2i", 100, 0) + text(0, 0, "work") + text(0, 0, "ing")
    assert read(emf(right, flowing)) == "Networking\n"


def test_turned_text_follows_the_rest():
    turned = font(escapement=900) + text(0, 300, "Depth in") + text(0, 210, "metres")
    assert read(emf(turned, font(), text(100, 500, "Tides"))) == "Tides\n\nDepth in metres\n"


def test_small_text_and_lists_of_strings():
    small = record(108, "2i3I2f", 0, 0, 5, 0x300, 1, 0, 0, tail=b"Caf\xe9s")
    strings = [struct.pack("<2i3I4iI", 0, 100 * at, 3, 114 + 6 * at, 0, 0, 0, 0, 0, 0) for at in (1, 2)]
    listed = record(97, "28xI", 2, tail=b"".join(strings) + "OneTwo".encode("utf-16-le"))
    assert read(emf(small, listed)) == "Cafés\n\nOne\n\nTwo\n"


@pytest.mark.parametrize(
    ("face", "charset", "stored", "shown"),
    [
        ("Arial", 204, "Причал".encode("cp1251"), "Причал"),
        ("MS Gothic", 128, "東京 港".encode("cp932"), "東京 港"),
        ("Symbol", 2, b"a\xb3b", "α≥β"),
        ("Arial", 0, "Dock 𠮷 9", "Dock 𠮷 9"),
        ("Arial", 177, "שלום עולם יפה", "שלום עולם יפה"),
    ],
)
def test_character_sets(face, charset, stored, shown):
    assert read(emf(font(face, charset=charset), text(0, 0, stored))) == f"{shown}\n"


def test_glyph_numbers_are_read_in_a_font_of_the_standard_order_and_else_named():
    glyphs = text(0, 0, "".join(chr(ord(letter) - 29) for letter in "Quay 4"), vector.GLYPH_INDEX)
    assert read(emf(glyphs)) == "Quay 4\n"
    coverage = unabridged.extract(emf(font("Calibri"), glyphs)).coverage
    assert [(each.code, each.count) for each in coverage.omissions] == [("undecodable", 6)]


@pytest.mark.parametrize(
    "unseen",
    [
        SAVE + record(30, "4i", 0, 0, 50, 50) + text(0, 100, "Old price") + RESTORE,
        record(75, "II8xI4x4i", 48, 5, 1, 0, 0, 50, 50) + text(0, 100, "Old price") + record(75, "II", 0, 5),
        text(0, 100, "Old price") + filled(0xFFFFFF, 0, 90, 200, 130),
        text(0, 2000, "Old price"),
    ],
    ids=["clipped", "region", "painted over", "outside"],
)
def test_text_out_of_view_is_set_aside(unseen):
    data = emf(unseen, text(0, 100, "New price"))
    assert read(data) == "New price\n"
    assert texts(data, Role.OUT_OF_VIEW) == ["Old price"]


def test_box_that_is_mixed_with_what_lies_under_it_hides_nothing():
    assert read(emf(text(0, 100, "Marked"), record(20, "I", 9), filled(0xFFFF, 0, 90, 200, 130))) == "Marked\n"


def test_text_on_its_own_colour_is_hidden():
    white = record(24, "I", 0xFFFFFF)
    grounds = filled(0xFFFFFF, 0, 0, 500, 500), filled(0x800000, 0, 0, 500, 40)
    assert read(emf(*grounds, white, text(0, 10, "Shown"), text(0, 100, "Secret"))) == "Shown\n\n[hidden: Secret]\n"


def test_shadow_is_not_read_again_but_a_double_letter_is():
    letters = (text(10 * at, 100, letter) for at, letter in enumerate("1100"))
    assert read(emf(text(2, 2, "Title"), text(0, 0, "Title"), *letters)) == "Title\n\n1100\n"


@pytest.mark.parametrize("crop", [Crop(0, 0, 0.905, 0.5), Crop(0, 0, 641, 354, in_points=True)])
def test_crop_sets_words_aside(crop):
    data = emf(text(0, 0, "Kept here cut off"), text(0, 800, "Below"))
    assert (texts(data, crop=crop), texts(data, Role.OUT_OF_VIEW, crop)) == (["Kept here"], ["cut off", "Below"])


def test_emf_plus_strings_are_wrapped_and_moved():
    moved = plus(0x4025, 0, "I", 1) + plus(0x402D, 0, "2f", 0, 500)
    lower = moved + vector.plus_string(0, 0, "Lower") + plus(0x4026, 0, "I", 1)
    places = struct.pack("<6f", 0, 100, 12, 100, 24, 100)
    placed = plus(0x4036, 0x8000, "4I", 0, 1, 0, 3, tail="Top".encode("utf-16-le") + places)
    assert read(emf(vector.plus_header(), lower, placed)) == "Top\n\nLower\n"


def test_dual_file_gives_its_text_once():
    assert read(emf(vector.plus_header(dual=True), vector.plus_string(0, 0, "Once"), text(0, 50, "Once"))) == "Once\n"
    handed_over = plus(0x4004) + text(0, 100, "Twice")
    assert read(emf(vector.plus_header(), vector.plus_string(0, 0, "Once"), handed_over)) == "Once\n\nTwice\n"


def holding(inner):
    image = plus(0x4008, 0x501, "4I", 0, 2, 3, len(inner), tail=inner)
    return emf(vector.plus_header(), image, plus(0x401A, 1, "2I8f", 0, 2, 0, 0, 1000, 1000, 0, 0, 900, 900))


def test_metafile_in_a_metafile_is_read_to_a_depth():
    data = holding(emf(text(0, 0, "Inner")))
    assert read(data) == "Inner\n"
    for _ in range(8):
        data = holding(data)
    with pytest.raises(LimitError, match="nests its pictures more than 8 deep"):
        unabridged.extract(data)


@pytest.mark.parametrize("placeable", [True, False])
def test_wmf_table(placeable):
    cells = (
        call(0x41B, 40 * y + 40, 200 * x + 200, 40 * y, 200 * x) + wmf_text(200 * x + 8, 40 * y + 8, cell.encode())
        for y, row in enumerate(ROWS)
        for x, cell in enumerate(row)
    )
    assert read(wmf(*cells, placeable=placeable)) == TABLE


def test_wmf_object_takes_the_lowest_free_index():
    fonts = call(0x2FA, 0, 0, 0, 0, 0), call(0x0F7), call(0x1F0, 1), vector.wmf_font(charset=161), call(0x12D, 1)
    assert read(wmf(*fonts, call(0x521, 4, tail="Νησί".encode("cp1253") + bytes(4)))) == "Νησί\n"


def test_emf_in_the_comments_of_a_wmf_is_read_in_its_place():
    inner = emf(text(0, 0, "Ωmega"))
    header = struct.Struct("<4sI10xII8x").pack
    pieces = (
        call(0x626, 15, 34 + len(piece), tail=header(b"WMFC", 1, 2, len(piece)) + piece)
        for piece in (inner[:100], inner[100:])
    )
    assert read(wmf(*pieces, wmf_text(0, 0, b"?mega"))) == "Ωmega\n"


def test_packed_metafile():
    packed = gzip.compress(emf(text(0, 0, "Packed")))
    assert texts(packed) == ["Packed"]
    assert read(packed).endswith("\n\nPacked\n")
    with pytest.raises(LimitError, match="expansion"):
        read_vector(gzip.compress(emf() + bytes(1 << 20)), Limits(expansion=5, expansion_floor_bytes=1000))


def test_text_before_damage_is_kept_and_the_damage_is_named():
    document = unabridged.extract(emf(text(0, 0, "Kept"), text(0, 100, "Lost"))[:-40])
    assert document.markdown().startswith("Kept\n\n[not read: picture")
    assert document.coverage.status != "complete"


def test_clip_art_has_no_blocks_and_other_bytes_are_no_drawing():
    assert read_vector(emf(filled(0, 0, 0, 50, 50)), Limits(drawn_items=1)) == []
    assert read_vector(b"\x89PNG\r\n", Limits()) is None


def test_attached_picture_is_a_document_only_if_it_has_text():
    markdown = read(zip_of({"note.emf": emf(text(0, 0, "The east pontoon is closed. " * 3)), "logo.wmf": wmf()}))
    assert "The east pontoon" in markdown
    assert markdown.endswith("[picture: logo.wmf]\n")


SHADED = Image.linear_gradient("L").resize((40, 40))


@pytest.mark.parametrize(
    "data",
    [
        emf(vector.bitmap(SHADED, 0, 0, 400, 400)),
        emf(vector.bitmap(SHADED.transpose(Image.Transpose.FLIP_TOP_BOTTOM), 0, 400, 400, -400)),
        emf(*(vector.bitmap(SHADED.crop((0, y, 40, y + 10)), 0, 10 * y, 400, 100) for y in (30, 20, 10, 0))),
        wmf(call(0xF43, 0x20, 0xCC, 0, 40, 40, 0, 0, 400, 400, 0, 0, tail=vector.dib(SHADED))),
    ],
    ids=["whole", "flipped", "in bands", "wmf"],
)
def test_wrapped_bitmap_is_given_as_it_is_seen(data):
    [figure] = read_vector(data, Limits())
    assert vector.opened(figure).tobytes() == SHADED.tobytes()


def test_wrapped_bitmap_is_cropped():
    [figure] = read_vector(emf(vector.bitmap(SHADED, 0, 0, 1000, 1000)), Limits(), Crop(0, 0.5, 0, 0))
    assert vector.opened(figure).tobytes() == SHADED.crop((0, 20, 40, 40)).tobytes()


def test_wmf_without_a_window_shows_all_of_its_text():
    assert read(wmf(wmf_text(50, 50, b"Unframed")).replace(call(0x20C, 1000, 1000), b"")) == "Unframed\n"


@pytest.mark.parametrize("is_old", [True, False])
def test_picture_of_an_equation_gives_the_source_in_its_comment(is_old):
    half = V5.equation(V5.template(11, 0, "1", "2"))
    old, new = struct.pack("<H", len(half)), struct.pack("<HII", 1, len(half), len(half))
    comment = (b"MathTypeUU" + old if is_old else b"AppsMFCC" + new + b"Design Science, Inc.\0") + half
    picture = wmf_text(0, 0, b"1") + wmf_text(0, 30, b"2") + call(0x626, 15, len(comment), tail=comment)
    assert read(wmf(picture)) == "$$\\frac{1}{2}$$\n"
    assert "Take half of the timber" in read(wmf(picture, wmf_text(0, 200, b"Take half of the timber")))
