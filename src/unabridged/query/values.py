"""Types a table's columns. A column is decided as a whole, and each distinct text in it is parsed once."""

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import cast

from unabridged.query.literals import MOST_DIGITS, Number, is_blank, is_null, parse_date, parse_number
from unabridged.query.table import ColumnType, Value

_PLAIN = rf"-?(?:0|[1-9][0-9]{{0,{MOST_DIGITS - 1}}}+)"
#: These match a column's distinct texts, each followed by a line end.
_are_integers = re.compile(rf"(?:{_PLAIN}\n)*+").fullmatch
_are_decimals = re.compile(rf"(?:{_PLAIN}(?:\.[0-9]++)?\n)*+").fullmatch
_shows_point = re.compile(r"(?m)\.(?![0-9]{3}$)|^-?(?:0|[0-9]{4,})\.").search
#: Finds the texts that may be numbers or dates: short ones with a digit, and no long word before it but a month's.
_candidates = re.compile(r"(?m)^(?:[^\d\n]{0,6}\d.{0,59}|\w{3,10}\.? \d\d?\w{0,2},? \d\d.{0,25})$").findall
_TRUTH = {"true": True, "false": False}
_LARGEST_INTEGER = 2**63 - 1
#: A column of text with a smaller share of numbers is plain text.
_MIXED_SHARE = 0.2


class Clock(str):
    """A sheet's time or duration as it is shown, with the days that the sheet stores."""

    days: float


@dataclass(slots=True)
class Column:
    """A column's typed values, with what a user must be told of them."""

    type: ColumnType
    values: Sequence[Value]
    #: The numbers of a mixed column.
    numbers: Sequence[Value] = ()
    currency: str = ""
    #: Each is a clause that follows the column's name.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class DecimalMarks:
    """What a document has shown of its decimal mark."""

    #: The marks that its tables so far leave no doubt of.
    shown: set[str] = field(default_factory=set)
    #: Whether it is a CSV file with semicolons, as are written where the comma is the decimal mark.
    suggests_comma: bool = False


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.{MOST_DIGITS}g}"
    return value.isoformat() if isinstance(value, datetime.date) else "" if value is None else str(value)


def typed_columns(names: Sequence[str], cells: Sequence[Sequence[Value]], marks: DecimalMarks) -> list[Column]:
    """The columns, from cells that are text or stored values. `marks` learns from them."""
    parsed = [_ParsedColumn(name, column) for name, column in zip(names, cells, strict=True)]
    shown = {mark for column in parsed if column.is_numeric for mark in column.marks}
    marks.shown |= shown
    return [column.typed(DecimalMarks(shown) if shown else marks) for column in parsed]


class _ParsedColumn:
    """A column whose texts are parsed, and whose decimal mark may be left to its table."""

    def __init__(self, name: str, cells: Sequence[Value]) -> None:
        self._name = name
        self._cells = cells
        self._kinds = set(map(type, cells)) - {type(None)}
        self._stored = self._kinds - {str, Clock}
        self._texts: set[str] = set()
        if self._kinds != self._stored:
            filled = set(cells) - {None}
            self._texts = {c for c in filled if isinstance(c, str)} if self._stored else cast(set[str], filled)
        self._convert: Callable[[str], int | float] | None = None
        self._numbers: dict[str, Number] = {}
        self._candidates: list[str] = []
        #: The decimal marks that some cell leaves no doubt of.
        self.marks: set[str] = set()
        self._parse()
        others = () if self._convert else (text for text in self._texts if text not in self._numbers)
        has_numbers = bool(self._convert or self._numbers or self._stored)
        self.is_numeric = has_numbers and self._stored <= {int, float} and all(map(is_blank, others))

    def _parse(self) -> None:
        if not self._texts:
            return
        lines = "\n".join([*self._texts, ""])
        is_line_each = lines.count("\n") == len(self._texts)
        if is_line_each and _are_integers(lines):
            self._convert = int
        elif is_line_each and _are_decimals(lines) and _shows_point(lines):
            self._convert, self.marks = float, {"."}
        else:
            self._candidates = [text for text in _candidates(lines) if text in self._texts]
            self._numbers = {text: number for text in self._candidates if (number := parse_number(text))}
            self.marks = {mark for n in self._numbers.values() if len(n.readings) == 1 for mark in n.readings}

    def typed(self, marks_around: DecimalMarks) -> Column:
        if self._convert:
            return _numeric(self._replaced(zip(self._texts, map(self._convert, self._texts), strict=True)))
        if not self.is_numeric and (column := self._dates() or self._booleans()):
            return column
        if not (self._numbers or self._stored & {int, float} or Clock in self._kinds):
            return self._text()
        column = Column(ColumnType.MIXED, ())
        numbers = self._read_numbers(marks_around, column)
        currencies = sorted({number.currency for number in self._numbers.values()} - {""})
        if len(currencies) > 1:
            column.notes.append(f"has several currencies: {', '.join(currencies)}")
        elif self.is_numeric and len(self.marks) < 2 and all(map(is_null, self._texts - self._numbers.keys())):
            typed = _numeric(numbers)
            column.type, column.values = typed.type, typed.values
            column.currency = "".join(currencies)
            return column
        if Clock in self._kinds:
            numbers = [c.days if isinstance(c, Clock) else n for c, n in zip(self._cells, numbers, strict=True)]
            column.notes.append("has times, whose numbers are in days")
        column.numbers = [number if type(number) in (int, float) else None for number in numbers]
        count, filled = (len(numbers) - values.count(None) for values in (column.numbers, self._cells))
        if (count < _MIXED_SHARE * filled and not self.is_numeric) or self._are_identifiers():
            return self._text()
        column.values = self._text().values
        if others := sorted(text for text in self._texts - self._numbers.keys() if not is_null(text)):
            column.currency = currencies[0] if len(currencies) == 1 else ""
            column.notes += [] if Clock in self._kinds else [f"keeps its text, since {others[0][:40]!r} is no number"]
        return column

    def _replaced(self, values: Iterable[tuple[str, Value]]) -> Sequence[Value]:
        """The cells, with these values for their texts, and None for any other text."""
        if not self._texts:
            return self._cells
        by_text: dict[Value, Value] = dict(values)
        if not self._stored:
            return list(map(by_text.get, self._cells))
        return [by_text.get(cell) if isinstance(cell, str) else cell for cell in self._cells]

    def _text(self) -> Column:
        if self._kinds <= {str}:
            return Column(ColumnType.TEXT, self._cells)
        return Column(ColumnType.TEXT, [as_text(cell) or None for cell in self._cells])

    def _are_identifiers(self) -> bool:
        """Whether all is bare digits, some of which are no number for their leading zero or their length."""
        digits = {text for text in self._texts if not is_blank(text)}
        return not self._numbers.keys() >= digits and all(map(str.isdecimal, digits))

    def _booleans(self) -> Column | None:
        if not (self._stored <= {bool} and all(text.lower() in _TRUTH or is_null(text) for text in self._texts)):
            return None
        truths = [(text, _TRUTH[text.lower()]) for text in self._texts if text.lower() in _TRUTH]
        return Column(ColumnType.BOOLEAN, self._replaced(truths)) if truths or self._stored else None

    def _dates(self) -> Column | None:
        if not (self._stored <= {datetime.date, datetime.datetime} and (self._stored or self._candidates)):
            return None
        dates = {}
        for text in self._texts:
            if found := parse_date(text):
                dates[text] = found
            elif not is_null(text):
                return None
        orders = [order for order in ("dmy", "mdy") if all(order in found for found in dates.values())]
        if not orders or any(found[orders[0]] != found[orders[-1]] for found in dates.values()):
            notes = ["keeps its text, since its dates don't show whether the day or the month is first"]
            return Column(ColumnType.TEXT, self._text().values, notes=notes)
        notes = []
        if short := [text for text in dates if not re.search(r"\d{4}", text.partition(":")[0])]:
            if self._may_be_no_dates(short):
                notes = ["keeps its text, since it may be dates with years of two digits, or something else"]
                return Column(ColumnType.TEXT, self._text().values, notes=notes)
            notes.append("has years of two digits, which are read as 1969 to 2068")
        if any(re.search(r":\d\d.*(?:Z|UTC|[-+][\d:]+)$", text) for text in dates):
            notes.append("has times with a zone, which are given in UTC")
        values = self._replaced((text, found[orders[0]]) for text, found in dates.items())
        if datetime.datetime not in set(map(type, values)):
            return Column(ColumnType.DATE, values, notes=notes)
        moments = [datetime.datetime(v.year, v.month, v.day) if type(v) is datetime.date else v for v in values]
        return Column(ColumnType.DATETIME, moments, notes=notes)

    def _may_be_no_dates(self, texts: Sequence[str]) -> bool:
        """Whether dates with short years could as well be versions (1.3.24), or have their year first (24-01-15)."""
        if all(re.fullmatch(r"[1-9]\d?\.[1-9]\d?\.\d\d", text) for text in texts):
            return not re.search(r"(?i)dat[eu]|day|tag|fecha", self._name)
        if not all(re.match(r"\d\d\D(?:0\d|1[012])\D(?:[012]\d|3[01])", text) for text in texts):
            return False
        return len({text[:2] for text in texts}) < len({text[6:8] for text in texts})

    def _read_numbers(self, marks_around: DecimalMarks, column: Column) -> Sequence[Value]:
        """The cells with their texts read as numbers. What had to be assumed is told to `column`."""
        numbers, marks = self._numbers, self.marks or marks_around.shown
        unsure = sorted(text for text, number in numbers.items() if len(set(number.readings.values())) > 1)
        dotted = [numbers[text] for text in unsure if "." in numbers[text].digits]
        suggests_comma = marks_around.suggests_comma or any(number.currency == "€" for number in dotted)
        mark = "," if marks == {","} or (not marks and suggests_comma) else "."
        if len(self.marks) > 1:
            column.notes.append("keeps its text, since it has both decimal points and decimal commas")
            return self._replaced((t, next(iter(numbers[t].readings.values()))) for t in numbers.keys() - unsure)
        if unsure and not self.marks:
            reading = f"has {unsure[0]}, which is read as {as_text(numbers[unsure[0]].readings[mark])}"
            if len(marks) > 1 or (not marks and (dotted or suggests_comma)):
                column.doubts.append(f"{reading}, though nothing shows which mark is the decimal one")
            elif mark == ",":
                column.notes.append(f"{reading}, since other columns have decimal commas")
            elif not marks and not any(number.currency in ("$", "£") for number in numbers.values()):
                column.notes.append(reading)
        values = {text: number.readings[mark] for text, number in numbers.items()}
        if any(number.currency and re.search(r"\^\d\d$", text) for text, number in numbers.items()):
            column.doubts.append("has two raised digits after a price, which are read as its cents but may mark a note")
        if any(number.power > 0 for number in numbers.values()):
            column.notes.append("has amounts with their own scale, which are multiplied out: $4.2m is 4200000")
        if any(number.is_percentage for number in numbers.values()):
            self._read_percentages(values, mark, column)
        return self._replaced(values.items())

    def _read_percentages(self, values: dict[str, int | float], mark: str, column: Column) -> None:
        """Scales the bare figures of a column of percentages. Accounts print the sign in its first row and totals."""
        numbers = self._numbers
        bare = [text for text, number in numbers.items() if not number.is_percentage]
        if not bare:
            column.notes.append("has percentages, as fractions: 12% is 0.12")
            return
        texts = [cell for cell in self._cells if isinstance(cell, str) and cell in numbers]

        def may_follow(signed: str, text: str) -> bool:
            places = {len(numbers[one].digits.partition(mark)[2]) for one in (signed, text)}
            is_bare = not (numbers[text].currency or numbers[text].power)
            return numbers[signed].is_percentage and is_bare and len(places) == 1 and abs(values[text]) < 1000

        is_named = re.search(r"(?i)%|percent", self._name)
        is_closed = numbers[texts[-1]].is_percentage and mark in texts[-1] and all(abs(values[t]) <= 100 for t in bare)
        if (is_named or is_closed) and all(may_follow(texts[0], text) for text in bare):
            values.update({text: float(f"{values[text]:f}e-2") for text in bare})
            told = column.notes if is_named else column.doubts
            told.append("has a percent sign in some rows only, and is read as percentages in all: 12 is 0.12")
        elif any(may_follow(above, text) for above, text in pairwise(texts)):
            column.doubts.append(
                "has bare figures under a percentage, which are read as written but may be percentages"
            )
        else:
            column.notes.append("has both amounts and percentages; 12% is 0.12")


def _numeric(values: Sequence[Value]) -> Column:
    kinds = set(map(type, values))
    if int in kinds and max(map(abs, filter(None, cast(Sequence[float], values))), default=0) > _LARGEST_INTEGER:
        kinds.add(float)
    if {int, float} <= kinds:  # or SQL would divide some rows as integers
        values = [None if value is None else float(value) for value in cast(Sequence[float | None], values)]
    return Column(ColumnType.NUMBER if float in kinds else ColumnType.INTEGER, values)
