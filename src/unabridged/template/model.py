"""The model that Word and HTML reports share: a tree of elements with their byte offsets, its text, and patches."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol

from unabridged.errors import UsageError

#: What an element is for, as the graph gives it and as `data-role` declares it.
Role = Literal[
    "static-chrome",
    "heading",
    "kpi-value",
    "table-cell",
    "narrative",
    "chart",
    "image",
    "period-label",
    "metadata",
    "unknown",
]


class Shape(StrEnum):
    """The kind of value that a slot holds."""

    CURRENCY = "currency"
    NUMBER = "number"
    DATE = "date"
    PERIOD = "period"
    PERCENT = "percent"
    UNIT = "unit"
    NAME = "name"


#: Amounts whose sign makes them what they are, whatever their digits.
MEASURES = frozenset({Shape.CURRENCY, Shape.PERCENT, Shape.UNIT})
AMOUNTS = MEASURES | {Shape.NUMBER}
DATE_SHAPES = frozenset({Shape.DATE, Shape.PERIOD})


class LiteralSpan(NamedTuple):
    """A data-shaped literal at `text[start:end]`."""

    start: int
    end: int
    shape: Shape
    confidence: float


class Kind(StrEnum):
    """What an element is."""

    ROOT = "root"
    STORY = "story"  # the body, a header, a footer, a note, a text box
    GROUP = "group"  # whatever else holds elements
    PARAGRAPH = "paragraph"
    RUN = "run"
    TABLE = "table"
    ROW = "row"
    CELL = "cell"
    CHART = "chart"
    PICTURE = "picture"
    OBJECT = "object"  # any other drawing, or an embedded binary


@dataclass(slots=True, eq=False)
class Element:
    """A node of a report's tree, such as a paragraph, a run or a table."""

    kind: Kind
    tag: str  # its local name
    ordinal: int  # among siblings with that name, counted from 1
    parent: "Element | None"
    part: str  # the member of the package; empty in a web page
    start: int  # of its bytes in that part, tags included
    end: int
    children: "list[Element]" = field(default_factory=list)
    #: The bookmark that governs it, or its `id`.
    name: str = ""
    #: What its author declared: `data-role` in a web page, or "heading" for a heading's style or tag.
    role: str = ""


class Piece(NamedTuple):
    """A part of a passage's text, with the byte range and the run that it comes from."""

    text: str
    start: int
    end: int
    run: Element


class Binding(NamedTuple):
    """A name that the author gave to `text[start:end]`, by a bookmark, a content control or `data-bind`."""

    start: int
    end: int
    name: str
    shape: Shape | None = None


@dataclass(slots=True, eq=False)
class Passage:
    """The text of one paragraph, whatever runs it is split over."""

    element: Element
    story: str  # "body", "header", "footer", "footnote", "endnote", "comment", "text box" or "title"
    text: str
    pieces: Sequence[Piece]  # their texts make up `text`
    bindings: Sequence[Binding] = ()
    #: Stretches that the program computes, such as page numbers and cross-references. They hold no data.
    computed: Sequence[tuple[int, int]] = ()


class Cell(NamedTuple):
    """A table's cell, with its place on the grid."""

    element: Element
    column: int  # on the grid, counted from 0
    span: int
    passages: Sequence[Passage]  # its own, not those of a table inside it


@dataclass(slots=True, eq=False)
class Table:
    """A table's cells, row by row."""

    element: Element
    rows: Sequence[Sequence[Cell]]
    #: How many rows at the top and the bottom the file marks as header and total.
    header_rows: int = 0
    footer_rows: int = 0
    name: str = ""  # its caption, title or id


class AuxiliaryText(NamedTuple):
    """Text that is searched for old values but never changed: alt text, a property, a chart's title."""

    place: str  # for a person: "alt text", "property title"
    part: str
    text: str
    element: Element | None = None


class Patch(NamedTuple):
    """A replacement of a part's bytes from `start` to `end` by `data`."""

    part: str
    start: int
    end: int
    data: bytes


class Series(NamedTuple):
    """One named series of a chart."""

    name: str  # in new data, an empty one keeps the old name
    values: Sequence[float | None]  # one for each category; None is a gap


class ChartData(NamedTuple):
    """The categories and series that a chart shows."""

    categories: Sequence[str | float | datetime.date]  # of a scatter chart, the x values
    series: Sequence[Series]

    def in_order_of(self, old: "ChartData") -> Sequence[Series]:
        """The series, each in the place of the old one of its name, to keep its colour. The rest keep their order."""
        places = {label_key(series.name): at for at, series in enumerate(old.series) if series.name}
        if len(places) < sum(bool(series.name) for series in old.series):  # a name stands twice
            return self.series
        placed, rest = {}, []
        for series in self.series:
            if (at := places.pop(label_key(series.name), None)) is None:
                rest.append(series)
            else:
                placed[at] = series
        others = iter(rest)
        return [placed.get(at) or next(others) for at in range(len(self.series))]


def label_key(label: str) -> str:
    """A label without regard to case or spacing."""
    return " ".join(label.casefold().split())


#: The note on a drawing that is changed in a refresh with tracked changes.
UNTRACKED = "a change to {} can't be tracked, so it is made outright, and rejecting the changes will not undo it."


class Edit(NamedTuple):
    """The patches and whole parts that change a drawing, with warnings for the user."""

    patches: Sequence[Patch]
    parts: Mapping[str, bytes | None]  # None removes the part
    warnings: Sequence[str] = ()


class Report(Protocol):
    """A Word file or a web page, opened for refreshing. Its methods make patches, and `patched` applies them."""

    format: Literal["office", "html"]
    root: Element
    #: Each in document order.
    passages: Sequence[Passage]
    tables: Sequence[Table]
    drawings: Sequence[Element]  # charts, pictures and objects

    def auxiliary_texts(self) -> Sequence[AuxiliaryText]: ...

    def sources(self) -> Mapping[str, tuple[str, int, int]]:
        """The part and byte range of each stored value that a content control shows. A change goes into both."""

    def parts(self) -> Mapping[str, bytes]:
        """Every part as it is stored, read on demand."""

    def fallbacks(self, passage: Passage) -> Sequence[Passage]:
        """The copies of a text box's passage that are stored for older programs."""

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> Sequence[Patch]:
        """Patches that put `text` in the place of `passage.text[start:end]`, as text and in the same formatting."""

    def with_rows(self, table: Table, first: int, last: int, rows: Sequence[Sequence[str]]) -> Sequence[Patch]:
        """Patches that put these rows in the place of `table.rows[first:last]`, in the old rows' style."""

    def chart(self, drawing: Element) -> ChartData:
        """The data that a chart shows. Raises `UsageError` for one whose data can't be refreshed."""

    def with_chart(self, drawing: Element, data: ChartData) -> Edit:
        """The chart with this data, in its cache and its workbook."""

    def picture(self, drawing: Element) -> bytes | None:
        """The picture's file, if the report holds it."""

    def with_pictures(self, pictures: Mapping[Element, bytes]) -> Edit:
        """These pictures in the place of the old ones. They are given together, because they may share parts."""

    def warnings(self, patches: Sequence[Patch]) -> Sequence[str]:
        """What the user should know of the file once these patches are made, such as that its signature breaks."""

    def patched(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        """The whole file, with the patches made, and `parts` replaced, added or, where None, removed."""


def applied(data: bytes, patches: Iterable[Patch]) -> bytes:
    """The patched bytes. Insertions at one offset keep their order, and a repeated replacement is made once."""
    view = memoryview(data)
    pieces: list[bytes | memoryview] = []
    at, last = 0, None
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end)):
        if patch.start < at:
            if patch == last:
                continue
            raise UsageError(f"two changes overlap in {patch.part or 'the page'}. Give each place one new value.")
        pieces += (view[at : patch.start], patch.data)
        at, last = patch.end, patch
    return b"".join([*pieces, view[at:]])


def shared_start(old: Sequence[object], new: Sequence[object]) -> int:
    """The length of the prefix that both have in common."""
    unequal = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new)))


def spliced(data: bytes, patches: Iterable[Patch], start: int = 0, end: int | None = None) -> bytes:
    """`data[start:end]`, patched. A patch inside what another replaces is dropped."""
    pieces = []
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end > patch.start, -patch.end)):
        if patch.start >= start:
            pieces += [data[start : patch.start], patch.data]
            start = patch.end
    return b"".join([*pieces, data[start:end]])
