"""The pieces of a document's Markdown, each with what a chunk must say of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from unabridged.model import Doubt, Omission


class Joint(IntEnum):
    """What lies just before a unit. The lower, the better a place to cut."""

    PART = 0
    BLOCK = 1
    SENTENCE = 2
    LINE = 3
    WORD = 4


class Setting(NamedTuple):
    """Where a unit lies. No chunk spans two values of `run`."""

    run: int
    headings: tuple[str, ...] = ()
    page: int | None = None


class Section(NamedTuple):
    """What a unit falls under. `number` rises with each heading and each run, and `level` is the last heading's."""

    part: str = ""
    number: int = 0
    level: int = 0


class Facts(NamedTuple):
    roles: frozenset[str] = frozenset()
    ocr: float | None = None
    omissions: Sequence[Omission] = ()
    doubts: Sequence[Doubt] = ()


@dataclass(slots=True)
class Unit:
    text: str
    address: str
    setting: Setting
    facts: Facts
    section: Section
    joint: Joint = Joint.BLOCK
    apart: bool = False  # whether a blank line comes before it
    leads: bool = False  # whether it belongs with the next unit
    opener: str = ""  # for a chunk that starts here: a table's header, or a code fence
    closer: str = ""  # for a chunk that ends here
    is_row: bool = False
    in_sheet: bool = False
    cost: int = 0  # in tokens
    tight: bool = False  # whether only a chunk sets it apart, and the whole document does not
    skipped: str = ""  # Markdown before it that no chunk holds: the mark of a part, or blank lines
