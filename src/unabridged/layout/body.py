"""How the running text of a document or a page is set, which is what a heading stands out from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unabridged.layout.geometry import Line

#: Type this many times the body's is a heading's, even if it is not bold. OCR measures type less well.
_LARGER, _LARGER_IN_OCR = 1.12, 1.35
#: So many words, or characters, in one size are more than a title has.
_LEAST_BODY_WORDS, _LEAST_BODY_CHARACTERS = 40, 200


class BodyStyle(NamedTuple):
    """How most of the text is set."""

    size: float = 10
    bold: bool = False
    fixed_width: bool = False
    recognised: bool = False

    @property
    def larger(self) -> float:
        """The least size of type that is plainly larger."""
        return (_LARGER_IN_OCR if self.recognised else _LARGER) * self.size


def body_of(lines: Iterable[Line], *, recognised: bool = False) -> BodyStyle:
    exact: dict[float, int] = defaultdict(int)
    bold = fixed_width = 0
    for line in lines:
        weight = len(line.text) - len(line.gaps)
        style = line.styles[len(line.styles) // 2]
        exact[line.size] += weight
        bold += weight * style.bold
        fixed_width += weight * style.fixed_width
    if not (total := sum(exact.values())):
        return BodyStyle()
    sizes: Counter[float] = Counter()
    for size, weight in exact.items():
        sizes[round(size * 2) / 2] += weight
    # Tables, notes and references are set smaller than the body, and may outweigh it.
    most = max(sizes.values())
    size = max(size for size, weight in sizes.items() if weight == most or (2 * weight > most > _LEAST_BODY_CHARACTERS))
    return BodyStyle(size or 1, 2 * bold > total, 4 * fixed_width > 3 * total, recognised)


def on_page(body: BodyStyle, lines: Sequence[Line]) -> BodyStyle:
    """The body style for one page: the document's, unless the page is full of larger type, as a foreword may be."""
    larger = body.larger
    if sum([len(line.words) for line in lines if line.size >= larger]) < _LEAST_BODY_WORDS:
        return body
    return body._replace(size=max(body.size, body_of(lines).size))
