"""What a comparison of two reports found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Change:
    """Something that a refresh may change, and that did."""

    kind: str  # "slot", "rows", "chart" or "picture"
    id: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Difference:
    """Something that should be the same in both files, or as the values name it, and is not."""

    place: str  # an anchor, or the name of a part
    problem: str
    old: str = ""
    new: str = ""


@dataclass(frozen=True, slots=True)
class Verdict:
    changes: Sequence[Change]
    differences: Sequence[Difference]
    #: Whether a word processor seems to have written the new file afresh.
    saved_again: bool = False

    @property
    def passed(self) -> bool:
        return not self.differences

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}
