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

    def why(self, wording: phrases.Wording = phrases.COMMAND_LINE) -> str:
        lost = self.omission
        return f"at {lost.address}, " * bool(lost.address) + phrases.explanation(lost, wording) if lost else self.cause

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.source, self.why()]))

    def to_dict(self) -> dict[str, Any]:
        address, code = (self.omission.address, self.omission.code.value) if self.omission else (None, None)
        return {"source": self.source, "address": address, "code": code, "why": self.why(), "failed": self.failed}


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
