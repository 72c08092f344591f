"""What a search gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from unabridged.chunks import Chunk
from unabridged.model import Omission


@dataclass(frozen=True, slots=True)
class Hit(Chunk):
    """A chunk that may answer a question. A higher score is better, among the hits of one search."""

    score: float

    def to_dict(self) -> dict[str, Any]:
        return Chunk.to_dict(self) | {"score": self.score}


@dataclass(frozen=True, slots=True)
class Hits:
    """The best passages for a question, and what the search could not see."""

    hits: Sequence[Hit]
    #: How many passages have a word of the question.
    total: int
    unsearched: Sequence[Omission]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]
