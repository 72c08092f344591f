"""Rich text in cells, and helpers that put its spans, and those of notes and links, on a grid."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from unabridged.model import Grid, Span
from unabridged.model.spans import Style, TextBuilder
from unabridged.readers.families.sheets.markup import LAST_COLUMN, LAST_ROW, Area, Position

T = TypeVar("T")

WHOLE_SHEET = Area(1, 1, LAST_ROW, LAST_COLUMN)
#: More areas than this are taken as the one around them all, so that a cell's cost is bounded.
_MOST_AREAS = 256


class Font(NamedTuple):
    """The parts of a font that change the meaning: 10² is not 102."""

    styles: tuple[Style, ...] = ()
    colour: int | None = None


#: The start and end of a stretch of text, and its font.
FontRun = tuple[int, int, Font]


class RichText(str):
    """A string with its spans, which travel with it into whichever cells show it."""

    spans: Sequence[Span] = ()
    #: The stretches that have a font of their own, in order, and the spans that hold whatever the cell's font is.
    runs: Sequence[FontRun] = ()
    fixed: Sequence[Span] = ()
    #: Hidden spans, for what has the colour of the cell's fill. They hold only where nothing else colours the cell.
    camouflaged: Sequence[Span] = ()
    #: The cell's own text, where a format may have added to it.
    stored = ""


def rich_text(pieces: Iterable[tuple[str, Font | None]]) -> str:
    """The pieces joined: a `RichText` if any has a font of its own."""
    builder, runs = TextBuilder(), []
    for text, font in pieces:
        if font and text:
            runs.append((builder.length, builder.length + len(text), font))
        builder.add(text, font.styles if font else ())
    if not runs:
        return builder.text
    rich = RichText(builder.text)
    rich.spans, rich.runs = builder.spans, runs
    return rich


def marked(text: str, style: Style) -> RichText:
    """The text with this style over all of it, beside any spans that it has."""
    rich = RichText(text)
    rich.spans = [*getattr(text, "spans", ()), Span(0, len(text), *style)]
    rich.camouflaged = getattr(text, "camouflaged", ())
    return rich


def moved(spans: Iterable[Span], by: int) -> list[Span]:
    return [span._replace(start=span.start + by, end=span.end + by) for span in spans]


def stored_text(shown: str) -> str:
    """A cell's own text, without what its format added."""
    return getattr(shown, "stored", "") or str(shown)


class RecolouredCells:
    """The cells of a sheet to which a table's style, a conditional format or a background may give other colours."""

    def __init__(self, areas: Callable[[], Iterable[Area]] = tuple) -> None:
        self._find = areas

    def __contains__(self, at: Position) -> bool:
        return any(0 <= at[0] - top < down and 0 <= at[1] - left < across for top, left, down, across in self._areas)

    @cached_property
    def _areas(self) -> Sequence[Area]:
        if len(areas := list(set(self._find()))) <= _MOST_AREAS:
            return areas
        top, left = min(one.top for one in areas), min(one.left for one in areas)
        bottom, right = max(one.top + one.height for one in areas), max(one.left + one.width for one in areas)
        return [Area(top, left, bottom - top, right - left)]


def rich_spans(grid: Grid, recoloured: RecolouredCells) -> dict[Position, Sequence[Span]]:
    found: dict[Position, Sequence[Span]] = {}
    header = [grid.header, *grid.lower_header] if grid.header else []
    if RichText not in set(map(type, chain(*grid.rows, *(row for _, row in header)))):
        return found
    for number, row in chain(header, zip(grid.numbers, grid.rows, strict=True)):
        for column, text in zip(grid.columns, row, strict=True):
            if not isinstance(text, RichText):
                continue
            if text.camouflaged and (number, column) not in recoloured:
                found[number, column] = [*text.spans, *text.camouflaged]
            elif text.spans:
                found[number, column] = text.spans
    return found


class ItemsByCell(Generic[T]):
    """Items such as notes or links, indexed by the cell that they belong to."""

    def __init__(self) -> None:
        self._rows: dict[int, dict[int, list[T]]] = defaultdict(dict)

    def add(self, at: Position, item: T) -> None:
        self._rows[at[0]].setdefault(at[1], []).append(item)

    def within(self, grid: Grid) -> Iterator[tuple[Position, str, T]]:
        """Each item on a filled cell of the grid, with the cell's text."""
        for number, row in zip(grid.numbers, grid.rows, strict=True) if self._rows else ():
            if items := self._rows.get(number):
                for column, text in zip(grid.columns, row, strict=True):
                    yield from (((number, column), text, item) for item in items.get(column, ()) if text)


def add_spans(grid: Grid, added: list[tuple[Position, Span]]) -> None:
    spans = dict(grid.spans)
    for at, span in added:
        spans[at] = [*spans.get(at, ()), span]
    grid.spans = spans
