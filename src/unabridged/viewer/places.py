"""From an address to where the page shows it."""

import re
from bisect import bisect_right
from collections import defaultdict

from unabridged.addresses import last_line
from unabridged.model import Grid, Lines
from unabridged.viewer.sections import Entry, Section

_ROW = re.compile(r"(.*![A-Z]+|(?:.*/)?L)(\d+)(?:[:-][A-Z]*\d+)?")


class Places:
    """Finds what an address falls in: a block, a row of one, or else a part."""

    def __init__(self, sections: list[Section]) -> None:
        self._sections = sections
        self.parts = {section.address: section for section in sections}
        self.entries = [entry for section in sections for entry in section.entries]
        self._blocks = {entry.address: entry for entry in reversed(self.entries)}
        self._rows: defaultdict[str, list[tuple[int, int, Entry]]] = defaultdict(list)
        for entry in self.entries:
            if isinstance(block := entry.block, Grid | Lines) and (row := _row(entry.address)):
                last = block.numbers[-1] if isinstance(block, Grid) else last_line(block)
                self._rows[row[0]].append((row[1], last, entry))
        for ranges in self._rows.values():
            ranges.sort(key=lambda item: item[0])

    def entry(self, address: str) -> Entry | None:
        if found := self._blocks.get(address) or self._blocks.get(re.sub(r":\d+$", "", address)):
            return found
        if not (row := _row(address)):
            return None
        ranges = self._rows[row[0]]
        index = bisect_right(ranges, row[1], key=lambda item: item[0]) - 1
        return ranges[index][2] if index >= 0 and row[1] <= ranges[index][1] else None

    def section(self, address: str) -> Section:
        """What lies in no part gets a section of its own."""
        for name in (address, address.rpartition("!")[0], address.rpartition("+")[0]):
            if name in self.parts:
                return self.parts[name]
        self._sections.append(Section(address))
        return self.parts.setdefault(address, self._sections[-1])


def _row(address: str) -> tuple[str, int] | None:
    """The sheet or text file, and the first row or line."""
    match = _ROW.fullmatch(address)
    return (match[1].rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), int(match[2])) if match else None
