"""Keeps every reply within a window's bounds, and words the library's advice for a caller of tools."""

import re
from collections.abc import Sequence

from unabridged.errors import CursorError, CursorViewError, Option, UnabridgedError
from unabridged.model import Doubt, Omission
from unabridged.options import MAX_CHARS, MAX_LINES
from unabridged.render import escape
from unabridged.render.phrases import Wording

LINE_CHARS = 600
_ERROR_CHARS = 1500
#: Room for the line that says how to go on, and for a short remark.
_LAST_LINE_CHARS = 280
#: The options that are arguments of the tools. Any other is for the user's command line.
_ARGUMENTS = (Option.ALL, Option.CHANGES)


class _ToolWording(Wording):
    def advice(self, item: Omission | Doubt) -> str:
        return f"`{item.remedy.option}` shows it" if item.remedy and item.remedy.option in _ARGUMENTS else item.advice

    def cursor(self, token: str) -> str:
        return f"cursor={token}"


#: Names a tool's arguments in place of flags. It is no longer than the command line's wording, so a window still fits.
FOR_TOOLS = _ToolWording()


def line(text: str, most: int = LINE_CHARS) -> str:
    """One line that is valid UTF-8. A long one loses its middle, as addresses and advice are at the ends."""
    text = escape.visible(" ".join(text.encode(errors="replace").decode().splitlines()))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"


def error_text(error: UnabridgedError) -> str:
    if isinstance(error, CursorViewError):
        return "the cursor was made with other choices of `all`, `changes` and `formulas`. Leave them out."
    text = line(str(error), _ERROR_CHARS)
    return f"{text} Flags are for the command line, not for this tool: tell the user." if error.remedy else text


def size(lines: Sequence[str]) -> int:
    return sum(len(text) + 1 for text in lines)


def fitting(head: Sequence[str], items: Sequence[str]) -> int:
    """How many of `items`, each of one or more lines, fit between `head` and a last line."""
    chars = MAX_CHARS - _LAST_LINE_CHARS - size(head)
    lines = MAX_LINES - 1 - len(head)
    for count, item in enumerate(items):
        chars -= len(item) + 1
        lines -= item.count("\n") + 1
        if chars < 0 or lines < 0:
            return count
    return len(items)


def more(what: str, tool: str, cursor: str) -> str:
    """The last line of a reply that was cut."""
    return f"<!-- {what}: call `{tool}` again with cursor={cursor} -->"


def with_remark(reply: str, remark: str) -> str:
    """A reply that `fitting` has cut, with a short remark at the end of its first line."""
    return reply.replace("\n", f". {remark}\n", 1)


def number_in(cursor: str) -> int:
    """The index that a cursor into a list stands for, or 0 where there is none."""
    if not re.fullmatch(r"[0-9]{0,12}", cursor):
        raise CursorError(f"{cursor!r} is no cursor of this tool. Copy it from the last line of this tool's reply.")
    return int(cursor or 0)
