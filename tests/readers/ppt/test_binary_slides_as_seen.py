"""Text on a slide that is struck, can't be seen, or lies beside it."""

import struct

import pytest

import unabridged

from builders.ppt import atom, deck, formats, shape, slide, text

UNFILLED = {0x1BF: 0x10_0000}
NAVY = {0x1BF: 0x10_0010, 0x181: 0x80_0000}
WHITE = text("w", formats([(2, 0, None)], [(2, 0x4_0000, -1, -0x101)]))


def read(*shapes, background=None, **view):
    document = unabridged.extract(deck(slide(*shapes, background=shape(flags=0x400, properties=background))))
    assert document.coverage.status == "complete"
    return document.markdown(**view).removeprefix("<!-- slide1 -->\n\n")


def band(top):
    return shape(at=(0, top, 5760, top + 600), properties=NAVY).replace(
        struct.pack("<2I", 7, 0), struct.pack("<2I", 8, 0)
    )


@pytest.mark.parametrize(
    ("shapes", "background", "shown"),
    [
        ([shape(WHITE, properties=UNFILLED)], None, "[hidden: w]"),
        ([band(0), shape(WHITE, properties=UNFILLED)], None, "[hidden: w]"),
        ([band(1900), shape(WHITE, properties=UNFILLED)], None, "w"),
        ([shape(WHITE, properties=NAVY)], None, "w"),
        ([shape(WHITE)], None, "w"),
        ([shape(WHITE, properties=UNFILLED)], NAVY, "w"),
    ],
)
def test_white_is_hidden_only_with_nothing_behind_it(shapes, background, shown):
    assert read(*shapes, background=background) == shown + "\n"


def test_a_shape_beside_the_slide_is_set_aside():
    shapes = shape("Old", at=(6000, 0, 7000, 500)), shape("New")
    assert read(*shapes) == "New\n"
    assert read(*shapes, all=True) == "New\n\n> **Off the slide:** Old\n"


def test_strike():
    assert read(shape(text("w", formats([(2, 0, None)], [(2, 0x100, 0x100)])))) == "~~w~~\n"


def test_a_bullet_that_is_a_check_box():
    runs = atom(4001, struct.pack("<IHIHH", 2, 0, 0x81, 1, ord("☑")) + struct.pack("<II", 2, 0))
    assert read(shape(text("w", runs))) == "- ☑ w\n"


def test_text_under_an_opaque_shape_is_set_aside():
    assert read(shape("Old"), shape("New", properties=NAVY), all=True) == "New\n\n> **Covered text:** Old\n"
    assert read(shape("Old"), shape(properties=NAVY | {0x182: 0x8000})) == "Old\n"
    assert read(shape("Old"), shape(properties=NAVY, data=atom(4116, b""))) == "Old\n"
