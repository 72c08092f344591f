"""Picks the syntax of a data file, and turns the shape that it finds into bookmarks."""

import re
from importlib import import_module

from unabridged.kinds import by_suffix
from unabridged.model import Bookmark
from unabridged.parsers.text import decode
from unabridged.readers.data.shape import Shape, UnreadableError, bookmarks
from unabridged.source import Source

#: How many characters an outline covers in each syntax: a few seconds' work.
_REACH = {"json": 1 << 27, "xml": 1 << 24, "yaml": 1 << 22, "toml": 1 << 22}
_OPENINGS = {
    "toml": r"(?:\s|#.*+)*+(?:\[\[?[A-Za-z_][\w.-]*\]\]?[ \t]*[\n#]|[\w.-]+[ \t]*=)",
    "json": r"\s*[{\[/]",
}


def outline(source: Source) -> list[Bookmark]:
    """The bookmarks for a data file's keys.

    Each syntax has a module whose `gather(text, top)` puts the outline's first level into `top.keys`.
    """
    syntax = _syntax(source)
    text, is_cut = _head(source, _REACH[syntax])
    top = Shape()
    last_line = text.count("\n") + 1
    endings = [(last_line, "the file is too long to outline further, and the counts stop here")] if is_cut else []
    try:
        import_module(f"unabridged.readers.data.{syntax}").gather(text, top)
    except UnreadableError as error:
        line = min(error.line, last_line - text.endswith("\n"))
        if not is_cut or line < last_line - 1:
            endings = [(line, error.cause)]
    if syntax in ("json", "yaml") and len(top.keys) == 1 and (only := next(iter(top.keys.values()))).is_branch:
        top = only
    return [*bookmarks(top), *(Bookmark(1, f"the outline ends: {cause}", f"L{line}") for line, cause in endings)]


def _syntax(source: Source) -> str:
    """The syntax that the suffix names, or else that the file opens in. Markup is XML under any name."""
    opening, _ = _head(source, 1024)
    if opening.lstrip().startswith("<"):
        return "xml"
    if (named := by_suffix(source.suffix)) and named.name in _REACH:
        return named.name
    return next((syntax for syntax, pattern in _OPENINGS.items() if re.match(pattern, opening)), "yaml")


def _head(source: Source, most: int) -> tuple[str, bool]:
    """About the first `most` characters of the text, and whether there is more."""
    held, size = [], 0
    for piece in decode(source):
        held.append(piece.text)
        size += len(piece.text)
        if size > most:
            text = "".join(held)
            return text[: text.rfind("\n", most // 2) + 1] or text, True
    return "".join(held), False
