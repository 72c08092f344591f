"""A report as both formats present it: a tree of elements that know their bytes, and the text that lies in them."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol


class Shape(StrEnum):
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
MOMENTS = frozenset({Shape.DATE, Shape.PERIOD})


class Datum(NamedTuple):
    """A data-shaped literal at `text[start:end]`."""

    start: int
    end: int
    shape: Shape
    confidence: float


class Kind(StrEnum):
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
    """A stretch of a passage's text, and the bytes that spell it."""

    text: str
    start: int
    end: int
    run: Element


class Binding(NamedTuple):
    """`text[start:end]` is marked as a value: by a bookmark or a content control, or by `data-bind`."""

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
    element: Element
    column: int  # on the grid, counted from 0
    span: int
    passages: Sequence[Passage]  # its own, not those of a table inside it


@dataclass(slots=True, eq=False)
class Table:
    element: Element
    rows: Sequence[Sequence[Cell]]
    #: How many rows at the top and the bottom the file marks as header and total.
    header_rows: int = 0
    footer_rows: int = 0
    name: str = ""  # its caption, title or id


class Aside(NamedTuple):
    """Text outside every passage, where an old value may linger: alt text, a property, a chart's title."""

    place: str  # for a person: "alt text", "property title"
    part: str
    text: str
    element: Element | None = None


class Patch(NamedTuple):
    """Put `data` in the place of a part's bytes from `start` to `end`."""

    part: str
    start: int
    end: int
    data: bytes


class Series(NamedTuple):
    name: str  # in new data, an empty one keeps the old name
    values: Sequence[float | None]  # one for each category; None is a gap


class ChartData(NamedTuple):
    categories: Sequence[str | float | datetime.date]  # of a scatter chart, the x values
    series: Sequence[Series]

    def in_order_of(self, old: "ChartData") -> Sequence[Series]:
        """Each series in the place of the old one of its name, to keep its colour. The rest keep their order."""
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


class Edit(NamedTuple):
    """What `Report.patched` needs to change a drawing, and what the user should be told of it."""

    patches: Sequence[Patch]
    parts: Mapping[str, bytes | None]  # None removes the part
    warnings: Sequence[str] = ()


class Report(Protocol):
    format: Literal["office", "html"]
    root: Element
    #: Each in document order.
    passages: Sequence[Passage]
    tables: Sequence[Table]
    drawings: Sequence[Element]  # charts, pictures and objects

    def asides(self) -> Sequence[Aside]: ...

    def sources(self) -> Mapping[str, tuple[str, int, int]]:
        """The part and bytes of each stored value that a content control shows as it is. A change goes into both."""

    def parts(self) -> Mapping[str, bytes]:
        """Every part as it is stored, read on demand."""

    def twins(self, passage: Passage) -> Sequence[Passage]:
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

    def cautions(self, patches: Sequence[Patch]) -> Sequence[str]:
        """What the user should know of the file once these patches are made, such as that its signature breaks."""

    def patched(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        """The whole file, with the patches made, and `parts` replaced, added or, where None, removed."""
