"""Small RTF files."""

import unabridged

FONTS = (
    r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 MS Mincho;}"
    r"{\f3\fcharset2 Symbol;}{\f4\fcharset2 Wingdings;}{\f5\fcharset0 Courier New;}}"
)


def rtf(body):
    return (r"{\rtf1\ansi\ansicpg1252\deff0" + FONTS + body + "}").encode("latin-1")


def markdown(body, **options):
    """The Markdown of a file that must be read whole, with the census and the reader agreed."""
    document = unabridged.extract(rtf(body))
    assert document.coverage.status == "complete"
    assert not document.coverage.unexplained.weight
    return document.markdown(**options)


def row(*cells, edges=None, start=""):
    """`edges` are the cells' definitions; without them each cell is 1,000 twips wide."""
    edges = edges or "".join(rf"\cellx{1000 * (at + 1)}" for at in range(len(cells)))
    return rf"\trowd{start}{edges}\pard\intbl " + "".join(rf"{cell}\cell " for cell in cells) + r"\row "
