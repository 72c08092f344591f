"""The measure that the census and the yield share."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

_ASCII = bytes(range(128))
_NOT_ASCII_ALNUM = bytes(byte for byte in range(256) if byte > 127 or not chr(byte).isalnum())

#: What a filled cell weighs against one letter, when a part has both.
CELL_WEIGHT = 6


def letters(text: str) -> int:
    """How many letters and digits `text` has."""
    data = text.encode(errors="ignore")
    count = len(data.translate(None, _NOT_ASCII_ALNUM))
    if not text.isascii():
        count += sum(map(str.isalnum, data.translate(None, _ASCII).decode()))
    return count


@dataclass(slots=True)
class Tally:
    characters: int = 0  # letters and digits, outside data cells
    cells: int = 0  # filled cells of sheets, and data points of charts
    pages: int = 0
    slides: int = 0
    sheets: int = 0
    tables: int = 0
    images: int = 0
    attachments: int = 0
    ink_pages: int = 0  # pages whose ink is not text: scans and outlines

    @property
    def weight(self) -> int:
        """The amount of text, as one number."""
        return self.characters + CELL_WEIGHT * self.cells

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, name) + getattr(other, name) for name in _FIELDS))

    def to_dict(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __str__(self) -> str:
        found = [(count, name.replace("_", " ")) for name, count in self.to_dict().items() if count]
        return ", ".join(counted(count, name) for count, name in found) or "no text"


_FIELDS = [field.name for field in fields(Tally)]


def total(tallies: Iterable[Tally]) -> Tally:
    return sum(tallies, Tally())


def counted(count: int, plural: str) -> str:
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"
