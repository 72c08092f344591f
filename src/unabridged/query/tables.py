"""Every table of a document, named and typed."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from unabridged.model import Block, Doubt, DoubtMark, Gap, Grid, Label, Lines, PartKind, Reason
from unabridged.query.blocks import BlockTables
from unabridged.query.catalogue import first_of
from unabridged.query.draft import Draft, is_figure, one_line, units_in
from unabridged.query.sheets import SheetTables, defined_tables
from unabridged.query.table import ColumnType, DataTable
from unabridged.query.totals import find_totals
from unabridged.query.values import DecimalMarks, as_text, typed_columns
from unabridged.render.selection import DocumentLike, PartLike, bare_blocks
from unabridged.source import Source

_WITH_MARKDOWN = ("markdown", "notebook")
#: SQL has these beside a table's own columns.
_ADDED_COLUMNS = ("_address", "_total")
_MOST_NAMED = 3
_UNTYPED = (ColumnType.TEXT, ColumnType.MIXED)


class _Names:
    """Hands out names that differ whatever their case, as SQL needs: Sales, Sales_2."""

    def __init__(self, taken: Sequence[str] = ()) -> None:
        self._counts = dict.fromkeys(map(str.casefold, taken), 1)

    def claim(self, wanted: str) -> str:
        name, key = wanted, wanted.casefold()
        while name.casefold() in self._counts:
            self._counts[key] += 1
            name = f"{wanted}_{self._counts[key]}"
        self._counts[name.casefold()] = 1
        return name


def iter_tables(document: DocumentLike) -> Iterator[DataTable]:
    """The tables in reading order. Only one sheet's are held at a time."""
    return _tables(document, _Names(), "")


def _tables(document: DocumentLike, names: _Names, prefix: str) -> Iterator[DataTable]:
    stem = one_line(PurePosixPath(document.name).stem)
    sheets = {
        part.name: names.claim(_table_name(stem if document.kind == "csv" and stem else part.name))
        for part in document.parts
        if part.kind is PartKind.SHEET
    }
    marks = DecimalMarks(suggests_comma=document.kind == "csv" and _has_semicolons(document))
    blocks = BlockTables()
    waiting: list[tuple[str, Draft]] = []  # the next page may carry the last of them on
    counts: dict[str, int] = {}
    for index, part in enumerate(document.parts):
        if part.kind is PartKind.ATTACHMENT and (child := part.document):
            yield from (_finished(*named, marks) for named in waiting)
            waiting = []
            yield from _tables(child, names, prefix + _word(PurePosixPath(part.name).stem) + "_")
            continue
        blocks.start_part(index if part.kind is PartKind.PAGE else None)
        regions, others = _drafts(document, part, blocks)
        main = max(regions, key=lambda draft: len(draft.addresses) * len(draft.cells), default=None)
        for draft in regions:
            name = sheets.get(part.name, part.name)
            is_main = draft is main and part.name in sheets
            waiting.append((name if is_main else names.claim(_table_name(draft.name or name)), draft))
        is_numbered = part.kind in (PartKind.PAGE, PartKind.SLIDE, PartKind.SHEET, PartKind.CELL)
        start = f"{prefix}{_word(part.name)}_t" if is_numbered else f"{prefix}t"
        for draft in others:
            counts[start] = counts.get(start, 0) + 1
            waiting.append((names.claim(_table_name(f"{start}{counts[start]}")), draft))
        while len(waiting) > (part.kind is PartKind.PAGE):
            yield _finished(*waiting.pop(0), marks)
    yield from (_finished(*named, marks) for named in waiting)


def _drafts(document: DocumentLike, part: PartLike, blocks: BlockTables) -> tuple[list[Draft], list[Draft]]:
    """The tables in a part's cells, and its other tables."""
    defined = list(defined_tables(document.references, part.name)) if part.kind is PartKind.SHEET else []
    sheet = SheetTables(defined, is_typed=document.kind != "csv")
    lines: list[Lines] = []
    remarks: list[Block] = []
    for block in bare_blocks(part):
        if isinstance(block, Grid):
            sheet.add(block)
        elif isinstance(block, Lines):
            lines += [block] if document.kind in _WITH_MARKDOWN else []
        else:
            blocks.add(block)
            remarks += [block] if isinstance(block, Gap | DoubtMark | Label) else []
    regions, others = sheet.drafts(), list(blocks.drafts)
    if any("|" in block.text for block in lines):
        from unabridged.query.markdown import markdown_drafts

        others += markdown_drafts(lines)
    doubts = [block.doubt for block in remarks if isinstance(block, DoubtMark)]
    losses = [b.omission for b in remarks if isinstance(b, Gap) and b.omission.reason is not Reason.POLICY]
    for draft in regions + others:
        draft.notes += [block.text for block in remarks[:1] if isinstance(block, Label)]  # "hidden sheet"
    for draft in regions:
        draft.doubts += doubts
        draft.omissions += losses
    for draft in others:
        draft.doubts += [doubt for doubt in doubts if doubt.whole_part]
    return regions, others


def _has_semicolons(document: DocumentLike) -> bool:
    from unabridged.parsers.csv_dialect import dialect_of

    source: Source | None = getattr(document, "source", None)
    return source is not None and source.shared(dialect_of).separator == ";"


def _word(name: str) -> str:
    """A name as one word that SQL needs no quotes for."""
    word = re.sub(r"\W+", "_", name).strip("_")
    return word if word[:1].isalpha() else f"t{word}"


def _table_name(wanted: str) -> str:
    name = wanted.replace("\0", " ").strip() or "Sheet"
    return f"_{name}" if name.lower().startswith("sqlite_") else name  # SQLite keeps these for itself


def _finished(name: str, draft: Draft, marks: DecimalMarks) -> DataTable:
    unique = _Names(_ADDED_COLUMNS)
    names = [unique.claim(heading or f"column{at}") for at, heading in enumerate(draft.headings, 1)]
    columns = typed_columns(names, draft.cells, marks)
    totals = find_totals(columns, draft.totals)
    if (last := len(draft.addresses) - 1) in totals.marked and is_figure(as_text(draft.cells[0][0])):
        # The label of a last total stands in the first column, and must not make text of its dates or numbers.
        (first,) = typed_columns(names[:1], [[*draft.cells[0][:last], None]], marks)
        if columns[0].type in _UNTYPED and first.type not in _UNTYPED:
            columns[0] = first
    notes = [*draft.notes, *filter(None, map(units_in, draft.headings[:1]))]
    currencies = {column.currency for column in columns} - {""}
    notes += [f"the currency is {currency}" for currency in currencies if len(currencies) == 1]
    remarks: dict[str, list[str]] = {}
    causes: dict[str, list[str]] = {}
    for heading, column in zip(names, columns, strict=True):
        for note in column.notes + [f"is in {column.currency}"] * bool(column.currency and len(currencies) > 1):
            remarks.setdefault(note, []).append(f'"{heading}"')
        for cause in column.doubts:
            causes.setdefault(cause, []).append(f'"{heading}"')
    doubts = [Doubt("number", f"{_some(some)} {cause}", address=draft.address) for cause, some in causes.items()]
    notes += [f"{_some(headings)} {note}" for note, headings in remarks.items()]
    for rows, verdict in ((totals.unproved, "is not marked"), (totals.by_label, "is marked by that alone")):
        if rows:
            subject = _some([draft.addresses[row] for row in rows], "the row at", "each row at")
            notes.append(f"{subject} is labelled like a total but is no sum of other rows, and {verdict}")
    for whole, last in totals.parts:
        notes.append(f"the row at {draft.addresses[whole]} is the sum of the rows under it, to {draft.addresses[last]}")
    is_total = [False] * len(draft.addresses)
    for row in totals.marked:
        is_total[row] = True
    return DataTable(
        name,
        draft.address,
        draft.caption or draft.name,
        names,
        [column.type for column in columns],
        [column.values for column in columns],
        draft.addresses,
        is_total,
        {
            unique.claim(f"{n}_number"): column.numbers
            for n, column in zip(names, columns, strict=True)
            if column.numbers
        },
        list(dict.fromkeys(notes)),
        list(dict.fromkeys(draft.doubts + doubts)),
        draft.omissions,
    )


def _some(names: Sequence[str], one: str = "", several: str = "each of") -> str:
    """The subject of a sentence about each of them."""
    return f"{several if len(names) > 1 else one} {first_of(names, _MOST_NAMED)}".strip()
