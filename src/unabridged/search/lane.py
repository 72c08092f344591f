"""The passages of one layer, as one folded text and arrays of offsets. Details are decoded only on demand."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct, msgpack, structs

from unabridged.search.folding import fold_all
from unabridged.search.passages import Layer, Prose, Rows

_DETAILS: msgpack.Decoder[Prose | Rows] = msgpack.Decoder(Prose | Rows)


class Lane(Struct, array_like=True):
    layer: Layer
    folded: str
    written: memoryview  # UTF-8
    details: memoryview  # MessagePack
    # Each has an offset for every passage, and one for the end.
    folded_starts: bytes
    written_starts: bytes
    detail_starts: bytes
    #: Each passage's place in reading order, among those of all lanes.
    places: bytes

    @classmethod
    def of(cls, layer: Layer, texts: Sequence[str], details: Sequence[bytes], places: Iterable[int]) -> "Lane":
        folded, written = fold_all(texts), [text.encode(errors="replace") for text in texts]
        contents = "".join(folded), memoryview(b"".join(written)), memoryview(b"".join(details))
        return cls(layer, *contents, _starts(folded), _starts(written), _starts(details), array("Q", places).tobytes())

    def with_case(self) -> "Lane":
        bounds = pairwise(_numbers(self.written_starts))
        folded = fold_all([str(self.written[start:end], "utf-8") for start, end in bounds], keep_case=True)
        return structs.replace(self, folded="".join(folded), folded_starts=_starts(folded))

    def number_at(self, offset: int) -> int:
        return bisect_right(_numbers(self.folded_starts), offset) - 1

    def start(self, number: int) -> int:
        return _numbers(self.folded_starts)[number]

    def place(self, number: int) -> int:
        return _numbers(self.places)[number]

    def text(self, number: int) -> str:
        return str(_item(self.written, self.written_starts, number), "utf-8")

    def passage(self, number: int) -> Prose | Rows:
        return _DETAILS.decode(_item(self.details, self.detail_starts, number))


def _starts(items: Sequence[str] | Sequence[bytes]) -> bytes:
    return array("Q", accumulate(map(len, items), initial=0)).tobytes()


def _numbers(packed: bytes) -> Sequence[int]:
    return memoryview(packed).cast("Q")


def _item(items: memoryview, starts: bytes, number: int) -> memoryview:
    offsets = _numbers(starts)
    return items[offsets[number] : offsets[number + 1]]
