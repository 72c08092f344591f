"""A web page whose changes are written as `del` and `ins` (HTML 4.7), for an editor to accept or reject."""

from collections.abc import Mapping, Sequence

from unabridged.source import Source
from unabridged.template.html import HtmlReport
from unabridged.template.html.tables import RowEditor
from unabridged.template.html.tokens import RAW
from unabridged.template.model import UNTRACKED, Edit, Element, Passage, Patch, Table

#: Elements that can hold no other element.
_TEXT_ONLY = RAW | {"select", "optgroup", "option"}


class TrackedHtmlReport(HtmlReport):
    """A web page in which each old value stays, struck out, before the new one."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._notes: list[str] = []

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> Sequence[Patch]:
        old, tag = passage.text[start:end], passage.element.tag
        if old == text:
            return ()
        if tag in _TEXT_ONLY:
            self._notes.append(f"<{tag}> can hold no markup, so {old!r} became {text!r} untracked.")
            return super().replaced(passage, start, end, text)
        return self._passages.marked(passage, start, end, text, ("del", "ins"))

    def with_rows(self, table: Table, first: int, last: int, rows: Sequence[Sequence[str]]) -> Sequence[Patch]:
        return RowEditor(self._tree, self._passages, self._rows[table], self.replaced).replaced(first, last, rows)

    def with_pictures(self, pictures: Mapping[Element, bytes]) -> Edit:
        edit = super().with_pictures(pictures)
        return edit._replace(warnings=[*edit.warnings, UNTRACKED.format("a picture")])

    def warnings(self, patches: Sequence[Patch]) -> Sequence[str]:
        return [*self._notes, *super().warnings(patches)]
