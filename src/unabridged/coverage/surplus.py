"""Finds surplus: output that is doubled, or that the source does not have.

Surplus must not count as yield, or a paragraph or a row that comes twice would make up for one that is lost.
"""

import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import lt
from typing import NamedTuple
from zlib import crc32

from unabridged.coverage.tally import Fingerprint
from unabridged.model import Grid

#: The lengths, in letters, of the runs that are compared. Fewer than 8 recur by chance in unrelated sentences.
_SHORT, _LONG = 8, 15
#: Seams that lie within a run of each other look like a loss of up to this many letters.
_SEAM_NOISE = 2 * _LONG
#: A longer text is compared by a sample of about this many runs.
_SAMPLE_RUNS = 20_000
_PASSAGE_RUNS = 48
_STRETCH_CHARACTERS = 1 << 16
#: A difference within this share of a part is not worth a look at its runs.
_NEGLIGIBLE = 0.001

#: After a text, so that its last letters start runs too.
_PADDING = " " * (_LONG - 1)
_RUN = f"(?=(.{{{_LONG}}}))"
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
#: The Symbol font stores a Greek letter as a Latin one, which is what a census sees.
_AS_STORED = str.maketrans("αβχδεφγηικλμνοπθρστυωξψζ", "abcdefghiklmnopqrstuwxyz")
#: A cell is looked for among at least this many before it, so that memory stays flat.
_RECENT_CELLS = 50_000


def unmatched(source: Fingerprint, out: Fingerprint) -> int:
    """How many of the letters that came out stand for none in the source."""
    if source.agrees_with(out) or not (source.letters and out.letters):
        return 0
    return max(_lacking(source, out) - (source.letters - out.letters), 0)


def _lacking(source: Fingerprint, out: Fingerprint) -> int:
    """How many of the source's letters did not come out.

    The letters alone give a floor, whatever their order. They also give a ceiling: n letters of other text make up
    for all but about 1.8 √n of n that are lost, and a surplus can make up for as many more as it has. So text that
    is merely in another order lacks nothing. Between the two, runs of letters decide.
    """
    wanted, found = _letters(source), _letters(out)
    floor = (wanted - found).total()
    ceiling = min(floor**2 + max(found.total() - wanted.total(), 0), source.letters)
    if found <= wanted or ceiling - floor <= _NEGLIGIBLE * source.letters:
        return floor
    lacking = _lacking_runs(source, out, wanted)
    return max(floor, min(ceiling, lacking)) if floor or lacking > _SEAM_NOISE else 0


def _lacking_runs(source: Fingerprint, out: Fingerprint, letters: Counter[str]) -> int:
    if letters.total() <= _SAMPLE_RUNS and out.letters <= 2 * _SAMPLE_RUNS:
        return _lost(*_unshared_runs(source, out))
    if not (starts := _starts(letters)):
        return 0
    one_in = sum(letters[start] for start in starts) // (2 * _SAMPLE_RUNS) + 1  # where even the rarest are many
    wanted, found = _sampled_runs(source, starts, one_in), _sampled_runs(out, starts, one_in)
    return _lost(wanted, found) * letters.total() // max(wanted.total(), 1)


def _lost(wanted: Counter[str], found: Counter[str]) -> int:
    """The number of lost letters, from the runs of both texts.

    A lost letter costs one run of any length. A seam, where the order differs, costs k - 1 runs of length k. So twice
    the short runs that are lacking, less the long ones, leaves the lost letters alone.
    """
    return 2 * (_shortened(wanted) - _shortened(found)).total() - (wanted - found).total()


def _unshared_runs(source: Fingerprint, out: Fingerprint) -> tuple[Counter[str], Counter[str]]:
    """All runs of both texts, less those within a passage that both have, which would only cancel out."""
    wanted, found = ("".join([*_folded(fingerprint.text()), _PADDING]) for fingerprint in (source, out))
    overlap, unshared = _LONG - 1, []
    for start in range(0, len(wanted) - overlap, _PASSAGE_RUNS):
        passage = wanted[start : start + _PASSAGE_RUNS + overlap]
        before, shared, after = found.partition(passage)
        if shared:  # its ends stay, for the runs that reach into it; none crosses a line's end
            found = f"{before}{passage[:overlap]}\n{passage[-overlap:]}{after}"
        else:
            unshared.append(passage)
    return Counter(re.findall(_RUN, "\n".join(unshared))), Counter(re.findall(_RUN, found))


def _starts(letters: Counter[str]) -> str:
    """The letters with which the sampled runs start: the rarest, up to the size of the sample."""
    chosen, room = [], _SAMPLE_RUNS
    for letter, count in reversed(letters.most_common()):
        if room <= 0:
            break
        chosen.append(letter)
        room -= count
    return "".join(chosen)


def _sampled_runs(fingerprint: Fingerprint, starts: str, one_in: int) -> Counter[str]:
    runs: Counter[str] = Counter()
    run = re.compile(f"(?=([{starts}].{{{_LONG - 1}}}))")
    held = ""
    for stretch in chain(_folded(fingerprint.text()), [_PADDING]):
        held += stretch
        found = run.findall(held)
        runs.update(found if one_in == 1 else [one for one in found if not crc32(one[:_SHORT].encode()) % one_in])
        held = held[1 - _LONG :]
    return runs


def _shortened(runs: Counter[str]) -> Counter[str]:
    return Counter([run[:_SHORT] for run in runs.elements()])


def _letters(fingerprint: Fingerprint) -> Counter[str]:
    letters: Counter[str] = Counter()
    for stretch in _folded(fingerprint.text()):
        letters.update(stretch)
    return letters


def _folded(texts: Iterable[str]) -> Iterator[str]:
    """Letters and digits alone, without case, accents, ligatures or positional forms (UAX #15)."""
    for text in texts:
        for start in range(0, len(text), _STRETCH_CHARACTERS):
            stretch = text[start : start + _STRETCH_CHARACTERS]
            stretch = stretch.encode(errors="ignore").translate(None, _ASCII_SIGNS).decode()
            if stretch.isascii():
                yield stretch.lower()
            else:
                stretch = _NOT_LETTERS.sub("", stretch)
                yield _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", stretch).casefold()).translate(_AS_STORED)


class _Batch(NamedTuple):
    numbers: Sequence[int]
    columns: Sequence[int]
    rows: Sequence[Sequence[str]]

    @property
    def slots(self) -> int:
        return len(self.numbers) * len(self.columns)

    def cells(self) -> Iterator[int]:
        """A hash of each filled cell. It covers the value, since a file may store two for one address."""
        for number, row in zip(self.numbers, self.rows, strict=True):
            yield from [hash((number, *cell)) for cell in zip(self.columns, row, strict=True) if cell[1]]


class RecentCells:
    """The cells of a sheet that came out last, to find repeats. They are compared only if row numbers stop rising."""

    def __init__(self) -> None:
        self._bottom = self._slots = 0
        self._waiting: deque[_Batch] = deque()
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def repeats(self, grid: Grid) -> int:
        """Enter a grid, and count its cells that have come out before."""
        batch = _Batch(grid.numbers, grid.columns, grid.rows)
        is_new = all(map(lt, [self._bottom, *batch.numbers], batch.numbers))
        self._bottom = max([self._bottom, *batch.numbers[-1:]] if is_new else [self._bottom, *batch.numbers])
        if is_new:
            self._waiting.append(batch)
            self._slots += batch.slots
            while self._slots - self._waiting[0].slots >= _RECENT_CELLS:
                self._slots -= self._waiting.popleft().slots
            return 0
        while self._waiting:
            self._enter(self._waiting.popleft())
        self._slots = 0
        return self._enter(batch)

    def _enter(self, batch: _Batch) -> int:
        if len(self._newer) >= _RECENT_CELLS:
            self._older, self._newer = self._newer, set()
        cells = list(batch.cells())
        new = set(cells) - self._newer - self._older
        self._newer |= new
        return len(cells) - len(new)


def repeated_points(source: Iterable[str], out: Iterable[str]) -> int:
    """How many of a chart's values came out more often than they are stored. A point has no address to go by."""
    stored = Counter(map(str.strip, source))
    return sum(count for value, count in (Counter(map(str.strip, out)) - stored).items() if value in stored)
