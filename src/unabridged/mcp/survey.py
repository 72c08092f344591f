"""One pass over a document: its size as Markdown, and what a reader might overlook in it."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from unabridged.chunks.tokens import estimate_tokens
from unabridged.model import Block, Grid, Heading, Label, Lines, Mark, Note, Role, Span, Text, children
from unabridged.render.markdown import Renderer
from unabridged.render.selection import PartLike
from unabridged.render.view import View

COMMENTS, CHANGES, HIDDEN = "comments", "pending changes", "hidden items"
#: Tokens are estimated on so much of the start, and then on this share of the text, spread evenly.
_FIRST_SAMPLE_CHARS = 100_000
_SAMPLED_SHARE = 0.02
_HIDDEN_PARTS = ("hidden sheet", "hidden slide")
_COUNTED_AS = {Mark.INSERTED: CHANGES, Mark.DELETED: CHANGES, Mark.HIDDEN: HIDDEN}


class Survey:
    """Stops when the monotonic clock shows `until`."""

    def __init__(self, parts: Sequence[PartLike] = (), until: float = math.inf) -> None:
        self.characters = 0
        self.counts: Counter[str] = Counter()
        self.parts_read = 0
        #: By the index of their part.
        self.headings: dict[int, list[Block]] = {}
        self._sampled_characters = self._sampled_tokens = 0
        self._hidden_lines: set[tuple[str, str, int]] = set()
        self._in_hidden_part = False
        self.is_whole = self._run(parts, until)

    @property
    def tokens(self) -> int:
        return round(self._sampled_tokens * self.characters / (self._sampled_characters or 1))

    def _run(self, parts: Sequence[PartLike], until: float) -> bool:
        renderer = Renderer(View())
        for part in parts:
            self._in_hidden_part = False
            for piece in renderer.all_pieces(self._counted(part.blocks())):
                self._measure(piece.text + "\n" * piece.apart)
                if time.monotonic() > until:
                    return False
            self.parts_read += 1
        return True

    def _measure(self, text: str) -> None:
        self.characters += len(text)
        if self._sampled_characters < _FIRST_SAMPLE_CHARS + self.characters * _SAMPLED_SHARE:
            self._sampled_characters += len(text)
            self._sampled_tokens += estimate_tokens(text)

    def _counted(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Heading | Lines) and block.level:
                self.headings.setdefault(self.parts_read, []).append(block)
            if isinstance(block, Label) and block.text in _HIDDEN_PARTS:
                self.counts[HIDDEN] += 1
                self._in_hidden_part = True
            self._count(block, frozenset([HIDDEN] if self._in_hidden_part and block.role is Role.HIDDEN else []))
            yield block

    def _count(self, block: Block, covered: frozenset[str]) -> None:
        """What is hidden or deleted as a whole counts once, whatever it holds."""
        whole = {Role.HIDDEN: HIDDEN, Role.DELETED: CHANGES}.get(block.role)
        if whole and whole not in covered and not (isinstance(block, Label) and block.text in _HIDDEN_PARTS):
            self.counts[whole] += 1
            covered |= {whole}
        if isinstance(block, Note) and block.role is Role.COMMENT:
            self.counts[COMMENTS] += 1
        elif isinstance(block, Text) and block.spans:
            self._count_spans(block.spans, covered)
        elif isinstance(block, Grid):
            lines = {(block.sheet, "row", row) for row in block.hidden_rows.intersection(block.numbers)}
            lines |= {(block.sheet, "column", column) for column in block.hidden_columns.intersection(block.columns)}
            self.counts[HIDDEN] += len(lines - self._hidden_lines)
            self._hidden_lines |= lines
        for child in children(block):
            self._count(child, covered)

    def _count_spans(self, spans: Sequence[Span], covered: frozenset[str]) -> None:
        """Spans of one mark that touch are one item, which a change of font has split."""
        ends: dict[Mark, int] = {}
        for span in sorted(spans):
            if (name := _COUNTED_AS.get(span.mark)) and name not in covered:
                self.counts[name] += span.start > ends.get(span.mark, -1)
                ends[span.mark] = max(span.end, ends.get(span.mark, 0))
