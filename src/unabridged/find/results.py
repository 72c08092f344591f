"""The results of a search, and the one-line excerpts that they show."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from unabridged.find.columns import CELL_CHARS, NARROW_COLUMNS
from unabridged.find.layers import RoleSpan
from unabridged.model import Doubt
from unabridged.render import escape, phrases

_MOST_DOUBTS = 5
_CONTEXT_CHARS = 70
_MATCH_CHARS = 200
_GAP, _BETWEEN = "…", " | "
_MARKUP = {"struck": ("~~", "~~"), "hidden": ("[hidden: ", "]")}
_SPACE = re.compile(r"\s+")


@dataclass(frozen=True, slots=True)
class Match:
    """One place where the document holds the phrase."""

    #: Where a window shows it.
    address: str
    #: The document's own text, on one line. The match is `snippet[start:end]`.
    snippet: str
    start: int = 0
    end: int = 0
    #: The headings above it, outermost first.
    headings: Sequence[str] = ()
    #: What is printed on its page, where that is not the page's place in the file.
    page_label: str = ""
    #: Empty for body text; else "comment", "hidden", "deleted", "alt text" and the like.
    role: str = ""
    ocr: bool = False
    #: In a table or a sheet, the same columns of the header row and of its own.
    header: str = ""
    row: str = ""
    #: The codes of the doubts that concern it.
    doubt: str = ""

    @property
    def tags(self) -> str:
        """What sets it apart from body text, in brackets; or nothing."""
        tags = [self.role, "OCR" if self.ocr else "", self.page_label and f"printed {self.page_label}"]
        tags.append(self.doubt and f"doubt: {self.doubt}")
        return escape.one_line(f"[{', '.join(filter(None, tags))}]") if any(tags) else ""

    @property
    def cells(self) -> dict[str, str]:
        """Its `row` and `header`, as far as they differ. A wide row has each cell after its header instead."""
        if self.row == self.header:
            return {"header": self.header} if self.header else {}
        titles, cells = self.header.split(_BETWEEN), self.row.split(_BETWEEN)
        if len(titles) != len(cells) or (len(cells) <= NARROW_COLUMNS and _GAP not in titles):
            return {"header": self.header, "row": self.row}
        return {"row": paired(self.header, self.row)}

    def __str__(self) -> str:
        path = f"({' > '.join(self.headings)})" if self.headings else ""
        first = " ".join(filter(None, [escape.visible(self.address) + ":", self.tags, self.snippet, path]))
        return "\n".join([first, *(f"  {name}: {cells}" for name, cells in self.cells.items() if cells)])


@dataclass(frozen=True, slots=True)
class Matches:
    """The matches in one document, and what the search could not see."""

    matches: Sequence[Match]
    #: Counts past the limit.
    total: int
    #: What could not be searched, each as "places: what and why".
    unsearched: Sequence[str] = ()
    #: How many more matches each flag would show: "--all", "--changes", or "--all --changes".
    set_aside: Mapping[str, int] = field(default_factory=dict)
    #: All of the document's, since a search can miss a word that is misread.
    doubts: Sequence[Doubt] = ()

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)

    def __getitem__(self, index: int) -> Match:
        return self.matches[index]

    def __bool__(self) -> bool:
        return self.total > 0

    def __str__(self) -> str:
        count = f"{self.total:,} {'match' if self.total == 1 else 'matches'}"
        shown = f", of which {len(self):,} shown" if len(self) < self.total else ""
        return "\n".join([count + shown, *map(str, self), *self.remarks()]) + "\n"

    def remarks(self) -> list[str]:
        """A line for each reason why the document may hold more than was found."""
        aside = [f"{count:,} more in text that {flags} shows" for flags, count in self.set_aside.items()]
        doubts = [escape.one_line(f"doubt: {line}") for line in phrases.placed_doubts(self.doubts)[:_MOST_DOUBTS]]
        return aside + [f"not searched: {what}" for what in self.unsearched] + doubts

    def to_dict(self, name: str = "") -> dict[str, Any]:
        """In the form that `unabridged schema` describes. `name` says which file was searched."""
        from unabridged.render import json, schema

        return json.published(schema.Matches, self, name=name)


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


def paired(header: str, row: str) -> str:
    """One line of each cell after its header, from the `row_line` of each."""
    pairs = zip(header.split(_BETWEEN), row.split(_BETWEEN), strict=True)
    return _BETWEEN.join(cell if title in ("", cell) else f"{title}: {cell}" for title, cell in pairs)


def row_line(cells: Sequence[str], columns: Sequence[int]) -> str:
    """Some cells of a row as one line, with … for each run of the others."""
    shown = []
    for before, at in pairwise([-1, *columns, len(cells)] if cells else []):
        shown += [_GAP] * (at > before + 1)
        shown += [clipped(cell, CELL_CHARS).replace("|", r"\|") for cell in cells[at : at + 1]]
    return _BETWEEN.join(shown)
