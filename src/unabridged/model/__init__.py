"""The document model: what every reader makes, and all that the ledger and the renderers see.

A reader's only output is a stream of blocks. What it could not read travels in that stream too,
as a `Gap`, so that a loss keeps its place.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, cast

from unabridged.errors import Remedy


class Role(StrEnum):
    """What a block is to its document: body text, or something beside it."""

    BODY = "body"
    HEADER = "header"
    FOOTER = "footer"
    NOTE = "note"
    COMMENT = "comment"
    HIDDEN = "hidden"
    DELETED = "deleted"  # set aside unless changes are asked for
    BOILERPLATE = "boilerplate"  # set aside unless all is asked for
    OUT_OF_VIEW = "out_of_view"  # painted over, clipped or off the page; set aside likewise


#: For loops over many blocks, where looking up an enum's attribute is slow.
BODY = Role.BODY
#: The roles that only `--all` shows.
SHOWN_BY_ALL = (Role.BOILERPLATE, Role.OUT_OF_VIEW)


class Mark(StrEnum):
    """What a span says of its text, and what its `value` holds."""

    BOLD = "bold"
    ITALIC = "italic"
    STRIKE = "strike"
    CODE = "code"
    SUPERSCRIPT = "superscript"
    SUBSCRIPT = "subscript"
    HIDDEN = "hidden"
    LINK = "link"  # the target
    MATH = "math"  # LaTeX; the text under the span is the equation's characters as stored
    INSERTED = "inserted"
    DELETED = "deleted"  # the deleted text; the span is empty, so the block's text is the current version
    NOTE = "note"  # the `ref` of a Note; the span is empty
    GENERATED = "generated"  # the text is the reader's own, such as a check box's sign, and counts for nothing


class Span(NamedTuple):
    """A mark on `text[start:end]`. Spans may overlap, and come in any order."""

    start: int
    end: int
    mark: Mark
    value: str = ""
    author: str = ""


class Reason(StrEnum):
    """Why something was omitted. All but `POLICY` are losses."""

    POLICY = "policy"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"
    LIMIT = "limit"
    DEGRADED = "degraded"


class OmissionCode(StrEnum):
    """The kind of an omission, for a program to go by. Its subject, cause and advice are for people."""

    # Set aside by policy.
    PICTURE = "picture"
    MEDIA = "media"
    DELETED_TEXT = "deleted-text"
    BOILERPLATE = "boilerplate"
    OUT_OF_VIEW = "out-of-view"
    CREDENTIALS = "credentials"
    # Lost to something in the file.
    NEEDS_OCR = "needs-ocr"
    ILLEGIBLE = "illegible"
    PICTURES_ONLY = "pictures-only"
    UNMAPPED_GLYPHS = "unmapped-glyphs"
    UNDECODABLE = "undecodable"
    ENCRYPTED = "encrypted"
    EMBEDDED_OBJECT = "embedded-object"
    DAMAGED_ROWS = "damaged-rows"
    NUMBER_FORMATS = "number-formats"
    # The caller's vision model failed.
    NOT_DESCRIBED = "not-described"
    # Not lost, but not checked either.
    CENSUS_FAILED = "census-failed"
    UNPROVED = "unproved"
    # Lost to a fault of the machine, which the next run may not meet.
    OUT_OF_MEMORY = "out-of-memory"
    DISK_FULL = "disk-full"
    SYSTEM_ERROR = "system-error"
    # Any other omission has the code that is named after its reason.
    POLICY = "policy"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"
    LIMIT = "limit"
    DEGRADED = "degraded"


SYSTEM_FAULTS = frozenset({OmissionCode.OUT_OF_MEMORY, OmissionCode.DISK_FULL, OmissionCode.SYSTEM_ERROR})
#: The default of an omission's code, which is then made from its reason.
CODE_FROM_REASON = cast(OmissionCode, None)


class Unit(StrEnum):
    """What an omission's count is a count of."""

    CHARACTERS = "characters"  # letters and digits
    CELLS = "cells"
    BYTES = "bytes"
    GLYPHS = "glyphs"
    ITEMS = "items"  # of whatever the subject names
    # The loss of one of these makes a document shallow.
    PAGES = "pages"
    SLIDES = "slides"
    SHEETS = "sheets"
    ATTACHMENTS = "attachments"
    PARTS = "parts"


@dataclass(frozen=True, slots=True)
class Omission:
    """Something that the source holds and the output does not."""

    subject: str  # a singular noun in lower case: "chart", "scanned page"
    reason: Reason
    count: int = 1
    unit: Unit = Unit.ITEMS
    cause: str = ""  # a clause without a full stop: "the file lacks the part"
    advice: str = ""  # the next step, likewise
    address: str = ""  # of the first occurrence; the ledger fills it in when a reader does not
    offset: int | None = None  # of the first byte concerned
    size: int = 0  # in bytes, for pictures, media and attachments
    media_types: tuple[str, ...] = ()
    code: OmissionCode = CODE_FROM_REASON
    remedy: Remedy | None = None  # the advice as data, where it names an option

    def __post_init__(self) -> None:
        if self.code is CODE_FROM_REASON:
            object.__setattr__(self, "code", OmissionCode(self.reason))


@dataclass(frozen=True, slots=True)
class Doubt:
    """Text that came out but may be wrong."""

    code: str  # one of those that the manual lists: "encoding"
    cause: str  # a clause without a full stop: "the encoding was guessed as windows-1252"
    advice: str = ""  # the next step, likewise
    address: str = ""  # the ledger fills it in when a reader does not
    #: Whether it concerns all of its part, as a guessed encoding does, and not only the block that follows.
    whole_part: bool = False
    remedy: Remedy | None = None  # the advice as data, where it names an option


class Appearance(NamedTuple):
    """How most of a block's text is set, beyond its marks. Hand-made headings are found by it, and it is not output."""

    size: float = 0  # in points
    face: str = ""
    color: str = ""
    underlined: bool = False
    capitals: bool = False  # by its style, whatever was typed
    centred: bool = False
    #: Whether it is so by a style sheet, which gives no marks.
    bold: bool = False
    italic: bool = False
    starts_page: bool = False


#: Left, top, right and bottom, in points from the top left corner of the page.
Rectangle = tuple[float, float, float, float]


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Block:
    """The base of all blocks. They share its `__eq__` and `__repr__`, since generating each class's own is slow."""

    role: Role = Role.BODY
    #: The confidence of OCR, from 0 to 1; None for native text.
    ocr: float | None = None
    #: Filled in by `addresses.assign` unless the reader has a better one. Nested blocks share their parent's.
    address: str = ""
    #: Where it lies in the source: an XML path, a cell reference, or a box on the page.
    locator: str | Rectangle | None = None

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, Block) and type(other) is type(self) else False

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._values().items())})"

    def _values(self) -> dict[str, object]:
        return {name: getattr(self, name) for name, spec in self.__dataclass_fields__.items() if spec.compare}


@dataclass(slots=True, eq=False, repr=False)
class Text(Block):
    """The base of blocks that are a string plus spans. "\\n" is a line break."""

    text: str
    spans: Sequence[Span] = ()
    appearance: Appearance | None = field(default=None, compare=False)


class Paragraph(Text):
    """Running text."""

    __slots__ = ()


class Continuation(Paragraph):
    """The rest of the paragraph or list item that ends the page before. It is the first block of its page."""

    __slots__ = ()


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Heading(Text):
    """The title of a section."""

    level: int = 1
    label: str = ""  # automatic numbering, as a person sees it
    anchor: str = ""  # the source's own name for it, which outranks one made from the text


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class ListItem(Text):
    """One item. A list is a run of them."""

    depth: int = 0
    label: str = ""  # "4.2", "(c)"; empty for a bullet
    typed: bool = False  # whether the label is text of the source, as in a PDF, and so counts as yield


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Code(Text):
    """A listing, with its white space kept."""

    language: str = ""


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Formula(Text):
    """A displayed equation. `text` is its characters as stored."""

    latex: str


@dataclass(slots=True, eq=False, repr=False)
class Lines(Block):
    """Lines of a text file, which are output as they are. A Markdown heading has a `level` and a `title`."""

    text: str  # with its line ends, as "\n"
    first: int  # counted from 1
    level: int = 0
    title: str = ""
    within: str = ""  # in an attachment or a notebook's cell, what its addresses start with


@dataclass(slots=True, eq=False, repr=False)
class Container(Block):
    """The base of blocks that hold blocks."""

    blocks: Sequence[Block]


class Quotation(Container):
    __slots__ = ()


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Box(Container):
    """Content beside the main flow, under a label: "Text box", "Header", "Chart", "Speaker notes"."""

    label: str
    #: Whether a census can count its text. That of a drawing in a picture's bytes it can't.
    in_census: bool = True


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Note(Container):
    """A footnote, endnote or comment. Spans point at its `ref`, which is unique in the document."""

    ref: str = ""  # letters, digits and hyphens; empty when nothing can point at it
    label: str = ""  # "Endnote", "Comment", "Reply"; empty for a footnote
    author: str = ""


@dataclass(slots=True)
class Cell:
    """One cell of a `Table`."""

    blocks: Sequence[Block]
    column: int = 0
    row_span: int = 1
    column_span: int = 1
    #: The stored value of a data cell, as in a chart. The ledger counts such a cell as one, not by its letters.
    value: str | None = None


@dataclass(slots=True, eq=False, repr=False)
class Table(Block):
    """A table. A row holds the cells that start in it, by rising column. Slots under a span have no cell."""

    rows: Sequence[Sequence[Cell]]
    header_rows: int = 0
    caption: str = ""
    #: On a page, the boxes of its last rows. Header rows above those are repeated from another table.
    row_boxes: Sequence[Rectangle] = ()


#: The `formula` of a cell that has one whose text can't be told.
UNDECODED_FORMULA = "=?"


class SheetCell(NamedTuple):
    """A filled cell of a sheet, with its shown value, its stored value and its formula."""

    row: int
    column: int
    shown: str
    value: str | float | bool | None
    formula: str = ""
    row_span: int = 1
    column_span: int = 1


#: A sheet's row: its number, and the shown value in each column of its grid.
NumberedRow = tuple[int, Sequence[str]]


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class Grid(Block):
    """A batch of rows from one region of a sheet. Rows and columns count from 1, and empty ones are left out."""

    sheet: str
    numbers: Sequence[int]
    columns: Sequence[int]
    #: The shown values: a row for each of `numbers`, a string for each of `columns`.
    rows: Sequence[Sequence[str]]
    #: The filled cells in full. Only JSON asks for them, so they are made on demand.
    cells: Callable[[], Iterable[SheetCell]]
    #: Set when this batch carries on the Grid just before it: the number and values of the region's first row.
    header: NumberedRow | None = None
    #: With `header`, the rest of a header of several rows.
    lower_header: Sequence[NumberedRow] = ()
    #: The lone cells just above the region, which earlier grids hold: its title, and perhaps its units.
    titles: Sequence[str] = ()
    #: Whether the next block may carry this one on.
    open_ended: bool = False
    #: The marks on its cells and on those of the header rows, by row and column.
    spans: Mapping[tuple[int, int], Sequence[Span]] = field(default_factory=dict)
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()


class Crop(NamedTuple):
    """How much a document cuts off each side of a picture: in shares of its width and height, or in points."""

    left: float
    top: float
    right: float
    bottom: float
    in_points: bool = False

    def region(self, size: tuple[float, float]) -> Rectangle:
        """What stays in view of a picture of this size in points, in shares. It may be empty."""
        width, height = size if self.in_points and all(size) else (1, 1)
        left, top = min(self.left / width, 1), min(self.top / height, 1)
        return left, top, max(1 - self.right / width, left), max(1 - self.bottom / height, top)


@dataclass(slots=True, eq=False, repr=False)
class Figure(Block):
    """A picture, or a sound or film. `read()` gives its bytes, and is None when the file only links to it."""

    alt: str = ""
    media_type: str = ""
    size: int = 0
    name: str = ""
    read: Callable[[], bytes] | None = None
    #: The words of its caption, which is also a paragraph beside it.
    caption: str = ""
    #: The labels of a chart or drawing on a page. They are text of the source.
    blocks: Sequence[Block] = ()
    crop: Crop | None = field(default=None, compare=False)
    #: Gives the SVG, where the picture is a bitmap that Office made of one.
    original: Callable[[], bytes] | None = field(default=None, compare=False)
    #: Gives a PNG of it as its page shows it (masked, turned, painted over), with a longer side of so many pixels.
    draw: Callable[[int], bytes] | None = field(default=None, compare=False)
    #: Where the file keeps the bytes, if other figures may show them too.
    stored_at: str = field(default="", compare=False)
    #: Whether it is drawn with a page's lines and shapes, so that the file stores no picture of it.
    drawn: bool = False
    #: What the caller's vision model says of it, which is no text of the source; or else why it said nothing.
    description: str = ""
    not_described: Omission | None = None
    #: The path of the image file that was written of it, from where the output lies.
    file: str = ""
    #: Whether it only shows content that is read by itself, as that of an embedded workbook is.
    is_preview: bool = field(default=False, compare=False)

    @property
    def is_picture(self) -> bool:
        return not self.media_type.startswith(("audio/", "video/"))

    @property
    def subject(self) -> str:
        return "picture" if self.is_picture else "media"

    @property
    def marker(self) -> str:
        """The word that stands for it in the text. It tells a chart or a captioned figure from a logo."""
        return "figure" if self.is_picture and (self.drawn or self.caption or self.blocks) else self.subject


@dataclass(slots=True, eq=False, repr=False)
class Label(Block):
    """A visible remark by the reader, such as "hidden slide". It counts for nothing."""

    text: str
    blank: bool = False  # whether a document with nothing else is still empty
    #: Whether it stands for an embedded object, whose picture then has nothing to add.
    replaces_preview: bool = field(default=False, compare=False)


@dataclass(slots=True, eq=False, repr=False)
class Gap(Block):
    """Marks the place of something that was not read. It is not `visible` when the text around it shows the loss."""

    omission: Omission
    visible: bool = True


@dataclass(slots=True, eq=False, repr=False)
class DoubtMark(Block):
    """Marks the text after it as in doubt: the next block, or with `whole_part` the rest of the part."""

    doubt: Doubt


@dataclass(slots=True, eq=False, repr=False)
class Notice(Block):
    """A fact for the coverage report that is neither a loss nor a doubt, such as an index that was rebuilt."""

    message: str
    #: How many of the characters that the census counted lie under words that OCR read instead.
    replaced: int = 0


class PartKind(StrEnum):
    """What a part of a document is."""

    BODY = "body"
    PAGE = "page"
    SLIDE = "slide"
    SHEET = "sheet"
    NOTES = "notes"
    COMMENTS = "comments"
    MARGINS = "margins"  # headers and footers
    CHAPTER = "chapter"
    CELL = "cell"  # of a notebook
    ATTACHMENT = "attachment"  # made from an `Attachment`, never planned by a reader


class PartPlan(NamedTuple):
    """A part that is yet to be read."""

    name: str  # also its address; unique in the document
    kind: PartKind
    #: May be called many times, in any order among the parts, and gives the same blocks each time.
    read: Callable[[], Iterable[Block]]
    #: The census's keys for what this part answers for.
    sources: tuple[str, ...] = ()
    #: What is printed on a page, where that is not its place in the file: "iv", "A-3".
    label: str = ""
    #: For a sheet, adds to its blocks the cells whose formula gives an empty text. Only a view of formulas has them.
    with_blank_formulas: Callable[[Iterable[Block]], Iterable[Block]] | None = None


class Attachment(NamedTuple):
    """A file inside the document. It is read as a child document, after the parts."""

    name: str  # also its address, once it is made unique; a member of an archive keeps its folders
    chunks: Callable[[], Iterable[bytes]]  # may be called many times
    media_type: str = ""
    kind: str = ""  # when the container settles it, as a mailbox does
    encoding: str = ""  # when the container declares one


class Bookmark(NamedTuple):
    """An entry of a file's own outline."""

    level: int
    title: str
    address: str


class Contents(NamedTuple):
    """What a reader learns on opening a file, without reading any part."""

    parts: Sequence[PartPlan]
    #: Keys: title, author, subject, keywords, language, created, modified (ISO 8601), and a format's own.
    metadata: Callable[[], Mapping[str, str]] = dict
    #: The file's own outline. When it has one, it stands in for the headings.
    bookmarks: Callable[[], Sequence[Bookmark]] = tuple
    #: Called once, before the first part is read, so it lists the files without unpacking them.
    attachments: Callable[[], Sequence[Attachment]] = tuple
    #: In a workbook, the formula that each defined name or table stands for. One sheet's own name is "Sheet!name".
    #: A table's rows and columns are named as a formula names them: "Table[#Data]", "Table[Price]".
    names: Callable[[], Mapping[str, str]] = dict


def children(block: Block) -> Iterable[Block]:
    if isinstance(block, Container | Figure):
        return block.blocks
    if isinstance(block, Table):
        return (child for row in block.rows for cell in row for child in cell.blocks)
    return ()


def descend(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks and all that they hold, in reading order."""
    for block in blocks:
        yield block
        yield from descend(children(block))
