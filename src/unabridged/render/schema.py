"""The JSON that is published. It is apart from the model, which may change while this may only grow.

The docstrings here are the descriptions in the JSON Schema.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from unabridged.coverage.ledger import Status
from unabridged.model import CODE_FROM_REASON, Mark, OmissionCode, PartKind, Reason, Role, Unit
from unabridged.render.workbook import Purpose

Version = Literal[1]
VERSION: Version = 1


class Span(Struct, omit_defaults=True):
    """A mark on text[start:end], in code points. value is a link's target, a note's ref, LaTeX, or deleted text."""

    start: int
    end: int
    mark: Mark
    value: str = ""
    author: str = ""


class Tally(Struct):
    """characters are letters and digits outside data cells. ink_pages are pages whose ink is not text."""

    characters: int
    cells: int
    pages: int
    slides: int
    sheets: int
    tables: int
    images: int
    attachments: int
    ink_pages: int


class Omission(Struct):
    """Something that the source holds and the output does not. address and offset are those of the first one."""

    subject: str
    address: str
    count: int
    unit: Unit
    reason: Reason
    cause: str
    advice: str
    offset: int | None
    size: int
    media_types: list[str]
    # Older stores hold records without one. A factory keeps the stand-in out of the JSON Schema.
    code: OmissionCode = msgspec.field(default_factory=lambda: CODE_FROM_REASON)

    def __post_init__(self) -> None:
        if self.code is CODE_FROM_REASON:
            self.code = OmissionCode(self.reason)


class Doubt(Struct):
    """Text that came out but may be wrong: the block at address, or with whole_part the rest of that part."""

    code: str
    address: str
    cause: str
    advice: str
    whole_part: bool


class BlockBase(Struct, kw_only=True, omit_defaults=True, tag_field="type", tag=str.lower):
    address: str
    role: Role
    origin: Literal["native", "ocr"]
    locator: str | list[float] | None
    confidence: float | None = None


class TextBase(BlockBase):
    text: str
    spans: list[Span]


class Paragraph(TextBase):
    """In text, a line feed is a line break. With continued, it is the rest of the last block of the page before."""

    continued: bool = False


class Heading(TextBase):
    """label is its automatic number."""

    level: int
    label: str


class ListItem(TextBase, tag="list_item"):
    """label is the number that a person sees, or empty for a bullet."""

    depth: int
    label: str


class Code(TextBase):
    """A code block."""

    language: str


class Formula(TextBase):
    """A displayed equation. text is its characters as stored."""

    latex: str


class Lines(BlockBase):
    """Lines of a text file as they are, from the line numbered first. A Markdown heading has a level and a title."""

    text: str
    first: int
    level: int = 0
    title: str = ""


class Quotation(BlockBase):
    """A block quotation."""

    blocks: "list[Block]"


class Box(BlockBase):
    """Content beside the main flow: a text box, header, footer, chart, diagram or speaker notes."""

    label: str
    blocks: "list[Block]"


class Note(BlockBase):
    """A footnote, endnote or comment. Spans with the mark note point at its ref."""

    ref: str
    label: str
    author: str
    blocks: "list[Block]"


class Cell(Struct, omit_defaults=True):
    """A table's cell. column counts from 0. value is the stored value of a chart's data point."""

    column: int
    row_span: int
    column_span: int
    blocks: "list[Block]"
    value: str | None = None


class Table(BlockBase):
    """Each row holds the cells that start in it."""

    caption: str
    header_rows: int
    rows: list[list[Cell]]


class SheetCell(Struct, omit_defaults=True):
    """A filled cell of a sheet, with its stored value, its shown value and its formula.

    references are the addresses that the formula draws on, with defined names resolved: the edges of a graph.
    """

    ref: str
    value: str | float | bool | None
    shown: str
    formula: str = ""
    row_span: int = 1
    column_span: int = 1
    hidden: bool = False
    spans: list[Span] = []
    references: list[str] = []


class Grid(BlockBase):
    """Rows from one region of a sheet. When continued, it carries on the grid before it."""

    continued: bool
    cells: list[SheetCell]


class Figure(BlockBase):
    """A picture, sound or film, or a chart that is drawn on a page. size is in bytes.

    caption is a copy of the paragraph beside it. blocks are the labels of a chart, which are text of the source.
    model_description is what the caller's vision model says of it, and is not. file is the image that was written.
    """

    alt: str
    name: str
    media_type: str
    size: int
    caption: str = ""
    drawn: bool = False
    blocks: "list[Block]" = []
    model_description: str = ""
    file: str = ""


class Label(BlockBase):
    """A remark by the reader, which is not in the source."""

    text: str


class Gap(BlockBase):
    """Stands where something was not read."""

    omission: Omission


class DoubtMark(BlockBase, tag="doubt"):
    """Stands before text that is in doubt."""

    doubt: Doubt


Block = (Paragraph | Heading | ListItem | Code | Formula | Lines) | (
    Quotation | Box | Note | Table | Grid | Figure | Label | Gap | DoubtMark
)


class SheetTable(Struct):
    """A table in a sheet. header_rows are row numbers, and header has a name for each column."""

    address: str
    rows: int
    columns: int
    header_rows: list[int]
    header: list[str]


class Dependency(Struct):
    """Another sheet, how many formulas refer to it, and the first areas that they refer to."""

    sheet: str
    formulas: int
    areas: list[str]


class Structure(Struct):
    """What a sheet is for, judged by its cells."""

    purpose: Purpose
    tables: list[SheetTable]
    formulas: int
    draws_on: list[Dependency]


class Part(Struct, omit_defaults=True, kw_only=True):
    """A page, slide, sheet, chapter, body or set of notes; or an attachment, whose content is in document.

    A page has a label when its printed number is not its place in the file.
    """

    name: str
    kind: PartKind
    address: str
    label: str = ""
    blocks: list[Block]
    document: "Attached | None" = None
    structure: Structure | None = None


class Attached(Struct):
    """A file inside another. Its coverage is a part of the outermost file's."""

    name: str
    kind: str
    description: str
    size: int
    sha256: str
    metadata: dict[str, str]
    parts: list[Part]


class PartCoverage(Struct):
    """One part's line in the ledger."""

    part: str
    estimate: Tally
    extracted: Tally = msgspec.field(name="yield")
    unexplained: Tally


class Coverage(Struct):
    """How much was read. ratio is the share of the counted text that is out, or set aside by policy.

    Where whole pages, slides, sheets or attachments are unread, it is at most the share of those that were read.
    """

    status: Status
    ratio: float
    ocr: bool
    empty: bool
    estimate: Tally
    extracted: Tally = msgspec.field(name="yield")
    unexplained: Tally
    omissions: list[Omission]
    notices: list[str]
    independence: str
    parts: list[PartCoverage]
    doubts: list[Doubt] = []


class FileBase(Struct, tag_field="type", tag=str.lower):
    version: Version
    name: str
    kind: str
    description: str
    size: int
    sha256: str
    metadata: dict[str, str]


class Document(FileBase):
    """A whole document."""

    parts: list[Part]
    coverage: Coverage


class OutlineHeading(Struct):
    """characters is the size of its section, and null for a bookmark."""

    level: int
    title: str
    address: str
    characters: int | None


class OutlinePart(Struct):
    """A part, with its census and its headings. An attachment has a description, and its own parts follow it."""

    name: str
    kind: PartKind
    address: str
    estimate: Tally
    headings: list[OutlineHeading]
    description: str
    structure: Structure | None
    label: str


class Outline(FileBase):
    """What a document is, and how it is divided."""

    estimate: Tally
    notices: list[str]
    parts: list[OutlinePart]


class Window(Struct, tag_field="type", tag="window"):
    """One bounded slice. text is content between a first and a last line. next is the cursor, or null at the end."""

    version: Version
    start: str
    end: str
    next: str | None
    omissions: list[Omission]
    text: str
    content: str
    doubts: list[Doubt] = []


class Match(Struct):
    """A place that holds the phrase, which is snippet[start:end]. role is empty for body text.

    In a table or a sheet, header and row are the same columns of the header row and of the match's own.
    doubt has the codes of the doubts that concern it.
    """

    address: str
    snippet: str
    start: int
    end: int
    headings: list[str]
    page_label: str
    role: str
    ocr: bool
    header: str
    row: str
    doubt: str = ""


class Matches(Struct, tag_field="type", tag="matches"):
    """What a search of one file found. total counts past the limit. set_aside counts what each flag would add."""

    version: Version
    name: str
    total: int
    matches: list[Match]
    set_aside: dict[str, int]
    unsearched: list[str]
    doubts: list[Doubt] = []


class Missing(Struct):
    """A run of passages from address to end that the text lacks. text is its start.

    What is unread could not be read from the source: text is then the cause, and characters is 0 if not known.
    """

    address: str
    end: str
    part: str
    role: str
    text: str
    characters: int
    unread: bool


class Invented(Struct):
    """A number that the text has and the source lacks. context and line, counted from 1, are those of the first."""

    number: str
    context: str
    count: int
    line: int


class Changed(Struct):
    """A number whose sign or decimal point the text has changed, or cells from address to end that it has swapped.

    source and text are what each has there, and line is the text's, counted from 1.
    """

    address: str
    end: str
    part: str
    kind: Literal["sign", "point", "swap"]
    source: str
    text: str
    line: int


class Share(Struct):
    """A part's letters and digits, and how many of them the text holds."""

    address: str
    characters: int
    held: int


class Check(Struct, tag_field="type", tag="check"):
    """A text set against its source. ratio is the share of the source's letters and digits that it holds."""

    version: Version
    name: str
    passes: bool
    ratio: float
    missing: list[Missing]
    invented: list[Invented]
    parts: list[Share]
    changed: list[Changed]


class QueryColumn(Struct):
    """A column as SQL names it. samples has its first distinct values, and has_more says whether there are others.

    For a mixed column, numbers names the column that has its numbers.
    """

    name: str
    type: str
    samples: list[str | int | float]
    has_more: bool
    numbers: str


class QueryTable(Struct):
    """A table as SQL names it. notes has its units. total_count of its rows are totals."""

    name: str
    address: str
    caption: str
    notes: list[str]
    doubts: list[Doubt]
    row_count: int
    total_count: int
    columns: list[QueryColumn]


class Catalogue(Struct, tag_field="type", tag="tables"):
    """The tables that SQL can read. unread has the losses, among which there may be others."""

    version: Version
    tables: list[QueryTable]
    unread: list[Omission]
    status: Status


class QueryResult(Struct, tag_field="type", tag="query"):
    """The answer to a query, and the tables that it read. cut names the limit that left out rows, if one did."""

    version: Version
    columns: list[str]
    rows: list[list[str | int | float | None]]
    cut: str
    tables: list[QueryTable]
    warnings: list[str]
    unread: list[Omission]
    status: Status


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"unabridged JSON, version {VERSION}",
        **msgspec.json.schema(Document | Outline | Window | Matches | Check | Catalogue | QueryResult),
    }
