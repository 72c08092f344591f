"""Separated values: the grammar of a field, and the choice of the separator.

RFC 4180 is the rule for quotes. A quote that breaks it is an ordinary character, so it can't take in later rows.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from unabridged.parsers.text import DecodedPiece, decode
from unabridged.source import Source

#: In the order in which they win a tie: the later ones are likelier to be part of a value.
SEPARATORS = {"\t": "tabs", "\x1f": "U+001F", "\x01": "U+0001", ";": "semicolons", "|": "bars", ",": "commas"}
#: White space, the NULs that pad a field or a file, and the end-of-file mark of DOS.
PADDING = " \t\n\v\f\0\x1a\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

_SAMPLE_CHARACTERS = 1 << 16
_SAMPLE_ROWS = 200
#: A quote that is still open after this many characters was never meant to open a field.
_LONGEST_FIELD = 1 << 25
#: Shares of the best score: to be considered at all, and to leave the choice in doubt.
_CONTENDS, _RIVALS = 0.5, 0.9

_DECLARATION = re.compile(r'("?)sep=([^"\n])\1[,;\t ]*(?:\n|\Z)', re.IGNORECASE)
_COMMA_NUMBER = re.compile(r"[^\w,]{0,4}\d[\d.' \xa0\u202f]*+,\d++(?:[eE][-+]?\d+)?[^\d,]{0,5}")
_GROUPED_NUMBER = re.compile(r"[^\w,]{0,4}\d{1,3}(?:,\d{3})++(?:\.\d+)?[^\d,]{0,5}")
#: Rare separators, which are never chosen.
_OTHER_MARKS = " ~^:"
_INSIDE_QUOTES = r'[^"]*+(?:""[^"]*+)*+'


class Grammar:
    """The patterns of fields and records for one separator, which is "" for a single column."""

    def __init__(self, separator: str) -> None:
        ends = re.escape(separator) + r"\n"
        space = "" if separator == " " else " *+"
        closing = rf'"{space}(?=[{ends}])'
        inner_quote = rf'(?<![{ends}])"[^"\n]*+'
        self.end = f"[{ends}]"
        self.quoted = f'{space}"{_INSIDE_QUOTES}{closing}'
        self.escaped = rf'{space}"(?:[^"\\\n]++|\\.)*+{closing}'  # as MySQL and PHP write a quote
        unescaped = rf'{space}"[^"\n]*+(?:{inner_quote}{inner_quote}){{1,32}}?{closing}'
        others = rf'{self.escaped}|{unescaped}|="[^"\n]*+{closing}|[^{ends}]*+'
        self.field = f"(?>{self.quoted}|{others})"
        self._settled = rf'(?>{self.quoted}|(?!{space}"{_INSIDE_QUOTES}\Z)(?:{others}))'
        self._separator = separator

    def settled_end(self, text: str) -> int:
        """The end of the last record that more text can't change. `text` is whole lines."""
        if '"' not in text:
            return len(text)
        record = self._settled
        if separator := re.escape(self._separator):
            step = rf'(?>(?:[^"\n]*{separator})?){self._settled}'  # over the fields without quotes at once
            record = f"{step}(?:{separator}{step})*+"
        found = re.match(rf'(?:[^"\n]*+\n|{record}\n)*+', text)
        return found.end() if found else 0

    def records(self, text: str) -> Iterator[list[str]]:
        """The fields as they are written, with their quotes."""
        record = []
        for found in re.finditer(f"({self.field})({self.end})", text):
            record.append(found[1])
            if found[2] == "\n":
                yield record
                record = []


grammar = cache(Grammar)


class Dialect(NamedTuple):
    """How a file separates its values."""

    separator: str
    width: int = 0  # of most rows, where that is known
    rival: str | None = None  # a separator that fits as well
    start: int = 0  # the characters of a `sep=` line


class _Fit(NamedTuple):
    """How well a separator splits the sample."""

    separator: str
    rows: list[list[str]]  # with each quoted field emptied
    width: int
    score: int


def dialect_of(source: Source) -> Dialect:
    """The separator that a `sep=` line names, else the one that gives the most rows of one width."""
    sample = _sample(source)
    if declared := _DECLARATION.match(sample):
        return Dialect(declared[2], _fit(sample[declared.end() :], declared[2]).width, start=declared.end())
    fits = [fit for separator in SEPARATORS if separator in sample and (fit := _fit(sample, separator)).score]
    if not fits:
        return Dialect("")
    fits = [fit for fit in fits if fit.score >= _CONTENDS * max(fit.score for fit in fits)]
    named = {"tsv": "\t", "tab": "\t", "psv": "|"}.get(source.suffix)
    marks = {fit.separator for fit in fits}
    evidence = {
        fit.separator: (fit.separator == named, _has_clean_row(fit, marks), _explains_commas(fit)) for fit in fits
    }
    best, *others = sorted(fits, key=lambda fit: (evidence[fit.separator], fit.score), reverse=True)
    if _may_be_one_column(best) and best.separator != named:
        return _column_or_table(best)
    close = (fit.separator for fit in others if fit.score >= _RIVALS * best.score)
    return Dialect(
        best.separator, best.width, next((s for s in close if evidence[s] == evidence[best.separator]), None)
    )


def pieces(source: Source) -> Iterator[DecodedPiece]:
    """The text after any `sep=` line, in pieces of whole records that end in a line break."""
    dialect = source.shared(dialect_of)
    syntax, skip = grammar(dialect.separator), dialect.start
    held: list[str] = []
    size = wanted = bad_bytes = offset = 0
    for piece in decode(source):
        held.append(piece.text[skip:])
        size, skip = size + len(held[-1]), max(skip - len(piece.text), 0)
        bad_bytes, offset = bad_bytes + piece.bad_bytes, offset if bad_bytes else piece.offset
        if size >= wanted and "\n" in held[-1]:
            text = "".join(held)
            lines_end = text.rfind("\n") + 1
            end = syntax.settled_end(text[:lines_end]) or (lines_end if size > _LONGEST_FIELD else 0)
            held, size = [text[end:]], size - end
            wanted = 2 * size  # so that a long field is scanned only a few times
            if end:
                yield DecodedPiece(text[:end], bad_bytes, offset)
                bad_bytes = 0
    if (rest := "".join(held).rstrip("\0\x1a")) or bad_bytes:
        yield DecodedPiece(rest.removesuffix("\n") + "\n", bad_bytes, offset)


def _sample(source: Source) -> str:
    text = ""
    for piece in decode(source):
        text += piece.text
        if len(text) > _SAMPLE_CHARACTERS:
            return text[: text.rfind("\n") + 1] or text + "\n"
    return text + "\n"


def _fit(sample: str, separator: str) -> _Fit:
    syntax = grammar(separator)
    is_quoted = re.compile(syntax.quoted).match
    rows = []
    for record in syntax.records(sample):
        if len(record) > 1 or record[0].strip():
            rows.append(['""' if '"' in field and is_quoted(field + "\n") else field for field in record])
        if len(rows) == _SAMPLE_ROWS:
            break
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    return _Fit(separator, rows, width, widths.total() + count)


def _has_clean_row(fit: _Fit, marks: set[str]) -> bool:
    """Whether some full row, as a rule the header, holds no other contender outside quotes."""
    return any(len(row) == fit.width and marks.isdisjoint("".join(row)) for row in fit.rows)


def _explains_commas(fit: _Fit) -> bool:
    """Whether the full rows have commas, and all are decimal commas."""
    fields = [field for row in fit.rows if len(row) == fit.width for field in row if "," in field]
    return bool(fields) and all(map(_COMMA_NUMBER.fullmatch, fields))


def _may_be_one_column(fit: _Fit) -> bool:
    """Whether the first row has no separator. A table's has, unless a title stands above it."""
    return len(fit.rows[0]) == 1 and fit.separator in ",;|"


def _column_or_table(fit: _Fit) -> Dialect:
    below = fit.rows[next(index for index, row in enumerate(fit.rows) if len(row) > 1) :]
    split = [row for row in below if len(row) > 1]
    if any('""' in row for row in split):
        return Dialect(fit.separator, fit.width)
    is_numbers = fit.separator == "," and all(_COMMA_NUMBER.fullmatch(",".join(row)) for row in split)
    is_prose = all(field.startswith(" ") for row in split for field in row[1:])
    is_uneven = len(split) == 1 or any(len(row) != fit.width for row in below)
    is_grouped = fit.separator == "," and all(_GROUPED_NUMBER.fullmatch(",".join(row)) for row in split)
    if is_numbers or ((is_prose or is_grouped) and is_uneven) or (len(split) < len(below) / 2 and fit.width == 2):
        return Dialect("", rival=fit.separator)
    is_ambiguous = is_prose or is_grouped or len(split) == 1 or _has_other_separator(fit)
    return Dialect(fit.separator, fit.width, "" if is_ambiguous else None)


def _has_other_separator(fit: _Fit) -> bool:
    """Whether a rare separator is as frequent in every row as in the first, which is then no title."""
    first, *others = ("".join(row) for row in fit.rows)
    return any(mark in first and all(row.count(mark) == first.count(mark) for row in others) for mark in _OTHER_MARKS)
