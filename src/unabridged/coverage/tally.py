"""The counts that the census and the output share, and the fingerprint by which their texts are compared."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import NamedTuple
from zlib import adler32

_ASCII = bytes(range(128))
_NOT_ASCII_ALNUM = bytes(byte for byte in range(256) if byte > 127 or not chr(byte).isalnum())
_NOT_ALNUM = re.compile(r"\W+")  # outside ASCII, which has the underscore
#: A permutation of the bytes, far from linear, so that different letters seldom have equal sums.
_SHUFFLE = bytes(pow(3, byte, 257) - 1 for byte in range(256))
#: The low half of Adler-32 is the sum of the bytes, modulo this (RFC 1950, 8.2).
_MODULUS = 65521

#: What a filled cell weighs against one letter, when a part has both.
CELL_WEIGHT = 6


def letters(text: str) -> int:
    """How many letters and digits `text` has."""
    data = text.encode(errors="ignore")
    count = len(data.translate(None, _NOT_ASCII_ALNUM))
    if not text.isascii():
        count += len(_other_letters(data))
    return count


def _other_letters(data: bytes) -> str:
    """The letters and digits of UTF-8 that lie outside ASCII."""
    return _NOT_ALNUM.sub("", data.translate(None, _ASCII).decode())


class Fingerprint(NamedTuple):
    """Checksums of the text behind a count, and the way to get that text when they differ."""

    letters: int = 0
    #: Sums over the letters' bytes. They do not depend on the order, or on where the text is cut.
    sums: tuple[int, ...] = (0, 0)
    #: A text that is too long to hold is given as the way to walk it again.
    texts: tuple[str | Callable[[], Iterable[str]], ...] = ()
    #: The stored values of charts.
    points: tuple[str, ...] = ()

    def agrees_with(self, other: "Fingerprint") -> bool:
        return (self.letters, self.sums) == (other.letters, other.sums)

    def with_texts(self, *texts: str | Callable[[], Iterable[str]]) -> "Fingerprint":
        return Fingerprint(self.letters, self.sums, texts, self.points)

    def text(self) -> Iterator[str]:
        for text in self.texts:
            yield from [text] if isinstance(text, str) else text()


def fingerprint_of(text: str) -> Fingerprint:
    data = text.encode(errors="ignore")
    kept = data.translate(_SHUFFLE, _NOT_ASCII_ALNUM)
    count = len(kept)
    if not text.isascii():
        others = _other_letters(data)
        count, kept = count + len(others), kept + others.encode().translate(_SHUFFLE)
    sums = (adler32(kept, 0) & 0xFFFF, adler32(kept.translate(_SHUFFLE), 0) & 0xFFFF)
    return Fingerprint(count, sums, (text,) if text else ())


def combined_fingerprint(pieces: Sequence[Fingerprint]) -> Fingerprint:
    if len(pieces) == 1:
        return pieces[0]
    count = first = second = 0
    texts: list[str | Callable[[], Iterable[str]]] = []
    points: list[str] = []
    for piece in pieces:
        count += piece.letters
        first += piece.sums[0]
        second += piece.sums[1]
        texts += piece.texts
        points += piece.points
    return Fingerprint(count, (first % _MODULUS, second % _MODULUS), tuple(texts), tuple(points))


_NOTHING = Fingerprint()


@dataclass(slots=True)
class Tally:
    """How much a source or an output holds."""

    characters: int = 0  # letters and digits, outside data cells
    cells: int = 0  # filled cells of sheets, and data points of charts
    pages: int = 0
    slides: int = 0
    sheets: int = 0
    tables: int = 0
    images: int = 0
    attachments: int = 0
    ink_pages: int = 0  # pages whose ink is not text: scans and outlines
    #: Only a census fills this in, and it stays inside the ledger.
    fingerprint: Fingerprint = field(default=_NOTHING, init=False, repr=False, compare=False)

    @property
    def weight(self) -> int:
        """The amount of text, as one number."""
        return self.characters + CELL_WEIGHT * self.cells

    def __add__(self, other: "Tally") -> "Tally":
        return total([self, other])

    def to_dict(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in _FIELDS}

    def __str__(self) -> str:
        found = [(count, name.replace("_", " ")) for name, count in self.to_dict().items() if count]
        return ", ".join(counted(count, name) for count, name in found) or "no text"


_FIELDS = [found.name for found in fields(Tally) if found.compare]
_FIGURES = attrgetter(*_FIELDS)


def figures_of(tally: Tally) -> Tally:
    """A copy, without the text behind it."""
    return Tally(*_FIGURES(tally))


def total(tallies: Iterable[Tally]) -> Tally:
    listed = list(tallies)
    if len(listed) < 2:
        return _with(listed[0].fingerprint, figures_of(listed[0])) if listed else Tally()
    whole = Tally(*map(sum, zip(*map(_FIGURES, listed), strict=True)))
    if fingerprint := [tally.fingerprint for tally in listed if tally.fingerprint is not _NOTHING]:
        whole.fingerprint = combined_fingerprint(fingerprint)
    return whole


def of_text(*texts: str, **figures: int) -> Tally:
    """A census's count of these texts, beside its other figures."""
    fingerprint = fingerprint_of("\n".join(filter(None, texts)))
    return _with(fingerprint, Tally(fingerprint.letters, **figures))


def of_points(cells: int, values: Iterable[str]) -> Tally:
    """A census's count of a chart's data points."""
    return _with(Fingerprint(points=tuple(values)), Tally(cells=cells))


def of_stream(texts: Iterable[str], again: Callable[[], Iterable[str]]) -> Tally:
    """The count of a text of any length. None of it is held, since `again` gives it anew."""
    fingerprint = _NOTHING
    for text in texts:
        fingerprint = combined_fingerprint([fingerprint, fingerprint_of(text).with_texts()])
    return _with(fingerprint.with_texts(again), Tally(fingerprint.letters))


def _with(fingerprint: Fingerprint, tally: Tally) -> Tally:
    tally.fingerprint = fingerprint
    return tally


def counted(count: int, plural: str) -> str:
    """A number with its noun: "1 page", "1,200 pages"."""
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"
