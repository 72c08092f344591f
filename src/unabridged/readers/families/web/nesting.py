"""Refuses a page that nests so deep that the parser's work would grow with the square of its size."""

import re
from collections import Counter

from unabridged.errors import LimitError, Option, Remedy
from unabridged.limits import Limits, deepest, too_deep
from unabridged.parsers.html import VOID

# At the default of the limit `nesting`. The parser searches its open elements at each tag, and in each new block it
# makes a copy of every distinct formatting element that an earlier block left open (HTML 13.2.4.3).
MOST_OPEN, _MOST_COPIES = 10_000, 500_000

_FORMATTING = frozenset({"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_VOID = frozenset(f"{VOID} path use circle rect line polygon polyline ellipse stop".split())  # with SVG's shapes
# HTML 13.2.6.4.7: the start of one of these ends the last of its name.
_ENDS_ITS_LIKE = frozenset({"a", "p", "td", "th", "tr"})
# The start of an item ends the item before it, through any loose elements that were left open in that.
_ITEMS = {tag: group for group in (("li",), ("dd", "dt"), ("option",), ("rt", "rp")) for tag in group}
_LOOSE = _FORMATTING | {"a", "address", "div", "label", "p", "span", "sub", "sup"}
_CELLS = frozenset({"td", "th", "caption"})

# A tag, or else a comment or a script, in which "<" starts none.
_TAG = r"(?s)<(?:!--.*?(?:-->|\Z)|(script|style)\b.*?(?:</\1|\Z)|(/?)([a-z][\w:-]*+))"
_WITH_ATTRIBUTES = rf"(?i)<(?:{'|'.join(sorted(_FORMATTING))})[\s/][^<>]*"


def check_depth(markup: str, limits: Limits) -> None:
    tags, most_open, most_copies = markup.count("<"), deepest(limits, MOST_OPEN), deepest(limits, _MOST_COPIES)
    may_copy = tags * tags > 4 * most_copies and tags * len(set(re.findall(_WITH_ATTRIBUTES, markup))) > most_copies
    if not may_copy and tags <= most_open:
        return
    opened = _OpenElements()
    for found in re.finditer(_TAG, markup.lower()):
        if not (tag := found[3]):
            continue
        if found[2]:
            opened.end(tag)
            continue
        opened.start(tag, found)
        if len(opened.stack) > most_open:
            raise too_deep("the page nests its elements", limits, MOST_OPEN)
        if opened.copies > most_copies:
            raise LimitError(
                f"the page leaves so many formatting tags open that it would need more than {most_copies:,} copies of "
                "them. If you trust the file, raise the limit: --limit nesting=N, or Limits(nesting=N).",
                remedy=Remedy(Option.LIMIT, "nesting"),
            )


class _OpenElements:
    """A rough copy of the parser's stack."""

    def __init__(self) -> None:
        self.stack: list[re.Match[str]] = []
        self.copies = 0
        self._counts: Counter[str] = Counter()
        self._firm = [""]  # the names of those that are not loose
        self._left_open: dict[str, str] = {}  # their names, by their whole start tags

    def start(self, tag: str, found: re.Match[str]) -> None:
        if tag in _ENDS_ITS_LIKE:
            self.end(tag)
        elif self._firm[-1] in _ITEMS.get(tag, ()):
            self.end(self._firm[-1])
        if tag not in _VOID:
            self.stack.append(found)
            self._counts[tag] += 1
            if tag not in _LOOSE:
                self._firm.append(tag)

    def end(self, tag: str) -> None:
        if not self._counts[tag]:
            if self._left_open and next(reversed(self._left_open.values())) == tag:
                self._left_open.popitem()  # it comes late, as in <p><b>one<p>two</b>
            return
        closed = ""
        while closed != tag:
            found = self.stack.pop()
            self._counts[closed := found[3]] -= 1
            if closed not in _LOOSE:
                self._firm.pop()
            if closed in _CELLS:
                self._left_open.clear()
            elif closed in _FORMATTING and closed != tag:
                self._left_open[_start_tag(found)] = closed
        self.copies += len(self._left_open)


def _start_tag(found: re.Match[str]) -> str:
    whole = re.compile(_WITH_ATTRIBUTES).match(found.string, found.start())
    return (whole or found)[0]
