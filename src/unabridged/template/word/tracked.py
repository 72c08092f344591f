"""A Word report whose changes are written as tracked changes, for an editor to accept or reject."""

import datetime
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, filterfalse

from unabridged.source import Source
from unabridged.template.model import UNTRACKED, ChartData, Edit, Element, Kind, Passage, Patch, Piece, Table
from unabridged.template.word import rows as word_rows
from unabridged.template.word.report import WordReport
from unabridged.template.word.revisions import ID, Cut, Revisions
from unabridged.template.word.text import Slice

#: What may lie between two parts of a value that still stand side by side: no bookmark, link, field or note.
_SEAM = re.compile(rb"(?:\s|</?(?:\w+:)?(?:r|t|rPr|rPrChange|proofErr|lastRenderedPageBreak)\b[^>]*>)*")
_RUN_PROPERTIES = re.compile(rb"<((?:\w+:)?rPr)>.*?</\1>", re.DOTALL)
_NEW_RUN = re.compile(rb"<((?:[^\s/>:]+:)?r)>.*</\1>", re.DOTALL)


class TrackedWordReport(WordReport):
    """Gathers the changes that can be tracked, and writes them in `patched`, because several may split one run.

    So `replaced` and `with_rows` return only the patches that can't be tracked.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        parts = self.parts()
        used = {int(id) for name in parts if name.endswith(".xml") for _, id in ID.findall(parts[name])}
        ids = filterfalse(used.__contains__, count(1))
        date = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._revisions = {part: Revisions(part, parts[part], ids, date) for part in self._editors}
        self._linked_controls = {control.element: control.name for control in self._found.linked}
        self._cuts: dict[Element, dict[Piece, list[Cut]]] = defaultdict(lambda: defaultdict(list))
        self._marks: list[Patch] = []
        self._notes: list[str] = []

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> Sequence[Patch]:
        if not (plain := super().replaced(passage, start, end, text)):
            return ()
        part = passage.element.part
        copies = [(p, self._editors[part].divided(p, start, end, text)) for p in (passage, *self.fallbacks(passage))]
        if obstacle := self._obstacle(passage, [old.piece for old, _ in copies[0][1]]):
            self._notes.append(f"{obstacle}, so {passage.text[start:end]!r} became {text!r} untracked.")
            return plain
        if not passage.pieces:
            new = self._revisions[part].new
            self._marks += [p._replace(data=_NEW_RUN.sub(lambda run: new(run[0]), p.data)) for p in plain]
        for _, shares in copies:
            self._cut(self.parts()[part], shares)
        return ()

    def with_rows(self, table: Table, first: int, last: int, rows: Sequence[Sequence[str]]) -> Sequence[Patch]:
        tracking = word_rows.Tracking(self._revisions[table.element.part], super().replaced, self._marks)
        return word_rows.with_rows(self, table, first, last, rows, tracking)

    def with_chart(self, drawing: Element, data: ChartData) -> Edit:
        edit = super().with_chart(drawing, data)
        return edit._replace(warnings=[*edit.warnings, UNTRACKED.format("a chart")])

    def with_pictures(self, pictures: Mapping[Element, bytes]) -> Edit:
        edit = super().with_pictures(pictures)
        return edit._replace(warnings=[*edit.warnings, UNTRACKED.format("a picture")])

    def warnings(self, patches: Sequence[Patch]) -> Sequence[str]:
        has_tracked = [Patch("", 0, 0, b"")] if self._cuts or self._marks else []
        return [*self._notes, *super().warnings([*patches, *has_tracked])]

    def patched(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        of_runs = [patch for run, cuts in self._cuts.items() for patch in self._revisions[run.part].in_run(run, cuts)]
        return self._parts.rewritten([*self._completed(patches), *self._marks, *of_runs], parts)

    def _cut(self, data: bytes, shares: Sequence[tuple[Slice, str]]) -> None:
        """Delete the parts of an old value, and insert the new one after them, so that each reads as a whole."""
        waiting: list[tuple[Element, str]] = []
        for index, ((piece, start, end), text) in enumerate(shares, 1):
            waiting += [(piece.run, text)] if text else []
            between = data[piece.end : shares[index][0].piece.start] if index < len(shares) else None
            goes_on = between is not None and _SEAM.fullmatch(_RUN_PROPERTIES.sub(b"", between))
            self._cuts[piece.run][piece].append(Cut(start, end, () if goes_on else waiting))
            waiting = waiting if goes_on else []

    def _obstacle(self, passage: Passage, pieces: Sequence[Piece]) -> str:
        """Why a change to these pieces of a passage can't be tracked, or nothing."""
        if not all(map(_lies_in_run, pieces)):
            return "the text lies in markup that Word does not track"
        for element in [piece.run for piece in pieces] or [passage.element]:
            holder: Element | None = element
            while holder and holder not in self._linked_controls:
                holder = holder.parent
            if holder:
                return f"the content control {self._linked_controls[holder]!r} is linked to XML data"
        return ""


def _lies_in_run(piece: Piece) -> bool:
    """Whether text lies directly in a run, and not in something inside one, such as `mc:AlternateContent`."""
    inner = piece.run.children
    at = bisect_right(inner, piece.start, key=lambda child: child.start)
    return piece.run.kind is Kind.RUN and not (at and piece.start < inner[at - 1].end)
