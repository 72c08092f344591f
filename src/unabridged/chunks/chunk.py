"""A document's chunks, with their ids and metadata."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, islice
from typing import Any, Literal, Protocol

from unabridged.addresses import UniqueNames
from unabridged.chunks.packing import Budget, Passage, packed, stable_text
from unabridged.chunks.segments import Segment, segments_of
from unabridged.chunks.title import opening_title, stored_title
from unabridged.chunks.tokens import Tokenizer, counter_of
from unabridged.coverage.ledger import Coverage, Status
from unabridged.coverage.output import Omissions
from unabridged.errors import UsageError
from unabridged.model import Doubt, Omission, Rectangle, Role
from unabridged.model.rectangles import union
from unabridged.render.selection import DocumentLike
from unabridged.render.view import View

_FEWEST_TOKENS = 16
_ID_DIGITS = 16
#: The first may hold only a running header or a logo.
_OPENING_PASSAGES = 2


class Chunkable(DocumentLike, Protocol):
    """A document that can be read to its end for its coverage."""

    def finish(self) -> Coverage: ...


@dataclass(frozen=True, slots=True)
class PageBox:
    """A place on a page, in points from its top left corner. Pages are counted from 1."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Metadata:
    """Where a chunk comes from, and how far it can be trusted."""

    source: str
    sha256: str
    kind: str
    headings: tuple[str, ...]
    #: Of the first and the last thing in the chunk.
    address: str
    end_address: str
    #: The numbers of its first and last page or slide, counted from 1.
    page: int | None
    end_page: int | None
    roles: tuple[str, ...]
    #: "ocr" if any of the text was recognised, and then the lowest confidence, from 0 to 1.
    origin: Literal["native", "ocr"]
    confidence: float | None
    tokens: int
    #: The status of the whole document.
    coverage: str
    omissions: tuple[Omission, ...]
    #: Those that concern any of its text.
    doubts: tuple[Doubt, ...] = ()
    #: That of the whole document.
    title: str | None = None
    #: Where its blocks and rows lie, in a PDF or a scan.
    boxes: tuple[PageBox, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        omissions = [_omission_record(omission) for omission in self.omissions]
        lists = {"headings": list(self.headings), "roles": list(self.roles), "omissions": omissions}
        records = {"doubts": list(map(_without_remedy, self.doubts)), "boxes": list(map(asdict, self.boxes))}
        return fields | lists | records


@dataclass(frozen=True, slots=True)
class Chunk:
    """A passage of a document's Markdown, with an id that is stable under edits elsewhere."""

    id: str
    text: str
    metadata: Metadata

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "text": self.text, "metadata": self.metadata.to_dict()}


def chunks_of(document: Chunkable, max_tokens: int, tokenizer: Tokenizer | None, view: View) -> list[Chunk]:
    """All chunks, from one reading of the document."""
    passages = list(_passages(document, _budget(max_tokens, tokenizer), view))
    return list(_chunks(passages, document))


def stream_chunks(document: Chunkable, max_tokens: int, tokenizer: Tokenizer | None, view: View) -> Iterator[Chunk]:
    """The chunks one by one. The document is read twice, since the first chunk needs the coverage of the whole."""
    return _chunks(_passages(document, _budget(max_tokens, tokenizer), view), document)


def chunks_in_one_pass(document: Chunkable, max_tokens: int, view: View) -> Iterator[tuple[Chunk, Passage]]:
    """The chunks as the document is read. Their coverage is pending, and an empty document has some too."""
    return _named(_passages(document, _budget(max_tokens, None), view), document, Status.PENDING)


def _budget(max_tokens: int, tokenizer: Tokenizer | None) -> Budget:
    if not isinstance(max_tokens, int) or max_tokens < _FEWEST_TOKENS:
        raise UsageError(f"a chunk can't be limited to {max_tokens!r} tokens. Allow {_FEWEST_TOKENS} or more.")
    budget = Budget(max_tokens, counter_of(tokenizer))
    if budget.room < _FEWEST_TOKENS // 2:
        raise UsageError("the tokenizer fills the budget with no text at all. Turn its padding off, or allow more.")
    return budget


def _passages(document: Chunkable, budget: Budget, view: View) -> Iterator[Passage]:
    return packed(segments_of(document, view), budget)


def _chunks(passages: Iterable[Passage], document: Chunkable) -> Iterator[Chunk]:
    coverage = document.finish()
    if not coverage.empty:
        yield from (chunk for chunk, _ in _named(passages, document, coverage.status))


def _named(passages: Iterable[Passage], document: Chunkable, status: Status) -> Iterator[tuple[Chunk, Passage]]:
    ids = UniqueNames()
    opening = list(islice(passages := iter(passages), _OPENING_PASSAGES))
    title = stored_title(document.metadata) or opening_title(each for one in opening for each in one.segments)
    for passage in chain(opening, passages):
        metadata = _metadata(passage, document, status.value, title)
        content = "\0".join([*metadata.headings, "".join(map(stable_text, passage.segments)).strip()])
        name = ids.claim(hashlib.sha256(content.encode()).hexdigest()[:_ID_DIGITS])
        yield Chunk(name, passage.text, metadata), passage


def _metadata(passage: Passage, document: Chunkable, status: str, title: str | None) -> Metadata:
    segments = passage.segments
    first, last = segments[0], segments[-1]
    confidence = min(
        (segment.annotations.ocr for segment in segments if segment.annotations.ocr is not None), default=None
    )
    return Metadata(
        source=document.name,
        sha256=document.sha256,
        kind=document.kind,
        headings=last.location.headings,
        address=first.address,
        end_address=last.address,
        page=first.location.page,
        end_page=last.location.page,
        roles=tuple(sorted({role for segment in segments for role in segment.annotations.roles})) or (Role.BODY.value,),
        origin="native" if confidence is None else "ocr",
        confidence=confidence,
        tokens=passage.tokens,
        coverage=status,
        omissions=tuple(
            Omissions(omission for segment in segments for omission in segment.annotations.omissions).records()
        ),
        doubts=tuple(dict.fromkeys(doubt for segment in segments for doubt in segment.annotations.doubts)),
        title=title,
        boxes=_boxes(segments),
    )


def _boxes(segments: Iterable[Segment]) -> tuple[PageBox, ...]:
    """One box for each block. That of a table holds only the rows among these segments."""
    found: list[tuple[int, Rectangle]] = []
    table = None
    for segment in segments:
        if (page := segment.location.page) and (box := segment.annotations.box):
            if segment.is_row and table == segment.address.rpartition(":")[0]:
                box = union([found.pop()[1], box])
            table = segment.address.rpartition(":")[0] if segment.is_row else segment.address
            found.append((page, box))
    return tuple(PageBox(page, *(round(side, 1) for side in box)) for page, box in dict.fromkeys(found))


def _omission_record(omission: Omission) -> dict[str, Any]:
    plain = {
        "reason": omission.reason.value,
        "unit": omission.unit.value,
        "media_types": list(omission.media_types),
    }
    return _without_remedy(omission) | plain | {"code": omission.code.value}


def _without_remedy(record: Omission | Doubt) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__ if name != "remedy"}
