"""The census of separated values: the fields that hold anything, counted by one pattern without making rows."""

import re

from unabridged.coverage.census import Census
from unabridged.coverage.tally import Tally
from unabridged.parsers.csv_dialect import PADDING, dialect_of, grammar, pieces
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares the reader's decoder, separator and rule for quotes, so it can't see a wrong choice of those."
)


def survey(source: Source) -> Census:
    return Census({"cells": lambda: Tally(cells=_filled_fields(source), sheets=1)}, _INDEPENDENCE)


def _filled_fields(source: Source) -> int:
    separator = source.shared(dialect_of).separator
    syntax = grammar(separator)
    outside = "".join(c for c in PADDING if c not in separator + "\n")
    blank = f'[{outside}]*+| *+(?:=?"[{PADDING}]*+"|"=""[{PADDING}]*+""") *+'
    # Each match is a filled field, with the blank ones before it. Those at the end give one empty match.
    filled = re.compile(f"(?:(?:{blank}){syntax.end})*+(?:{syntax.field}({syntax.end})|\\Z)")
    found = (filled.findall(piece.text) for piece in pieces(source))
    return sum(len(ends) - ends.count("") for ends in found)
