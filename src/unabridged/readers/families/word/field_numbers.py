"""Fills in fields that show a number, or refer to one, and store no result (ECMA-376 Part 1, 17.16.5).

What they show may depend on their own paragraph's number. So each leaves a placeholder in the paragraph's text, which
is replaced when the paragraph ends.
"""

import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from unabridged.model import Gap, Omission, Reason, Span
from unabridged.model.spans import TextBuilder
from unabridged.readers.families.word.fields import Instruction, ReferenceTarget, parse_instruction
from unabridged.readers.families.word.lists import ListMarker

if TYPE_CHECKING:
    from unabridged.readers.families.word.field_values import FieldValues
    from unabridged.readers.families.word.numbering import Language, ListCounters

_PLACEHOLDER = "\ufffc"
_OF_THE_BODY = frozenset({"SEQ", "STYLEREF"})
_NAMES = _OF_THE_BODY | {"AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "LISTNUM", "REF", "NOTEREF"}
#: A reference repeats no more than this many characters, so that the output stays in proportion to the file.
_LONGEST_REFERENCE = 500


class _OpenLine:
    def __init__(self) -> None:
        #: Each field, with the position of its placeholder if it has one.
        self.fields: list[tuple[int | None, Instruction]] = []
        #: By name: where each bookmark starts and ends.
        self.starts: dict[str, int] = {}
        self.ends: dict[str, int] = {}


class FieldNumbers:
    """Tracks the numbering fields, headings and bookmarks of one pass through one story.

    `bookmarks` gives the targets of references. A pass that is given None is the one that collects them, in `found`.
    """

    def __init__(self, bookmarks: Callable[[], Mapping[str, ReferenceTarget]] | None, in_body: bool = True) -> None:
        self._bookmarks = bookmarks
        self._in_body = in_body
        self.finds_bookmarks = bookmarks is None
        self.found: dict[str, ReferenceTarget] = {}
        #: The lines that need `close`.
        self.open: dict[TextBuilder, _OpenLine] = {}
        #: By level: the latest heading, and its place among all headings.
        self._headings: dict[int, tuple[int, ReferenceTarget]] = {}
        self._heading_count = 0

    @cached_property
    def counters(self) -> "ListCounters":
        """The counters of the story's lists, which LISTNUM fields advance too."""
        from unabridged.readers.families.word.numbering import ListCounters

        return ListCounters()

    def stored(self, line: TextBuilder, code: str) -> None:
        """Records a field that has a stored result. A SEQ field still advances its sequence."""
        if code.lstrip()[:3].upper() == "SEQ" and (instruction := parse_instruction(code)).name == "SEQ":
            self.count(line, instruction)

    def count(self, line: TextBuilder, sequence: Instruction) -> None:
        self._line(line).fields.append((None, sequence))

    def placeholder(self, line: TextBuilder, instruction: Instruction) -> str:
        """Records a field that has no result. Returns the placeholder to add to the line, if any."""
        if instruction.name not in _NAMES or (instruction.name == "STYLEREF" and not self._in_body):
            return ""  # in a header it changes from page to page, as the page's number does
        is_hidden = instruction.name == "SEQ" and "h" in instruction.switches and "*" not in instruction.switches
        self._line(line).fields.append((None if is_hidden else line.length, instruction))
        return "" if is_hidden else _PLACEHOLDER

    def start_bookmark(self, line: TextBuilder, name: str, position: int | None = None) -> None:
        if self.finds_bookmarks:
            self._line(line).starts[name.lower()] = line.length if position is None else position

    def end_bookmark(self, line: TextBuilder, name: str, to_the_end: bool = False) -> None:
        if self.finds_bookmarks:
            self._line(line).ends[name.lower()] = sys.maxsize if to_the_end else line.length

    def heading(self, level: int, text: str, item: ListMarker | None = None) -> None:
        self._heading_count += 1
        self._headings[level] = self._heading_count, self._target(text, item)

    def close(
        self, line: TextBuilder, text: str, spans: list[Span], level: int, item: ListMarker | None, language: "Language"
    ) -> tuple[str, list[Span], list[Gap]]:
        """Fills a paragraph's placeholders, and returns its new text, its spans and any gaps.

        Call it for each heading and each line in `open`, after the paragraph's list has counted it.
        """
        if level and text.strip():
            self.heading(level, text, item)
        found = self.open.pop(line, None)
        if found is None:
            return text, spans, []
        paragraph = self._target(None, item)
        values, gaps = {}, []
        self._values.start_paragraph(level, paragraph.number, language)
        for position, instruction in found.fields:
            is_known = self._in_body or instruction.name not in _OF_THE_BODY
            value = self._values.of(instruction, is_first=not position) if is_known else None
            if position is not None:
                values[position] = _PLACEHOLDER if value is None and self.finds_bookmarks else value or ""
                gaps += [_unknown(instruction.name)] if value is None else []
        self._values.start_paragraph(0, None, str)  # `language` may point back at the story
        text, moved = _filled(text, values)
        for name, start in found.starts.items():
            start, end = moved(start), min(moved(found.ends.get(name, -1)), len(text))
            self.found.setdefault(name, paragraph._replace(text=_repeatable(text, start, end)))
        if level and text.strip():
            self._headings[level] = self._heading_count, paragraph._replace(text=_repeatable(text, 0, len(text)))
        kept = (span for span in spans if span.start == span.end or _is_left(span, moved))
        return text, [span._replace(start=moved(span.start), end=moved(span.end)) for span in kept], gaps

    @cached_property
    def _values(self) -> "FieldValues":
        from unabridged.readers.families.word.field_values import FieldValues

        return FieldValues(self.counters, self._headings, self._bookmarks or dict)

    def _line(self, line: TextBuilder) -> _OpenLine:
        return self.open.get(line) or self.open.setdefault(line, _OpenLine())

    def _target(self, text: str | None, item: ListMarker | None) -> ReferenceTarget:
        text = text and _repeatable(text, 0, len(text))
        if item is None or not item.label:
            return ReferenceTarget(text)
        number = self.counters.last
        return ReferenceTarget(text, item.label, number if number and number.label == item.label else None)


def _filled(text: str, values: Mapping[int, str]) -> tuple[str, Callable[[int], int]]:
    """The text with a value for the placeholder at each position, and what gives the new position for an old one."""
    places = list(values)
    growth = list(accumulate((len(value) - 1 for value in values.values()), initial=0))
    first, *rest = (text[after + 1 : end] for after, end in zip([-1, *places], [*places, len(text)], strict=True))
    filled = first + "".join(value + piece for value, piece in zip(values.values(), rest, strict=True))
    return filled, lambda position: position + growth[bisect_left(places, position)]


def _is_left(span: Span, moved: Callable[[int], int]) -> bool:
    return moved(span.start) < moved(span.end)


def _repeatable(text: str, start: int, end: int) -> str | None:
    if not 0 <= end - start <= _LONGEST_REFERENCE or _PLACEHOLDER in text[start:end]:
        return None
    return re.sub(r"\s", " ", text[start:end])


def _unknown(name: str) -> Gap:
    cause = f"the file stores no result for a {name} field, and we can't work it out"
    advice = "update the fields in Word, and save the file"
    return Gap(Omission("automatic number", Reason.UNSUPPORTED, cause=cause, advice=advice))
