"""Each short way through the renderer and the tally gives what the plain way gives."""

import random

from unabridged.coverage.tally import letters
from unabridged.model import Heading, ListItem, Mark, Paragraph, Span
from unabridged.render import escape, inline
from unabridged.render.markdown import Renderer, joined
from unabridged.render.view import View

CHARACTERS = [chr(code) for code in range(0x11000)]


def test_short_and_long_texts_are_ordinary_alike():
    assert [c for c in CHARACTERS if escape.is_ordinary(c) != escape.is_ordinary(c + "a" * 99)] == []


def test_letters_are_what_python_calls_alphanumeric():
    assert letters("".join(CHARACTERS)) == sum(map(str.isalnum, CHARACTERS))


def test_emphasis_alone_is_written_as_any_other_span():
    chance, taken = random.Random(1), 0
    for _ in range(8000):
        text = "".join(chance.choices("abé1   :.(!“€\u2003", k=chance.randrange(1, 12)))
        starts = [chance.randrange(len(text)) for _ in range(chance.randrange(1, 3))]
        marks = [Mark.BOLD, Mark.ITALIC, Mark.STRIKE]
        spans = [Span(start, chance.randint(start, len(text)), chance.choice(marks)) for start in starts]
        if (quick := inline._emphasis_alone(text, spans)) is not None:
            assert quick == inline._Writer(text, spans).write(), (text, spans)
            taken += 1
    assert taken > 1000


def test_runs_of_paragraphs_join_to_the_same_markdown():
    blocks = [Paragraph(f"{n}. text" if n % 7 else " ") for n in range(200)]
    blocks[3:3] = [Heading("Title"), ListItem("one"), Paragraph(""), ListItem("two", depth=1)]
    renderer = Renderer(View())
    assert "".join(joined(renderer.long_pieces(blocks))) == "".join(joined(renderer.all_pieces(blocks)))
