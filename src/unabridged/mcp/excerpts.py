"""Cuts a passage of Markdown down to what matters for a question."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from unabridged.find.columns import NARROW_COLUMNS, chosen_columns
from unabridged.mcp.replies import size
from unabridged.retrieval import languages, question, tokenizer

RULE = re.compile(r"(?m)^\|[|: -]*-[|: -]*$")
#: A long line is cut between sentences, or else between words.
_PIECE = re.compile(r".{1,300}(?:\Z|(?<=[.;。！？])\s*)|.{1,300}\s|.{1,300}")
_COLUMN_LETTERS = re.compile(r"\|  \|(?: [A-Z]+ \|)+")
#: The rows under a sheet's column letters that are taken for its header.
_SHEET_HEADER_ROWS = 2

WordCounter = Callable[[str], int]


def word_counter(asked: str, sample: str) -> WordCounter:
    """A function that counts the question's words in a text, which is in the language of `sample`."""
    language = languages.language_of([sample])
    stemmed = languages.stemmer_of(language)
    words = question.parse(asked, stemmed, languages.STOP_WORDS[language]).words

    def count(text: str) -> int:
        tokens = f" {' '.join(tokenizer.TOKEN.findall(tokenizer.indexed(text, stemmed)))} "
        return sum(f" {word} " in tokens for word in words)

    return count


def asked_columns(header: Sequence[str], cells: Sequence[str], count: WordCounter) -> list[int]:
    """The columns of a row that matter, where those with the question's words in header or cell count as matched."""
    counts = [count(f"{title} {cell}") for title, cell in zip(header, cells, strict=True)]
    return chosen_columns(cells, sorted((at for at, words in enumerate(counts) if words), key=lambda at: -counts[at]))


def quoted(text: str) -> list[str]:
    """The lines as a quotation, so that none can pass for ours."""
    return [f"> {line}".rstrip() for line in text.splitlines()]


def excerpt(text: str, count: WordCounter, chars: int, lines: int) -> list[str]:
    """The piece with most of the question's words and as many around it as fit, quoted. A row has its header."""
    pieces = [part for line in text.splitlines() for part in ([line] if line[:1] == "|" else _PIECE.findall(line))]
    if not pieces:
        return []
    best = max(range(len(pieces)), key=lambda at: count(pieces[at]))
    table = _table_around(pieces, best)
    header = list(table[:1])
    if table and _COLUMN_LETTERS.fullmatch(pieces[table[0]]):
        header += table[2 : 2 + _SHEET_HEADER_ROWS]
    if table:
        if best in header:  # the next best is a row
            best = max((at for at in table[2:] if at not in header), key=lambda at: count(pieces[at]), default=best)
        _narrow(pieces, table, header, best, count)
    around = sorted(range(len(pieces)), key=lambda at: best - at + 0.5 if at < best else at - best)
    chosen = [best, *header]
    for at in around:
        if size(shown := _shown(pieces, [*chosen, at])) > chars or len(shown) > lines:
            return _shown(pieces, chosen) if at != best else []
        chosen.append(at)
    return _shown(pieces, chosen)


def _table_around(pieces: Sequence[str], at: int) -> range:
    """The lines of the table that holds this one, from its header on. Empty if there is none."""
    rules = [line for line, piece in enumerate(pieces) if line and RULE.match(piece)]
    for rule, following in pairwise([*rules, len(pieces) + 1]):
        rows = list(takewhile(lambda line: line[:1] == "|", pieces[rule : following - 1]))
        if at in (table := range(rule - 1, rule + len(rows))):
            return table
    return range(0)


def _narrow(pieces: list[str], table: range, header: Sequence[int], best: int, count: WordCounter) -> None:
    """Leave in a wide table's lines only the columns that matter in its best row."""
    rows = {at: pieces[at][2:-2].split(" | ") for at in table}
    if len(rows[best]) > NARROW_COLUMNS and len(set(map(len, rows.values()))) == 1:
        titles = list(map(" ".join, zip(*(rows[at] for at in header), strict=True)))
        columns = asked_columns(titles, rows[best], count)
        for at in (at for at in table if not RULE.match(pieces[at])):
            pieces[at] = f"| {' | '.join(rows[at][column] for column in columns)} |"


def _shown(pieces: Sequence[str], chosen: Sequence[int]) -> list[str]:
    lines, before = [], -1
    for at in sorted(at for at in set(chosen) if not RULE.match(pieces[at])):
        lines += ["> …"] * any(not RULE.match(piece) for piece in pieces[before + 1 : at]) + quoted(pieces[at])
        before = at
    return lines
