import pytest

from unabridged.model import Mark, Paragraph, Span

from builders.model import markdown_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$x$ and $$y$$", r"\$x\$ and \$\$y\$\$"),
        ("$$ y $$", r"\$\$ y \$\$"),
        ("$2x$ for $5", r"$2x\$ for $5"),
        (r"\$x$", r"\\\$x\$"),
        ("<1a@b.example>", r"\<1a@b.example>"),
    ],
)
def test_text_opens_no_mathematics_or_autolink(text, expected):
    assert markdown_of(Paragraph(text)) == expected + "\n"


@pytest.mark.parametrize("text", ["$5 and $10", "$5-$10", "5$ or 10$", "US$ 5, US$ 6", "Price ($)", "$HOME or $PATH"])
def test_currency_is_not_escaped(text):
    assert markdown_of(Paragraph(text)) == text + "\n"


def test_dollars_do_not_pair_across_markup():
    assert markdown_of(Paragraph("$a b c$ $5", [Span(3, 4, Mark.BOLD)])) == "\\$a **b** c\\$ $5\n"
