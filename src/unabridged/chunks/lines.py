"""Where the lines of a text file may be cut."""

from collections.abc import Iterable, Iterator

from unabridged.chunks.fences import Fences, PipeTables
from unabridged.chunks.units import Joint, Unit
from unabridged.model import Lines

_SENTENCE_ENDS = (".", "!", "?", "。", "\uff01", "\uff1f")


class LineMarks:
    """Finds the paragraphs in the lines of a text file, and in Markdown its fences and tables too."""

    def __init__(self, is_markdown: bool) -> None:
        self._is_markdown = is_markdown
        self._fences = Fences()
        self._tables = PipeTables()
        self._before = ""

    def marked(self, units: Iterable[Unit], block: Lines) -> Iterator[Unit]:
        for index, unit in enumerate(units):
            if self._is_markdown:
                unit.opener, unit.closer, unit.leads = self._fences.around(unit.text)
                if not (unit.opener or unit.closer):
                    unit.opener, unit.leads = self._tables.around(unit.text)
                    unit.is_row = bool(unit.opener)
            is_underline = index == 1 and not unit.text.strip("=- \n")  # CommonMark 4.3
            unit.leads = unit.leads or (block.level > 0 and (not index or is_underline))
            if self._before or unit.opener:
                unit.joint = Joint.SENTENCE if self._before.endswith(_SENTENCE_ENDS) else Joint.LINE
            self._before = unit.text.strip()
            yield unit
