"""Drafts the pipe tables (GFM 4.10) in the lines of a Markdown file."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyromark

from unabridged.model import Lines
from unabridged.query.blocks import describe
from unabridged.query.draft import LEFT_OUT, Draft, one_line

_is_delimiter_row = re.compile(r"(?=.*\|)\|?\s*+:?-++:?\s*+(?:\|\s*+:?-++:?\s*+)*+\|?").fullmatch
_FENCE = re.compile(r"`{3,}|~{3,}")
_ends_table = re.compile(r"$|#{1,6} |```|~~~").match
_has_markup = re.compile(r"[*_`~<\[\\]").search
#: The parser takes much memory for each character, so a longer cell is left as it is typed.
_LONGEST_PARSED_CHARS = 4096


def markdown_drafts(blocks: Sequence[Lines]) -> Iterator[Draft]:
    """The tables in one part's lines."""
    lines = [
        (f"{block.within}L{number}", line.lstrip("> \t").rstrip())
        for block in blocks
        for number, line in enumerate(block.text.removesuffix("\n").split("\n"), block.first)
    ]
    above: list[str] = []
    fence, heading, at = "", "", 0
    while at < len(lines):
        address, line = lines[at]
        at += 1
        if fence or _FENCE.match(line):
            fence = ("" if line.startswith(fence) else fence) if fence else _FENCE.findall(line)[0]
        elif "|" in line and at < len(lines) and _is_delimiter_row(lines[at][1]):
            end = next((end for end in range(at, len(lines)) if _ends_table(lines[end][1])), len(lines))
            draft = _draft(f"{address}-{lines[end - 1][0].rpartition('L')[2]}", line, lines[at + 1 : end])
            describe(draft, list(map(_plain, above)), heading)
            yield draft
            above, at = [], end
        elif line:
            above = [*above[-1:], line.lstrip("# ")]
            heading = _plain(above[-1]) if line.startswith("#") else heading


def _draft(address: str, header: str, rows: Sequence[tuple[str, str]]) -> Draft:
    headings = _cells(header)
    draft = Draft(address, headings, [[] for _ in headings], [])
    for row_address, line in rows:
        if any(cells := _cells(line)) and cells != headings:
            for column, text in zip(draft.cells, cells + [""] * len(headings), strict=False):
                column.append(text or None)
            draft.addresses.append(row_address)
            draft.notes += [LEFT_OUT] * ("~~" in line)
            if any(cells[len(headings) :]):
                draft.notes.append("cells to the right of the last heading are left out")
    return draft


def _cells(line: str) -> list[str]:
    inside = re.sub(r"^\||(?<!\\)\|$", "", line)
    return [_plain(cell.replace("\\|", "|")) for cell in re.split(r"(?<!\\)\|", inside)]


def _plain(markdown: str) -> str:
    """The text of inline Markdown, without what is struck."""
    if len(markdown) > _LONGEST_PARSED_CHARS or not _has_markup(markdown):
        return one_line(html.unescape(markdown))
    markdown = re.sub(r"<br ?/?>", " ", re.sub(r"\[\^\w+\]", "", markdown)).replace("<sup>", "^").replace("^(", " (")
    words, struck = [], 0
    event: Any
    # The bar keeps a cell that starts with "-" or "1." from being a list.
    for event in pyromark.events(f"| {markdown}", options=pyromark.Options.ENABLE_STRIKETHROUGH):
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        if kind in ("Text", "Code"):
            words += [] if struck else [value]
        elif value == "Strikethrough":
            struck += 1 if kind == "Start" else -1
    return one_line("".join(words)[1:])
