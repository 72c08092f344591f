"""The records that `check` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

#: The share that a text must hold, unless the caller names another.
MINIMUM = 0.98


@dataclass(frozen=True, slots=True)
class Missing:
    """A passage that the text lacks, or a run of neighbouring ones."""

    address: str
    role: str  # "footnote 3", "sheet Costs", "scanned page"
    text: str  # its start; for what was not read, the cause
    characters: int  # letters and digits; 0 where the size is not known
    end: str = ""  # the address of the last of a run
    part: str = ""
    #: Whether it could not be read from the source, so that nothing is known of it.
    unread: bool = False


@dataclass(frozen=True, slots=True)
class Invented:
    """A number that the source lacks, where the text first has it."""

    number: str
    context: str
    count: int = 1
    line: int = 1


@dataclass(frozen=True, slots=True)
class Changed:
    """A number whose sign or decimal point the text has changed, or cells of a row that it has swapped."""

    address: str
    kind: Literal["sign", "point", "swap"]
    source: str  # as the source has it
    text: str  # as the text has it
    line: int = 1  # of the text
    end: str = ""  # the address of the last of the swapped cells
    part: str = ""


@dataclass(frozen=True, slots=True)
class Share:
    """One part's letters and digits, and how many of them the text holds."""

    address: str
    characters: int
    held: int

    @property
    def ratio(self) -> float:
        return self.held / self.characters if self.characters else 1.0


@dataclass(frozen=True)
class Report:
    """The result of a check: the share of the source that the text holds, and what it lacks, invents or changes."""

    ratio: float
    missing: Sequence[Missing]
    invented: Sequence[Invented]
    parts: Sequence[Share]
    changed: Sequence[Changed] = ()

    def passes(self, minimum: float = MINIMUM) -> bool:
        """Whether the text holds this share of the source, and has changed nothing.

        Something unread of unknown size may be of any size, so only a lowered minimum accepts it.
        """
        in_doubt = any(passage.unread and not passage.characters for passage in self.missing)
        return self.ratio >= minimum and not self.changed and not (in_doubt and minimum >= MINIMUM)

    def to_dict(self, name: str = "", minimum: float = MINIMUM) -> dict[str, Any]:
        """The report as JSON data, in the form that `unabridged schema` describes."""
        from unabridged.render import json, schema

        return json.published(schema.Check, self, name=name, passes=self.passes(minimum))
