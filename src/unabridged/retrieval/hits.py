"""What a search gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from unabridged.chunks import Chunk
from unabridged.model import Omission
from unabridged.render import phrases


@dataclass(frozen=True, slots=True)
class Hit(Chunk):
    """A chunk that may answer a question. A higher score is better, among the hits of one search."""

    score: float

    def to_dict(self) -> dict[str, Any]:
        return Chunk.to_dict(self) | {"score": self.score}


@dataclass(frozen=True, slots=True)
class Unsearched:
    """A file, or something in one, that a search could not see."""

    source: str
    #: Why, where no omission says it.
    cause: str = ""
    omission: Omission | None = None
    #: Whether a whole file or folder failed. One that is skipped, as no document or for its credentials, did not.
    failed: bool = False
    #: Where the omission recurs.
    addresses: tuple[str, ...] = ()

    def why(self, wording: phrases.Wording = phrases.COMMAND_LINE) -> str:
        what = phrases.explanation(self.omission, wording) if self.omission else self.cause
        return f"at {phrases.first_few(list(self.addresses), ', ')}, {what}" if self.addresses else what

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.source, self.why()]))

    def to_dict(self) -> dict[str, Any]:
        code = self.omission.code.value if self.omission else None
        where = {"source": self.source, "addresses": list(self.addresses)}
        return where | {"code": code, "why": self.why(), "failed": self.failed}


@dataclass(frozen=True, slots=True)
class Hits:
    """The best passages for a question, and what the search could not see."""

    hits: Sequence[Hit]
    #: How many passages have a word of the question.
    total: int
    unsearched: Sequence[Unsearched]
    #: How many files were searched.
    files: int

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]

    def to_dict(self) -> dict[str, Any]:
        hits, unsearched = [hit.to_dict() for hit in self], [each.to_dict() for each in self.unsearched]
        return {"hits": hits, "total": self.total, "files": self.files, "unsearched": unsearched}
