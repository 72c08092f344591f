"""Short, single-line excerpts of a document's text, without control codes."""

import re
from collections.abc import Iterable, Sequence

from unabridged.render import escape
from unabridged.search.layers import RoleSpan

_CONTEXT_CHARS = 70
_MATCH_CHARS = 200
_CELL_CHARS = 40
_MOST_COLUMNS = 10
_MARKUP = {"struck": ("~~", "~~"), "hidden": ("[hidden: ", "]")}
_SPACE = re.compile(r"\s+")


def clipped(text: str, most: int) -> str:
    text = escape.one_line(text)
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def with_markup(text: str, role_spans: Iterable[RoleSpan], start: int = 0, end: int = 0) -> tuple[str, int, int]:
    """The text with Markdown around what is struck or hidden, and the place of `text[start:end]` in it.

    A span that the match touches gets none, since the match's role says it.
    """
    pieces, at, shift = [], 0, 0
    for first, last, role in sorted(role_spans):
        first = max(first, at)
        if role in _MARKUP and (last <= start or first >= end) and (words := text[first:last].strip()):
            opener, closer = _MARKUP[role]
            pieces += [text[at:first], text[first:last].replace(words, opener + words + closer, 1)]
            at, shift = last, shift + (len(opener + closer) if last <= start else 0)
    return "".join(pieces) + text[at:], start + shift, end + shift


def snippet(text: str, start: int, end: int) -> tuple[str, int, int]:
    """`text[start:end]` among the words around it, and its place there."""
    end = min(end, start + _MATCH_CHARS)
    before, after = text[max(start - _CONTEXT_CHARS, 0) : start], text[end : end + _CONTEXT_CHARS]
    before, found, after = (escape.visible(_SPACE.sub(" ", piece)) for piece in (before, text[start:end], after))
    if start > _CONTEXT_CHARS:
        before = "…" + before[before.find(" ", 0, _CONTEXT_CHARS // 2) + 1 :]
    if end + _CONTEXT_CHARS < len(text) - 1:
        space = after.rfind(" ", _CONTEXT_CHARS // 2)
        after = (after[:space] if space > 0 else after) + "…"
    before = before.lstrip()
    whole = (before + found + after).rstrip()
    return whole, min(len(before), len(whole)), min(len(before) + len(found), len(whole))


def row_line(cells: Sequence[str], column: int) -> str:
    """A row as one line, cut to the cells around `column`. The first stays, since it often names the row."""
    first = max(min(column - _MOST_COLUMNS // 2, len(cells) - _MOST_COLUMNS), 0)
    shown = [*cells[: min(first, 1)], *(["…"] if first > 1 else []), *cells[first : first + _MOST_COLUMNS]]
    shown += ["…"] if first + _MOST_COLUMNS < len(cells) else []
    return " | ".join(clipped(cell, _CELL_CHARS).replace("|", r"\|") for cell in shown)
