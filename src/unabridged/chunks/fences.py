"""Follows Markdown line by line, to tell what a cut before or after a line would leave open."""

import re

# CommonMark 4.5, also inside a quotation, a note or a list item. A backtick fence has no backtick after it.
_FENCE = re.compile(r"([> ]*(?:(?:[-+*]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)
# GFM 4.10: the delimiter row.
_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+\n")


class Fences:
    def __init__(self) -> None:
        self._opener = self._closer = self._fence = ""

    def around(self, line: str) -> tuple[str, str, bool]:
        """The fence that is open before the line, what closes the one open after it, and whether the line opens it."""
        opener, found = self._opener, _FENCE.match(line)
        if found and not opener:
            indent = re.sub("[^>]", " ", found[1])
            self._opener, self._closer, self._fence = line, f"{indent}{found[2]}\n", found[2]
        elif found and found[2].startswith(self._fence) and not found[3].strip() and not found[1].strip("> "):
            self._opener = self._closer = ""
        return opener, self._closer, bool(self._opener and not opener)


class PipeTables:
    def __init__(self) -> None:
        self._header = self._before = ""

    def around(self, line: str) -> tuple[str, bool]:
        """The header of the table that the line is a row of, and whether the line is part of that header."""
        before, self._before = self._before, line
        if "|" not in line:
            self._header = ""
        elif not self._header and "|" in before and _RULE.fullmatch(line):
            self._header = before + line
            return before, True
        return self._header, not self._header and line.startswith("|")
