"""What a document holds that no search can see, or that a search may miss because it is misread."""

from collections import defaultdict

from unabridged.coverage.doubts import located
from unabridged.coverage.output import Omissions
from unabridged.model import Block, Doubt, DoubtMark, Figure, Gap, descend
from unabridged.render import phrases
from unabridged.search.excerpts import clipped

_MOST_KINDS = 5
_LINE_CHARS = 300


class Unsearched:
    def __init__(self) -> None:
        self.doubts: list[Doubt] = []
        self._losses = Omissions()
        self._places: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._pictures: dict[str, None] = {}

    def add(self, block: Block) -> None:
        for inner in descend([block]):
            if isinstance(inner, Gap):
                lost = inner.omission
                self._losses.add(lost)
                self._places[lost.subject, lost.cause][lost.address or block.address or "the file"] = None
            elif isinstance(inner, Figure) and inner.is_picture:
                self._pictures[block.address] = None
            elif isinstance(inner, DoubtMark):
                self.doubts.append(located(inner, block.address))

    def losses(self) -> tuple[str, ...]:
        """A line for each kind, with its first places."""
        records = self._losses.records()
        lines = [_line(self._places[lost.subject, lost.cause], phrases.explanation(lost)) for lost in records]
        more = [f"and {len(lines) - _MOST_KINDS:,} more kinds of content"] if len(lines) > _MOST_KINDS else []
        return (*lines[:_MOST_KINDS], *more)

    def pictures(self) -> tuple[str, ...]:
        return (_line(self._pictures, "what pictures show, beyond their alt text"),) if self._pictures else ()


def _line(places: dict[str, None], what: str) -> str:
    where = clipped(phrases.first_few(list(places), ", "), _LINE_CHARS)
    return f"{where}: {clipped(what.removeprefix(where + ': '), _LINE_CHARS)}"
