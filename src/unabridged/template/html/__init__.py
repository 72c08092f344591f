"""A web page as a `Report`."""

from collections.abc import Mapping, Sequence
from typing import Literal

from unabridged.errors import UsageError
from unabridged.source import Source
from unabridged.template.html import asides, images, unbound
from unabridged.template.html.page import Page
from unabridged.template.html.passages import Passages
from unabridged.template.html.rows import Rows
from unabridged.template.html.tables import read_tables
from unabridged.template.html.tree import DRAWINGS, Tree
from unabridged.template.model import Aside, ChartData, Edit, Element, Passage, Patch, Report, Table
from unabridged.template.patches import applied

_NO_CHART = "a web page's charts are drawn by scripts or as pictures, and take no data. Replace the picture."


def read(source: Source) -> Report:
    return _WebPage(source)


class _WebPage:
    def __init__(self, source: Source) -> None:
        self._tree = Tree(Page(source))
        self._passages = Passages(self._tree)
        self._rows = read_tables(self._tree, self._passages.all, source.options.limits)
        self.format: Literal["office", "html"] = "html"
        self.root = self._tree.root
        self.passages: Sequence[Passage] = self._passages.all
        self.tables: Sequence[Table] = list(self._rows)
        self.drawings: Sequence[Element] = [element for element in self._tree.elements if element.tag in DRAWINGS]

    def asides(self) -> Sequence[Aside]:
        return list(asides.read(self._tree))

    def sources(self) -> Mapping[str, tuple[str, int, int]]:
        return {}

    def parts(self) -> Mapping[str, bytes]:
        return {"": self._tree.page.data}

    def twins(self, passage: Passage) -> Sequence[Passage]:
        return ()

    def replaced(self, passage: Passage, start: int, end: int, text: str) -> Sequence[Patch]:
        return self._passages.replaced(passage, start, end, text)

    def with_rows(self, table: Table, first: int, last: int, rows: Sequence[Sequence[str]]) -> Sequence[Patch]:
        return Rows(self._tree, self._passages, self._rows[table]).replaced(first, last, rows)

    def chart(self, drawing: Element) -> ChartData:
        raise UsageError(_NO_CHART)

    def with_chart(self, drawing: Element, data: ChartData) -> Edit:
        raise UsageError(_NO_CHART)

    def picture(self, drawing: Element) -> bytes | None:
        return images.read(self._tree, drawing)

    def with_pictures(self, pictures: Mapping[Element, bytes]) -> Edit:
        return images.replace(self._tree, pictures)

    def cautions(self, patches: Sequence[Patch]) -> Sequence[str]:
        return list(unbound.cautions(self._tree, self._passages.bound | {table.element for table in self.tables}))

    def patched(self, patches: Sequence[Patch], parts: Mapping[str, bytes | None]) -> bytes:
        return applied(self._tree.page.data, patches)
