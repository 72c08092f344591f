"""Checks tables whose body has other rows: each must be formatted like an old one, and hold nothing but text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unabridged.template import stacks
from unabridged.template.inventory.tables import text_of
from unabridged.template.model import Cell, Element, Kind, Table
from unabridged.template.refreshing.rows import NewRows
from unabridged.template.verifying.proof import Change, ComparedFile, Proof

Rows = Sequence[Sequence[Cell]]

_LABELS_SHOWN = 12
_TOKEN = re.compile(rb"<[^<>]*>|[^<\s]+|<")
#: What must be unique in a file, and so is left out of a row's copy.
_IDENTITY = re.compile(rb"""\s(?:w14:(?:para|text)Id|w:rsid\w+|xml:space|id|data-bind)=(?:"[^"]*"|'[^']*'|[^\s>]+)""")
#: Markup that only holds text or marks a place in it.
_PLAIN = re.compile(
    rb"</[^>]*>|<(?:w:(?:p|r|t|br|tab|tcPr)|br)\s*/?>|<w:(?:bookmarkStart|bookmarkEnd|proofErr)\b[^>]*>"
)
#: Any tag of a web page, and those of Word's that format a row and so are in each copy of it.
_FORMATTING = re.compile(
    rb"<\w+[\s>]|<w:(?:[pr]Style|jc|b|i|u|color|sz|rFonts|tcW|gridSpan|vAlign|ind|spacing|trHeight|shd)\b"
)
_SHADING = b"<w:shd"
#: Indentation, and the end of a range that stays behind when its row goes.
_BETWEEN_ROWS = re.compile(
    rb"(?<!\s)\s+(?=</?t(?:r|body|foot|able)\b)|(?<=</w:tr>)(?:<w:(?:bookmark|perm|\w+Range)(?:Start|End)\b[^>]*>)+",
    re.IGNORECASE,
)


class RowCheck:
    """Compares the bodies of paired tables."""

    def __init__(self, proof: Proof, wanted: Mapping[Table, NewRows] | None) -> None:
        self._proof, self._wanted = proof, wanted
        self._old = {table.element: (id, table) for id, table in proof.old.inventory.tables.items()}
        self._new = {table.element: table for table in proof.new.report.tables}

    def replaced_rows(self, old: Element, new: Element) -> list[Element]:
        if old not in self._old or new not in self._new:
            return []
        proof, (id, table), grown = self._proof, self._old[old], self._new[new]
        body = (self._wanted or {}).get(table)
        first, last = body[:2] if body else proof.old.inventory.layouts[table]
        end = len(grown.rows) - (len(table.rows) - last)
        before, after = table.rows[first:last], grown.rows[first : max(first, end)]
        is_resized = len(before) != len(after) or (self._wanted is None and any(map(_restacked, before, after)))
        if end < first or not (body or is_resized or self._relabelled(before, after)):
            return []
        if body:
            self._compare_texts(new, body.rows, after)
        elif self._wanted is not None:
            proof.differ(old, f"the rows of {id} changed, which the values do not name", _shown(before), _shown(after))
        self._compare_styles(before, after)
        if _shown(before) != _shown(after):
            proof.changes.append(Change("rows", id, _summary(before), _summary(after)))
        elements = []
        for side, holder, rows in ((proof.old, old, before), (proof.new, new, after)):
            side.allow_all(_BETWEEN_ROWS, holder)
            for row in filter(None, rows):
                elements.append(element := _with_controls(_row_of(row, holder)))
                side.allow(element.part, element.start, element.end)
        return elements

    def _relabelled(self, before: Rows, after: Rows) -> bool:
        """Whether as many rows as before are new ones: they hold figures, and most have other labels."""
        slots = self._proof.old.slots
        changed = sum(
            any(p in slots for cell in old for p in cell.passages)
            and any(
                text_of(one) != text_of(other) and not any(p in slots for p in one.passages)
                for one, other in zip(old, new, strict=False)
            )
            for old, new in zip(before, after, strict=True)
        )
        return self._wanted is None and changed > max(1, len(before) // 2)

    def _compare_texts(self, table: Element, wanted: Sequence[Sequence[str]], found: Rows) -> None:
        if len(wanted) != len(found):
            self._proof.differ(table, f"the values name {len(wanted)} rows, and the table has {len(found)}")
            return
        for texts, row in zip(wanted, found, strict=True):
            expected, actual = (" | ".join(" ".join(t.split()) for t in ts) for ts in (texts, map(text_of, row)))
            if expected != actual:
                self._proof.differ(_row_of(row, table), f"the values name {expected!r} for this row", "", actual)

    def _compare_styles(self, before: Rows, after: Rows) -> None:
        """Check each cell's markup against its whole old column, since borders and shading go by a row's position."""
        columns: dict[tuple[int, int, int], set[_Style]] = defaultdict(set)
        for key, style, _ in _styles(self._proof.old, before):
            columns[key].add(style)
        known = {key: frozenset().union(*(style.whole for style in styles)) for key, styles in columns.items()}
        judged = set()
        for key, style, cell in _styles(self._proof.new, after):
            if style in columns[key] or (key, style) in judged:
                continue
            judged.add((key, style))
            lost = min((old.lost_in(style) for old in columns[key]), key=len, default=frozenset())
            gained = style.whole - known.get(key, frozenset())
            if lost or gained or key not in known:
                old, new = (b" ".join(sorted(tags)).decode(errors="replace") for tags in (lost, gained))
                self._proof.differ(cell, "the row is not in the style of an old one", old, new)


def _restacked(old: Sequence[Cell], new: Sequence[Cell]) -> bool:
    """Whether a stacked row has more or fewer lines, or as many with mostly other labels."""
    if not (stack := stacks.stack_of(old)) or not new:
        return False
    labels = [line.text for line in stacks.lines_of(new[0]) if line.text]
    changed = sum(line.text != label for line, label in zip(stack[0], labels, strict=False))
    return len(labels) != len(stack[0]) or changed > max(1, len(labels) // 2)


class _Style(NamedTuple):
    leading: frozenset[bytes]  # the formatting of the first text
    whole: frozenset[bytes]

    def lost_in(self, new: "_Style") -> frozenset[bytes]:
        is_shaded = any(token.startswith(_SHADING) for token in new.whole)
        return frozenset(token for token in self.leading - new.whole if not (is_shaded and token.startswith(_SHADING)))


def _styles(side: ComparedFile, rows: Rows) -> Iterator[tuple[tuple[int, int, int], _Style, Element]]:
    """The markup of each cell, and of the row around the cells, each with a key for its position."""
    for row in filter(None, rows):
        element = _row_of(row, row[0].element)
        around = _markup(side, element, [(cell.element.start, cell.element.end) for cell in row])
        yield (len(row), -1, 0), around, element
        for cell in row:
            texts = [(piece.start, piece.end) for passage in cell.passages for piece in passage.pieces if piece.text]
            yield (len(row), cell.column, cell.span), _markup(side, cell.element, sorted(texts)), cell.element


def _markup(side: ComparedFile, element: Element, holes: Sequence[tuple[int, int]]) -> _Style:
    data = side.parts[element.part]
    edges = [element.start, *(edge for hole in holes for edge in hole), element.end]
    stretches = [
        frozenset(token for token in _TOKEN.findall(_IDENTITY.sub(b"", data[start:end])) if not _PLAIN.fullmatch(token))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    return _Style(frozenset(filter(_FORMATTING.match, stretches[0])), frozenset().union(*stretches))


def _row_of(row: Sequence[Cell], otherwise: Element) -> Element:
    element = row[0].element if row else None
    while element and element.kind is not Kind.ROW:
        element = element.parent
    return element or otherwise


def _with_controls(row: Element) -> Element:
    while (holder := row.parent) and holder.tag == "sdtContent" and len(holder.children) == 1 and holder.parent:
        row = holder.parent
    return row


def _shown(rows: Rows) -> str:
    return " / ".join(" | ".join(map(text_of, row)) for row in rows)


def _summary(rows: Rows) -> str:
    labels = ", ".join(text_of(row[0]) for row in rows[:_LABELS_SHOWN] if row)
    return f"{len(rows)} rows ({labels}{', …' if len(rows) > _LABELS_SHOWN else ''})"
