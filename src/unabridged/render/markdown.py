"""Renders blocks as Markdown, in pieces between which a window or a chunk may be cut."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple, TypeVar

from unabridged.addresses import cell_address, column_letters
from unabridged.model import (
    BODY,
    Block,
    Box,
    Code,
    Container,
    Continuation,
    DoubtMark,
    Figure,
    Formula,
    Grid,
    Heading,
    Lines,
    ListItem,
    Note,
    Paragraph,
    PartKind,
    Role,
    Table,
    Text,
)
from unabridged.model.headers import header_height
from unabridged.render import escape, inline, tables
from unabridged.render import inline as leaves
from unabridged.render.phrases import labelled
from unabridged.render.titles import Title, TitleScope, heading_title, later_titles, sheet_titles
from unabridged.render.view import View
from unabridged.tables.sheet_headers import header_of, later_headers

T = TypeVar("T")

_MARKED_PARTS = (PartKind.PAGE, PartKind.SLIDE, PartKind.SHEET, PartKind.CHAPTER, PartKind.CELL, PartKind.ATTACHMENT)
_RUN_PARAGRAPHS = 64
_MARKDOWN_NUMBER = re.compile(r"\d{1,9}[.)]", re.ASCII)


class Piece(NamedTuple):
    """Some lines of Markdown that are kept together where possible."""

    text: str  # whole lines
    apart: bool = True  # whether a blank line comes before it
    leads: bool = False  # whether it belongs with the next piece, as a heading does
    header: str = ""  # the head of its table, for a window that starts here
    address: str = ""  # when it is finer than its block's
    titles: Sequence[Title] = ()  # those of its table, which go before `header`
    scope: str = ""  # what rows above say of this one, such as a label that spans it, which goes after `header`

    def openers(self, headings: Sequence[str] = ()) -> list[str]:
        """What to repeat when a window or chunk starts here, fullest first. It has `headings` already."""
        titles = [title.markdown for title in self.titles if title.heading not in headings or not title.heading]
        head = self.header + self.scope
        found = ["".join(titles[first:]) + head for first in range(len(titles) + 1)]
        if titles and (units := next((title.units for title in reversed(self.titles) if title.units), "")):
            found.insert(-1, units + head)
        return [*found, self.header] if self.scope else found


class ListIndent(NamedTuple):
    """How far a list item is indented, and whether a blank line comes before it."""

    columns: int = 0
    apart: bool = True


_NOT_IN_LIST = ListIndent()


def part_opening(address: str, name: str, kind: PartKind, label: str = "", first: Block | None = None) -> list[Piece]:
    """What stands before a part's blocks: a comment with its address, and a sheet's name as a heading.

    If its `first` block carries on a paragraph, no blank line parts the comment from that.
    """
    marker, apart = escape.comment(labelled(address, label)), not isinstance(first, Continuation)
    pieces = [Piece(marker + "\n", apart, leads=True)] if kind in _MARKED_PARTS else []
    if kind is PartKind.SHEET:
        pieces.append(_heading(Heading(name, level=2), View()))
    return pieces


def peeked(kind: PartKind, items: Iterable[T]) -> tuple[T | None, Iterable[T]]:
    """The first of a page's items, and all of them. No other kind of part is read before its opening is written."""
    if kind is not PartKind.PAGE:
        return None, items
    rest = iter(items)
    first = list(islice(rest, 1))
    return (first[0] if first else None), chain(first, rest)


def with_indents(blocks: Iterable[Block], view: View) -> Iterator[tuple[Block, ListIndent]]:
    """Each block with its indent. An item is indented to the text of the one above it (CommonMark 5.2)."""
    open_items: list[tuple[int, int]] = []  # depth, and the column where its text starts
    for block in blocks:
        if not isinstance(block, ListItem) or not view.shows(block):
            open_items = []
            yield block, _NOT_IN_LIST
            continue
        in_list = bool(open_items)
        # Only an ordered list that starts at 1 may begin right under a line of text.
        first_child = in_list and open_items[-1][0] < block.depth
        marker = _marker(block)
        while open_items and open_items[-1][0] >= block.depth:
            open_items.pop()
        indent = open_items[-1][1] if open_items else 0
        open_items.append((block.depth, indent + len(marker) + 1))
        yield block, ListIndent(indent, not in_list or (first_child and marker not in ("-", "1.", "1)")))


def joined(pieces: Iterable[Piece]) -> Iterator[str]:
    """The text of each piece, with the blank lines between them."""
    started = False
    for piece in pieces:
        yield "\n" + piece.text if piece.apart and started else piece.text
        started = True


class Renderer:
    """Turns blocks into pieces of Markdown.

    For windows, `fine` cuts tables into rows and text files into lines, and shows a sheet's rows and columns.
    A view with formulas shows those too, since references name them.
    """

    def __init__(self, view: View, *, fine: bool = False) -> None:
        self.view = view
        self._fine = fine

    def all_pieces(self, blocks: Iterable[Block]) -> Iterator[Piece]:
        above = TitleScope(self.view)
        for block, list_indent in with_indents(above.along(blocks), self.view):
            yield from self.pieces(block, list_indent, above)

    def long_pieces(self, blocks: Iterable[Block]) -> Iterator[Piece]:
        """`all_pieces` for output that is never cut, in which a run of paragraphs can be one piece."""
        view = self.view
        run: list[str] = []
        for block, list_indent in with_indents(blocks, view):
            if type(block) is Paragraph and block.role is BODY and len(run) < _RUN_PARAGRAPHS:
                if len(text := _paragraph(inline.render(block.text, block.spans, view))) > 1:
                    run.append(text)
                continue
            if run:
                yield Piece("\n".join(run))
                run = []
            yield from self.pieces(block, list_indent)
        if run:
            yield Piece("\n".join(run))

    def pieces(
        self, block: Block, list_indent: ListIndent = _NOT_IN_LIST, above: TitleScope | None = None
    ) -> Sequence[Piece]:
        """One block's pieces. `above` has followed the blocks before it."""
        if type(block) is Paragraph and block.role is BODY:  # most blocks are
            text = _paragraph(inline.render(block.text, block.spans, self.view))
            return [Piece(text)] if len(text) > 1 else []
        if not self.view.shows(block):
            return [Piece(inline.PENDING + "\n")] if block.role is Role.DELETED else []
        pieces = self._shown(block, list_indent, above)
        return [Piece("[deleted]\n", leads=True), *pieces] if block.role is Role.DELETED and pieces else pieces

    def _shown(self, block: Block, list_indent: ListIndent, above: TitleScope | None) -> Sequence[Piece]:
        if isinstance(block, Text):
            piece = self._text(block, list_indent)
            return [piece] if piece.text.strip() else []
        if isinstance(block, Table):
            return self._table(block, above)
        if isinstance(block, Grid):
            return self._sheet_rows(block) if self._fine or self.view.formulas else self._sheet(block)
        if isinstance(block, Lines):
            return self._lines(block)
        if isinstance(block, Note) and block.ref:
            return self._note(block)
        if isinstance(block, Container):
            return self._quoted(block)
        if isinstance(block, Figure):
            return self._figure(block)
        remark = leaves.remark(block)
        return [Piece(remark + "\n", leads=isinstance(block, DoubtMark))] if remark else []

    def _text(self, block: Text, list_indent: ListIndent) -> Piece:
        if isinstance(block, Heading):
            return _heading(block, self.view)
        if isinstance(block, Code):
            return _fenced(block)
        if isinstance(block, Formula):
            return Piece(f"$${inline.latex(block.latex)}$$\n")
        markdown = inline.render(block.text, block.spans, self.view)
        if not isinstance(block, ListItem):
            return Piece(_paragraph(markdown), apart=not isinstance(block, Continuation))
        marker = _marker(block)
        if block.label and marker == "-":
            markdown = f"{leaves.bracketed(block.label)} {markdown.lstrip()}"
        lead = " " * list_indent.columns + marker + " "
        return Piece(lead + _paragraph(markdown, " " * len(lead)), list_indent.apart)

    def _lines(self, block: Lines) -> Sequence[Piece]:
        text = escape.visible(block.text)
        if block.within and not text.endswith("\n"):  # more may follow an attachment
            text += "\n"
        if not self._fine:
            return [Piece(text, apart=False)]
        lines = enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), block.first)
        return [Piece(line, apart=False, address=f"{block.within}L{number}") for number, line in lines]

    def _table(self, table: Table, above: TitleScope | None) -> Sequence[Piece]:
        pieces = []
        if table.caption.strip():
            pieces.append(Piece(_paragraph(escape.inline(table.caption)), leads=True))
        cells = [cell for row in table.rows for cell in row]
        if len(cells) == 1:  # a frame around its content, whose structure a pipe table would flatten
            return [*pieces, *self.all_pieces(cells[0].blocks)]
        rows = tables.table_rows(table, self.view)
        if not any(map(any, rows)):
            return pieces
        lines = list(map(tables.row_line, rows))
        lines[0] += tables.rule(len(rows[0]))
        if not self._fine:
            return [*pieces, Piece("".join(lines))]
        header, *body = lines
        titles = list(above.titles()) if above else []
        titles += [heading_title(caption.text, table.caption) for caption in pieces]
        pieces.append(Piece(header, leads=bool(body), titles=titles))
        labels, skipped = tables.section_labels(rows), header_height(table)
        scopes = tables.period_lines(rows, labels)
        for index, line in tables.spanning_lines(table, rows).items():
            scopes[index] = scopes.get(index, "") + line
        for index, line in enumerate(body, 1):
            address = f"{table.address}:{skipped + index}" if table.address else ""
            pieces.append(Piece(line, False, index in labels, header, address, titles, scopes.get(index, "")))
        return pieces

    def _sheet(self, grid: Grid) -> Sequence[Piece]:
        is_one_cell = len(grid.rows) == len(grid.columns) == 1
        if is_one_cell and grid.header is None and not grid.open_ended:  # a title, or a remark
            return [_region_opening(grid), Piece(_paragraph(tables.grid_rows(grid, self.view)[0][0]))]
        lines = tables.grid_lines(grid, self.view)
        if grid.header is not None:
            return [Piece(lines, apart=False)]
        first, _, rest = lines.partition("\n")
        return [_region_opening(grid), Piece(f"{first}\n{tables.rule(len(grid.columns))}{rest}")]

    def _sheet_rows(self, grid: Grid) -> Sequence[Piece]:
        letters = tables.row_line(["", *map(column_letters, grid.columns)]) + tables.rule(len(grid.columns) + 1)
        rows = zip(grid.numbers, tables.grid_rows(grid, self.view), strict=True)
        lines = [tables.row_line([str(number), *row]) for number, row in rows]
        addresses = [cell_address(grid.sheet, number, grid.columns[0]) for number in grid.numbers]
        titles, heads = sheet_titles(grid.titles), header_of(grid)
        header = letters + tables.header_lines(grid, heads, self.view)
        pieces = [Piece(line, False, False, header, at, titles) for line, at in zip(lines, addresses, strict=True)]
        if grid.header is not None:
            return pieces
        pieces[0] = Piece(letters + lines[0], address=addresses[0], titles=titles)
        for index in range(1, len(heads)):
            pieces[index] = pieces[index]._replace(header=letters + "".join(lines[:index]), leads=True)
        for start, end in pairwise([*later_headers(grid), len(pieces)]):
            header, titles = letters + lines[start], later_titles(grid, start)
            pieces[start] = pieces[start]._replace(header=letters, leads=True, titles=titles)
            pieces[start + 1 : end] = [
                piece._replace(header=header, titles=titles) for piece in pieces[start + 1 : end]
            ]
        return [_region_opening(grid), *pieces]

    def _note(self, note: Note) -> Sequence[Piece]:
        label = leaves.note_label(note)
        first, rest = self._opening(note, f"{label}:" if label else "")
        return [Piece(f"[^{note.ref}]: {first}".rstrip() + "\n"), *(_prefixed(piece, "    ") for piece in rest)]

    def _quoted(self, block: Container) -> Sequence[Piece]:
        label = leaves.bracketed(block.label) if isinstance(block, Box) else ""
        label = leaves.note_label(block) if isinstance(block, Note) else label
        first, rest = self._opening(block, f"**{label}:**" if label else "")
        return _quotation([Piece(first.rstrip() + "\n", leads=bool(rest)), *rest] if first else rest)

    def _figure(self, figure: Figure) -> Sequence[Piece]:
        labels = _quotation(self.all_pieces(figure.blocks)) if figure.blocks else []
        under = [*labels, *(Piece(line + "\n") for line in leaves.description(figure))]
        return [Piece(leaves.remark(figure) + "\n", leads=bool(under)), *under]

    def _opening(self, block: Container, label: str) -> tuple[str, list[Piece]]:
        """The label with the first paragraph, if the content starts with one, and the pieces after that."""
        pieces = list(self.all_pieces(block.blocks))
        if pieces and _is_paragraph(pieces[0].text):
            return f"{label} {pieces[0].text}".lstrip(), pieces[1:]
        return label, pieces


def _quotation(content: Iterable[Piece]) -> list[Piece]:
    pieces: list[Piece] = []
    in_quotation = False
    for piece in content:
        # A table stands outside the quotation, where programs that look for tables find it.
        quoted = not piece.text.startswith("|")
        if quoted and in_quotation and piece.apart:
            piece = piece._replace(text="\n" + piece.text, apart=False)
        pieces.append(_prefixed(piece, "> ") if quoted else piece)
        in_quotation = quoted
    return pieces


def _is_paragraph(markdown: str) -> bool:
    return not re.match(r"[|>]|#+ |- |\d+[.)] |```|\[\^[^\]]*\]:|<!--", markdown)


def _marker(item: ListItem) -> str:
    return item.label if _MARKDOWN_NUMBER.fullmatch(item.label) else "-"


def _paragraph(markdown: str, indent: str = "") -> str:
    if "\n" not in markdown:
        return escape.line_start(markdown.strip()) + "\n"
    lines = filter(None, map(str.strip, markdown.split("\n")))
    return f"  \n{indent}".join(map(escape.line_start, lines)) + "\n"


def _heading(heading: Heading, view: View) -> Piece:
    markdown = inline.render(heading.text, heading.spans, view, emphasis=False)
    title = " ".join(f"{leaves.bracketed(heading.label)} {markdown}".split())
    if title.endswith("#"):  # CommonMark 4.2: it would be taken for a closing sequence
        title = re.sub(r"(?<!\S)#+$", r"\\\g<0>", title)
    return Piece(f"{'#' * min(max(heading.level, 1), 6)} {title}\n" if title else "", leads=True)


def _fenced(block: Code) -> Piece:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block.text)))
    language = re.sub(r"[^\w+#.-]", "", block.language)
    text = escape.visible(block.text).removesuffix("\n")
    return Piece(f"{fence}{language}\n{text}\n{fence}\n" if text.strip() else "")


def _region_opening(grid: Grid) -> Piece:
    address = grid.address.rpartition(":")[0] if grid.open_ended and ":" in grid.address else grid.address
    return Piece(escape.comment(address) + "\n", leads=True)


def _prefixed(piece: Piece, prefix: str) -> Piece:
    def apply(text: str) -> str:
        return "".join((prefix + line if line else prefix.rstrip()) + "\n" for line in text.split("\n")[:-1])

    return piece._replace(text=apply(piece.text), header=apply(piece.header), titles=(), scope=apply(piece.scope))
