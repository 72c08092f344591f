"""How an index stores a document's text: as passages, sorted into layers by the options that show them."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from msgspec import Struct, msgpack, structs

from unabridged.find.folding import fold_all

#: A part of a text that has a role of its own, such as "hidden": start, end, role.
RoleSpan = tuple[int, int, str]


class LayerKey(NamedTuple):
    """What sets a layer's text apart: the options that show it, and whether it is alternate text.

    Alternate text is another form of text that is indexed already: a link's target, an equation's LaTeX, or a paragraph
    as it stood before its tracked changes.
    """

    all: bool = False
    changes: bool = False
    is_alternate: bool = False


class Section(Struct, array_like=True, frozen=True):
    """What a run of passages has in common: the headings above it, its page's label and its doubts' codes."""

    headings: tuple[str, ...] = ()
    page_label: str = ""
    doubt: str = ""


class Passage(Struct, array_like=True, gc=False):
    """What the index knows of a piece of text, beside the text itself."""

    address: str
    section: int  # its place among the index's sections
    role: str
    ocr: bool


class TextPassage(Passage, tag=0):
    """Running text. In a text file, `line` is the number of the first line, and `address` what precedes the L."""

    line: int = 0
    role_spans: Sequence[RoleSpan] = ()
    #: A match in an alternate text must touch one of its role spans. Without any, this text must have no match.
    primary_text: str = ""


class RowsPassage(Passage, tag=1):
    """A passage of rows: of a table, or of the sheet named by `address` if there are `columns`."""

    numbers: Sequence[int]  # zeros where rows have no addresses
    header: Sequence[str]
    columns: Sequence[int] = ()
    #: With the number of the row in this passage, and of the cell in the row.
    role_spans: Sequence[tuple[int, int, RoleSpan]] = ()
    hidden_rows: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()
    #: Down to this row, a bare cell address may lead to an earlier region of the sheet.
    shared_rows: int = 0


_DETAILS: msgpack.Decoder[TextPassage | RowsPassage] = msgpack.Decoder(TextPassage | RowsPassage)


class TextLayer(Struct, array_like=True):
    """The passages of one layer, as one folded text and arrays of offsets. Details are decoded only on demand."""

    key: LayerKey
    folded: str
    written: memoryview  # UTF-8
    details: memoryview  # MessagePack
    # Each has an offset for every passage, and one for the end.
    folded_starts: bytes
    written_starts: bytes
    detail_starts: bytes
    #: Each passage's place in reading order, among those of all layers.
    order: bytes

    @classmethod
    def of(cls, key: LayerKey, texts: Sequence[str], details: Sequence[bytes], order: Iterable[int]) -> "TextLayer":
        folded, written = fold_all(texts), [text.encode(errors="replace") for text in texts]
        contents = "".join(folded), memoryview(b"".join(written)), memoryview(b"".join(details))
        return cls(key, *contents, _starts(folded), _starts(written), _starts(details), array("Q", order).tobytes())

    def __len__(self) -> int:
        return len(_numbers(self.order))

    def with_case(self) -> "TextLayer":
        """A copy whose folded text keeps its capitals."""
        bounds = pairwise(_numbers(self.written_starts))
        folded = fold_all([str(self.written[start:end], "utf-8") for start, end in bounds], keep_case=True)
        return structs.replace(self, folded="".join(folded), folded_starts=_starts(folded))

    def number_at(self, offset: int) -> int:
        """The number of the passage that holds an offset of the folded text."""
        return bisect_right(_numbers(self.folded_starts), offset) - 1

    def start(self, number: int) -> int:
        return _numbers(self.folded_starts)[number]

    def order_of(self, number: int) -> int:
        return _numbers(self.order)[number]

    def text(self, number: int) -> str:
        return str(_item(self.written, self.written_starts, number), "utf-8")

    def passage(self, number: int) -> TextPassage | RowsPassage:
        return _DETAILS.decode(_item(self.details, self.detail_starts, number))


def _starts(items: Sequence[str] | Sequence[bytes]) -> bytes:
    return array("Q", accumulate(map(len, items), initial=0)).tobytes()


def _numbers(packed: bytes) -> Sequence[int]:
    return memoryview(packed).cast("Q")


def _item(items: memoryview, starts: bytes, number: int) -> memoryview:
    offsets = _numbers(starts)
    return items[offsets[number] : offsets[number + 1]]
