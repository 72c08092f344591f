"""Text as a browser shows it, in pieces that know their bytes.

A piece either stands in the page as it reads, or is one reference, one run of white space or one `br`.
"""

import html
import re
from collections.abc import Sequence

from unabridged.template.html.page import LINE_END, Page
from unabridged.template.html.tokens import SPACE, Token
from unabridged.template.model import Element, Piece

_REFERENCE = r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[A-Za-z0-9]{1,32};?)?"
_FLOWING = re.compile(rf"{_REFERENCE}|[{SPACE}]+|[^&{SPACE}]++(?: [^&{SPACE}]++)*+")
_PREFORMATTED = re.compile(rf"{_REFERENCE}|\r\n?|\n|[^&\r\n]+")


def pieces_of(page: Page, token: Token, run: Element, *, preformatted: bool, opens: bool) -> list[Piece]:
    """`opens` says that the token follows a start tag after which a line end is dropped (HTML 13.2.6.4.7)."""
    dropped = LINE_END.match(page.text, token.start, token.end) if opens else None
    first = dropped.end() if dropped else token.start
    pieces, start = [], page.offset(first)
    for found in (_PREFORMATTED if preformatted else _FLOWING).finditer(page.text, first, token.end):
        text, end = html.unescape(found[0]), page.offset(found.end())
        if text and not text.strip(SPACE):
            text = LINE_END.sub("\n", text) if preformatted else " "
        if text:
            pieces.append(Piece(text, start, end, run))
        start = end
    return pieces


def collapsed(pieces: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    """CSS Text 4.1: a space goes at the start or end of a line, and after another. Gives what stays, and what goes."""
    kept: list[Piece] = []
    gone: list[Piece] = []
    for piece in pieces:
        if piece.text == "\n" and kept and kept[-1].text == " ":
            gone.append(kept.pop())
        (gone if piece.text == " " and (not kept or kept[-1].text in (" ", "\n")) else kept).append(piece)
    if kept and kept[-1].text == " ":
        gone.append(kept.pop())
    return kept, gone
