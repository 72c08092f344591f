"""Binary morphology on masks that are integers, with a bit for each pixel, row after row.

Python shifts and combines such a mask far faster than Pillow filters an image.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from PIL import Image

from unabridged.disjoint_sets import root_of

#: The left, top, right and bottom of some pixels.
Box = tuple[int, int, int, int]
#: Set bits in one row: the index of the first among the `digits`, and that after the last.
Run = tuple[int, int]


@lru_cache(maxsize=64)
def _table(lowest: int, highest: int) -> list[int]:
    return [255 * (lowest <= tone <= highest) for tone in range(256)]


class Raster:
    """The layout of the masks of one image. Shapes may be closed or grown by up to `margin` pixels."""

    def __init__(self, size: tuple[int, int], margin: int) -> None:
        self.width, self.height = size
        #: The bits of a row, whose last are empty, so that nothing spreads from one row into the next.
        self.row = (self.width + margin + 7) // 8 * 8

    def where(self, image: Image.Image, lowest: int, highest: int = 255) -> int:
        """The mask of the pixels whose tones lie in this range."""
        bits = image.point(_table(lowest, highest), "1")
        if bits.size != (self.row, self.height):
            bits = bits.crop((0, 0, self.row, self.height))
        bits.paste(0, (self.width, 0, self.row, self.height))
        return int.from_bytes(bits.tobytes())

    def image(self, mask: int) -> Image.Image:
        count = self.row * self.height
        bits = Image.frombytes("1", (self.row, self.height), (mask & (1 << count) - 1).to_bytes(count // 8))
        return bits.crop((0, 0, self.width, self.height))

    def digits(self, mask: int) -> str:
        """The mask as a string of ones and noughts, for searching."""
        return f"{mask:0{self.row * self.height}b}"

    def opened(self, mask: int, width: int, height: int) -> int:
        """The parts in which a rectangle of this size fits."""
        return self._spread(self._shrunk(mask, width, height), width, height)

    def closed(self, mask: int, width: int, height: int) -> int:
        """The mask, with the gaps in which no rectangle of this size fits."""
        return self._shrunk(self._spread(mask, width, height), width, height)

    def grown(self, mask: int, across: int, down: int) -> int:
        return self._spread(mask, 2 * across + 1, 2 * down + 1) >> (down * self.row + across)

    def reached(self, seeds: int, within: int, farthest: int) -> int:
        """The seeds, and what is connected with them through a mask, in at most so many steps."""
        for _ in range(farthest):
            if (wider := seeds | self.grown(seeds, 1, 1) & within) == seeds:
                break
            seeds = wider
        return seeds

    def components(self, mask: int) -> Iterable[list[Run]]:
        """The connected components of a mask, each as its runs of set bits in order."""
        bits, row = self.digits(mask), self.row
        runs: list[Run] = []
        parents: list[int] = []
        end = first_above = 0
        while (start := bits.find("1", end)) >= 0:
            end = bits.find("0", start)
            parents.append(own := len(runs))
            runs.append((start, end))
            while runs[first_above][1] <= start - row:
                first_above += 1
            above = first_above
            while runs[above][0] < end - row:
                parents[root_of(parents, above)] = own
                above += 1
        found = defaultdict(list)
        for at, run in enumerate(runs):
            found[root_of(parents, at)].append(run)
        return found.values()

    def box(self, runs: Sequence[Run]) -> Box:
        left, right = min(start % self.row for start, _ in runs), max(end % self.row for _, end in runs)
        return left, runs[0][0] // self.row, right, runs[-1][0] // self.row + 1

    def boxes(self, mask: int) -> Iterator[Box]:
        return map(self.box, self.components(mask))

    def _spread(self, mask: int, width: int, height: int) -> int:
        for step, length in (1, width), (self.row, height):
            while length > 1:
                mask |= mask << (length // 2 * step)
                length -= length // 2
        return mask

    def _shrunk(self, mask: int, width: int, height: int) -> int:
        for step, length in (1, width), (self.row, height):
            while length > 1:
                mask &= mask >> (length // 2 * step)
                length -= length // 2
        return mask
