import random
import re

import pytest

from builders.drawing import run
from builders.pptx import group, one_slide, shape

WORDS = " runs all day and all night, in any weather"


def head(name, left, top, width=200):
    return shape(run(name, 'b="1"'), at=(left, top, width, 30))


def line(name, left, top, width=200):
    return shape(name, at=(left, top, width, 30))


def body(name, left, top, width=200, height=80):
    return shape(name + WORDS, "and more", at=(left, top, width, height))


def column(name, left, top=100, label=head):
    return [label(f"Z{name}", left, top), body(f"Z{name}x", left, top + 35)]


def lefts(count):
    return range(0, 220 * count, 220)


LAYOUTS = {
    **{f"{count} columns": [box for at in lefts(count) for box in column(at, at)] for count in (2, 3, 4)},
    "plain subheadings": [*column("a", 0, label=line), *column("b", 220, label=line)],
    "low frames over high ones": [
        box for at in lefts(2) for box in (line(f"Z{at}", at, 100), shape(f"Z{at}x", at=(at, 135, 200, 120)))
    ],
    "a conclusion between the columns": [*column("a", 0), *column("b", 440), line("Zend", 220, 220)],
    "four cards": [box for top in (100, 260) for at in lefts(2) for box in column(f"{top}{at}", at, top)],
    "wide boxes above and below": [
        body("Zlead", 0, 0, 420),
        *column("a", 0),
        *column("b", 220),
        line("Zend", 0, 300, 420),
    ],
    "narrow boxes above and below": [line("Zlead", 0, 40), *column("a", 0), *column("b", 220), line("Zend", 0, 400)],
    "a box for each point": [
        body("Zlead", 0, 0, 420),
        *(head("Za", 0, 100), line("Zb", 0, 140), line("Zc", 0, 180), line("Zd", 0, 220)),
        *(head("Ze", 220, 100), line("Zf", 220, 140), line("Zg", 220, 180)),
    ],
    "two boxes under one subheading": [
        body("Zlead", 0, 0, 640),
        *(head("Za", 0, 100, 420), body("Zb", 0, 135), body("Zc", 220, 135)),
        *column("d", 440),
    ],
    "numbered steps": [
        box for n, at in enumerate(lefts(3)) for box in (line(f"{n}00", at, 60), *column(f"step{n}", at))
    ],
    "labels before texts": [
        box for top in (100, 200, 300) for box in (head(f"Z{top}", 0, top), body(f"Z{top}x", 220, top))
    ],
    "table of boxes": [
        *(head("Zplan", 0, 60), head("Zprice", 220, 60), head("Zseats", 440, 60)),
        *(
            box
            for top in (100, 140)
            for box in (line(f"Z{top}", 0, top), line(f"{top}1", 220, top), line(f"{top}2", 440, top))
        ),
    ],
}


def names(text):
    return re.findall(r"Z\w+|\d{3,}", text)


def as_made(boxes):
    return names(" ".join(re.findall("<a:t>(.*?)</a:t>", "".join(boxes))))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_label_stays_with_its_text_in_any_stored_order(layout):
    boxes = LAYOUTS[layout]
    for seed in range(8):
        assert names(one_slide(*random.Random(seed).sample(boxes, len(boxes)))) == as_made(boxes)


@pytest.mark.parametrize("label", [head, line])
@pytest.mark.parametrize("count", [4, 3])
def test_cards_are_read_whole_across_or_down_as_they_were_made(label, count):
    cards = [column(f"{top}{left}", left, top, label) for top in (100, 260) for left in (0, 220)][:count]
    across = [box for card in cards for box in card]
    down = [box for card in cards[::2] + cards[1::2] for box in card]
    assert names(one_slide(*across)) == as_made(across)
    assert names(one_slide(*down)) == as_made(down)
    assert names(one_slide(*across[::2], *across[1::2])) == as_made(across)


def test_grouped_subheadings_go_with_their_grouped_texts():
    a, b = column("a", 0), column("b", 220)
    rows = group(a[0], b[0], at=(0, 100, 420, 30)), group(a[1], b[1], at=(0, 135, 420, 80))
    assert names(one_slide(*rows)) == as_made(a + b)
