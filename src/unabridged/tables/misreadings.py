"""The signs that a table was misread. Each check gives a doubt's cause, or an empty string."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, groupby, pairwise
from typing import NamedTuple

from unabridged.model import Cell, Mark, Table, Text
from unabridged.model.headers import column_paths, header_height, shown_columns
from unabridged.tables.amounts import is_amount, is_currency, is_nil, is_period, is_year, value_of
from unabridged.tables.totals import failed_total

#: Only this many rows at the top of a stored table are looked at. A page holds fewer.
_MOST_ROWS = 200
#: In characters: a longer text is no run of amounts, and only so much of one is quoted.
_LONGEST_RUN, _QUOTED = 200, 40
#: The share of its rows that a column fills, if it is no aside in a few of them.
_LEAST_FILL = 0.25
#: What a count, a year or a note's mark does not have: grouped digits, decimals, or a currency's sign.
_is_money = re.compile(r"\d[.,]\d|[$£¥\u20a0-\u20bf]").search
#: The same, or a loss in brackets, but no rate, which may well head a column.
_is_datum = re.compile(r"(?!.*%)(?:.*(?:\d[.,]\d|[$£¥\u20a0-\u20bf])|\(\d{3}\))").match
_has_groups = re.compile(r"\d,\d{3}(?!\d)|[$£¥\u20a0-\u20bf]").search
_year_in = re.compile(r"(?:19|20)\d\d(?<![\d.,]\d{4})(?![\d%]|[.,]\d)").search
#: An amount after a short word belongs to its label: "net of tax of $28".
_ends_a_phrase = re.compile(r"(?:\b[a-z]{1,5}|[<>≤≥=–-]) \S+$").search
_is_half_bracketed = re.compile(r"\$?\s?\(\$?[\d.,]+%?|\$?\d+[.,][\d.,]+%?\)%?|\)%?").fullmatch


class _Texts(NamedTuple):
    """A table as plain text."""

    headings: list[str]
    #: The levels of each heading, from the top down.
    paths: list[list[str]]
    body: list[list[str]]
    #: The columns, after the first, in which most cells are amounts.
    figures: list[int]


def of_inferred_table(table: Table, line_above: str) -> str:
    """Why a table that was inferred from a page looks wrong."""
    texts = _texts(table)
    if cause := _fused_amounts(texts):
        return cause
    if not texts.figures:
        return ""
    checks = (_header_of_amounts, _years_in_body, _unheaded_column, _repeated_headings, _amount_in_label, _split_amount)
    cause = next(filter(None, (check(texts) for check in checks)), "")
    return cause or _line_above(line_above, texts) or _total(texts)


def of_stored_table(table: Table) -> str:
    """Why the headings of a table whose cells are stored look wrong."""
    texts = _texts(table)
    return _heading_beside_its_figures(texts) or ("" if _names_things(texts) else _years_in_body(texts))


def _names_things(table: _Texts) -> bool:
    """Whether each column of figures has a name of its own that is no period, so that years under it are data."""
    headings = {table.headings[at] for at in table.figures}
    return len(headings) == len(table.figures) and all(text and not is_period(text) for text in headings)


def of_line_below(text: str) -> str:
    """Why a line just under an inferred table looks like one of its rows."""
    return "these figures may be a row of the table above" if _is_row(text) else ""


def _texts(table: Table) -> _Texts:
    columns = shown_columns(table)
    slot = {column: index for index, column in enumerate(columns)}
    paths = [list(filter(None, map(_text, path))) for path in column_paths(table, columns)]
    body = []
    for row in table.rows[header_height(table) : _MOST_ROWS]:
        body.append(texts := [""] * len(columns))
        for cell in row:
            texts[slot[cell.column]] = _text(cell)
    figures = [at for at, column in enumerate(zip(*body, strict=True)) if at and _is_of_figures(column)]
    return _Texts(list(map(" ".join, paths)), paths, body, figures)


def _text(cell: Cell) -> str:
    """A cell's words, without raised marks. A formula's characters stay together: those of ½ are not two amounts."""
    words: list[str] = []
    for block in cell.blocks:
        if isinstance(block, Text):
            text = block.text
            for start, end, mark, _, _ in block.spans:
                if mark is Mark.SUPERSCRIPT:
                    text = text[:start] + " " * (end - start) + text[end:]
                elif mark is Mark.MATH:
                    text = text[:start] + text[start:end].replace(" ", "·") + text[end:]
            words += text.split()
    return " ".join(words)


def _is_of_figures(column: Sequence[str]) -> bool:
    filled = list(filter(None, column))
    half = len(filled) // 2 + 1
    others = list(filterfalse(is_amount, filled[:half]))
    if filled and not others:
        return True
    others += filterfalse(is_amount, filled[half:])
    amounts = len(filled) - len(others)
    return amounts > 0 and amounts > len(others) - sum(map(is_nil, others))


def _last_amounts(text: str) -> tuple[list[str], bool]:
    """The amounts that a text ends with, and whether they are all of it."""
    amounts: list[str] = []
    for word in reversed(text[-_LONGEST_RUN:].split()):
        if is_amount(word):
            amounts.insert(0, word)
        elif not is_currency(word) and word != "%":
            return amounts, False
    return amounts, True


def _fused_amounts(table: _Texts) -> str:
    cells = [(text, False) for path in table.paths for text in path]
    cells += [(text, at in table.figures) for row in table.body for at, text in enumerate(row) if " " in text]
    for text, among_figures in cells:
        if " " in text and not text[-1].isalpha() and not is_amount(text) and _are_fused(text, among_figures):
            return f"one cell holds several amounts, {_quoted(text)}"
    return ""


def _are_fused(text: str, among_figures: bool) -> bool:
    """Whether it is amounts of one kind. A figure with its share or its error, "12 (3.4)", is one entry."""
    amounts, is_all = _last_amounts(text)
    if not is_all or len(amounts) < 2 or len({"%" in amount for amount in amounts}) > 1:
        return False
    if all(map(is_year, amounts)) or sum(bool(_has_groups(amount)) for amount in amounts) > 1:
        return True
    is_qualified = amounts[1][0] in "(±+" and amounts[0][0] != "("
    return not is_qualified and (among_figures or all(map(_is_money, amounts)))


def _header_of_amounts(table: _Texts) -> str:
    """Whether the header ends in a row of data. A list of labels with one value each needs no header."""
    paths = [path for at in table.figures if (path := table.paths[at])]
    amounts = [path[-1] for path in paths if is_amount(path[-1]) and _is_datum(path[-1])]
    if 2 * len(amounts) > len(paths) and sum(map(len, paths)) > 1 and not _is_scale(amounts):
        return "the header holds amounts, so a row of the body may have been taken for it"
    return ""


def _is_scale(amounts: Sequence[str]) -> bool:
    """Whether they rise or fall in even steps, as the headings of a table of rates do."""
    values = [value for value in map(value_of, amounts) if value is not None]
    return len(values) > 2 and len({round(after - before, 9) for before, after in pairwise(values)}) == 1


def _years_in_body(table: _Texts) -> str:
    if not (dated := [row for row in table.body[:-1] if _year_in("\n".join(row[1:]))]):
        return ""
    columns = [at for at in table.figures if 2 * sum(is_year(row[at]) for row in table.body) < len(table.body)]
    for row in dated:
        cells = [row[at] for at in columns if row[at]]
        if len(set(cells)) > 1 and all(map(_names_year, cells)) and _are_near(cells):
            return f"a row of the body, {_quoted(' '.join(cells))}, may be the header of the figures under it"
    return ""


def _names_year(text: str) -> bool:
    return _year_in(text) is not None and is_period(text)


def _are_near(periods: Sequence[str]) -> bool:
    """Whether their years follow on, as four-digit counts seldom do."""
    years = {int(found[0]) for found in map(_year_in, periods) if found}
    return max(years) - min(years) < len(years)


def _unheaded_column(table: _Texts) -> str:
    bare = [at for at in table.figures if not table.headings[at] and _has_money(table, at)]
    if len(bare) == len(table.figures) > 1:
        return "no column of figures has a heading, so the header may be missing"
    if bare and len(bare) < len(table.figures):
        return f"column {bare[0] + 1} has figures but no heading"
    return _heading_beside_its_figures(table)


def _has_money(table: _Texts, column: int) -> bool:
    """Whether it is well filled, and not only with such numbers as those of notes or pages."""
    texts = [row[column] for row in table.body if row[column]]
    return len(texts) >= _LEAST_FILL * len(table.body) and any(map(_is_money, texts))


def _heading_beside_its_figures(table: _Texts) -> str:
    """Whether figures have no heading, while the period next to them heads no figures."""
    for at in table.figures:
        beside = [near for near in (at - 1, at + 1) if 0 < near < len(table.headings) and near not in table.figures]
        if not table.headings[at] and any(is_period(table.headings[near]) for near in beside):
            return f"column {at + 1} has figures but no heading"
    return ""


def _repeated_headings(table: _Texts) -> str:
    """Whether the same periods come twice, as where a row of headings above them was left out."""
    headings = [heading for heading, _ in groupby(table.headings[at] for at in table.figures)]
    counts = Counter(headings)
    twice = [heading for heading in headings if counts[heading] > 1 and _names_year(heading)]
    if len(set(twice)) < 2 or 2 * len(twice) <= len(headings):
        return ""
    return f"several columns have the heading {_quoted(twice[0])}, so a part of the header may be missing"


def _amount_in_label(table: _Texts) -> str:
    """Whether an amount ends a label, where its row lacks its first figure or most labels end so."""
    first = table.figures[0]
    if not _has_groups("\n".join([row[first - 1] for row in table.body])):
        return ""
    rows = [row for row in table.body if any(row[at] for at in table.figures)]
    found = [(amount, row) for row in rows if (amount := _amount_after_words(row[first - 1]))]
    for amount, row in found:
        if not row[first] or 2 * len(found) > len(rows):
            return f"the amount {_quoted(amount)} stands in its row's label"
    return ""


def _amount_after_words(text: str) -> str:
    if not _has_groups(text) or _ends_a_phrase(text):
        return ""
    amounts, is_all = _last_amounts(text)
    return amounts[-1] if amounts and not is_all and _has_groups(amounts[-1]) else ""


def _split_amount(table: _Texts) -> str:
    for row in table.body:
        if halves := [text for text in row[1:] if ("(" in text) != (")" in text) and _is_half_bracketed(text)]:
            return f"{_quoted(halves[0])} is only a part of an amount in brackets"
    return ""


def _line_above(text: str, table: _Texts) -> str:
    amounts, _ = _last_amounts(text)
    if len(amounts) > 1 and all(map(is_year, amounts)) and not any(map(_year_in, table.headings)):
        return "the years in the line above may be a part of the header"
    return "the figures in the line above may be a row of this table" if _is_row(text) else ""


def _is_row(text: str) -> bool:
    return sum(bool(_is_money(amount)) for amount in _last_amounts(text)[0]) > 1


def _total(table: _Texts) -> str:
    has_no_header = all(is_amount(table.headings[at]) and not is_year(table.headings[at]) for at in table.figures)
    columns = list(zip(*([table.headings, *table.body] if has_no_header else table.body), strict=True))
    found = failed_total(columns[0], [columns[at] for at in table.figures])
    return f"the figures above {_quoted(found)} nearly give it as their total, so one may be misplaced" if found else ""


def _quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _QUOTED else f'"{text[:_QUOTED]}…"'
