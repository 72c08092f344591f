"""Reads values from JSON: an object of id to value, or the list that `slots --format json` writes."""

import datetime
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from unabridged.errors import UnabridgedError, UsageError
from unabridged.limits import Limits
from unabridged.template.literals import Scaled
from unabridged.template.literals.opposites import PAIRS
from unabridged.template.model import ChartData, Series
from unabridged.template.values import links
from unabridged.template.values.label_text import Period
from unabridged.template.values.model import (
    Constant,
    Picture,
    Pieces,
    Range,
    Rows,
    Scalar,
    Scale,
    Sign,
    SlotRow,
    Value,
    Values,
)
from unabridged.template.values.ranges import is_linked_range, read_linked_range
from unabridged.template.values.workbooks import ValuesFolder

#: No report prints a number with more digits than this before or after its point.
_MOST_DIGITS = 40
_RANGE_KEYS = frozenset({"workbook", "range", "scale", "sign", "transposed"})
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Object(dict[str, Any]):
    """A JSON object that keeps a key that is given twice, where `json` lets the last one win (RFC 8259, 4)."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def parse(text: str, name: str) -> object:
    try:
        return json.loads(text, parse_float=Decimal, parse_int=Decimal, object_pairs_hook=_Object)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON: {error}. Mend it there.") from None


def read(parsed: object, folder: Path, workbook: Path | None = None, now: Period | None = None) -> Values:
    with closing(ValuesFolder(folder, workbook, now)) as files:
        if workbook:
            files.workbook(None)  # one that can't be read is one fault, and not one for each link
            files.asked.clear()
        values = Values(files=files.files, notes=files.notes, moves=files.moves)
        is_list = isinstance(parsed, list)
        for id, given in _pairs(parsed):
            files.moves.id = id
            try:
                if isinstance(given, Mapping) and "unlinked" in given and not (given := _mended(given)):
                    files.asked.add(None)
                    continue
                value = _value(given, files)
                values.add(id, SlotRow(value) if is_list and isinstance(value, str) else value)
                if isinstance(given, Mapping) and given.get("sign") == -1:
                    values.negated.add(id)
            except UnabridgedError as error:
                values.faults[id] = str(error)
        if workbook:
            _check_stand_in(files.asked)
        return values


def _check_stand_in(asked: set[str | None]) -> None:
    if not asked:
        raise UsageError("the values link to no workbook, so --workbook would do nothing. Leave it out.")
    if len(names := sorted(filter(None, asked))) > 1:
        raise UsageError(
            f"the values name several workbooks ({', '.join(names)}), and --workbook stands in for one. "
            "Write the new names in the values file."
        )


def _pairs(parsed: Any) -> Iterator[tuple[str, object]]:
    if isinstance(parsed, Mapping):
        yield from ((str(id), given) for id, given in getattr(parsed, "pairs", parsed.items()))
        return
    for number, item in enumerate(parsed, 1):
        if not (isinstance(item, dict) and isinstance(item.get("id"), str) and "value" in item):
            raise UsageError(f'item {number} of the values lacks an "id" or a "value". Give each item both.')
        yield item["id"], item["value"]


def _mended(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """What a person added to an entry that `link` left open, with the candidate that "use" names."""
    added = {key: value for key, value in given.items() if key not in ("unlinked", "candidates", "use")}
    candidates = [one for one in _list(given.get("candidates", []), '"candidates"') if isinstance(one, Mapping)]
    if "use" not in given:
        return added
    if isinstance(use := given["use"], bool) or use not in range(1, len(candidates) + 1):
        raise UsageError(f'"use" counts the candidates from 1, and there are {len(candidates)}. Name one, or a "cell".')
    return {**candidates[int(use) - 1], **added}


def _value(given: object, files: ValuesFolder) -> Value:
    if isinstance(given, str) or not isinstance(given, Mapping):
        return _plain(given)
    if any(value != given[key] for key, value in getattr(given, "pairs", ())):
        raise UsageError("a key is given twice, with different values. Keep one.")
    if set(given) - {"words"} in ({"sign_of"}, {"from", "to"}, {"to"}):
        return _sign(given, files)
    if is_linked_range(given):
        return read_linked_range(given, files.workbook(given.get("workbook")), files.moves)
    if "range" in given and set(given) <= _RANGE_KEYS:
        return _range(given, files)
    if "scale" in given:
        rest = {key: value for key, value in given.items() if key != "scale"}
        return _scaled(_value(rest, files), given["scale"])
    if "sign" in given:
        rest = {key: value for key, value in given.items() if key != "sign"}
        return _signed(_value(rest, files), given["sign"])
    if "cell" in given and set(given) <= {"workbook", "cell", *links.LABEL_KEYS}:
        return _cell(given, files)
    if (form := _FORMS.get(frozenset(given))) is None:
        choices = "; ".join(" with ".join(sorted(keys)) for keys in _FORMS)
        raise UsageError(f"an object with the keys {sorted(given)} is no value. Use one of: {choices}.")
    return form(given, files)


def _scaled(value: Value, scale: object) -> Value:
    """The value with each of its numbers multiplied. Rows may have a scale for each column, and null for none."""
    if isinstance(value, Rows) and isinstance(scale, list | tuple):
        return Rows([scaled_row(row, _factors(scale)) for row in value.rows])
    factor = _factor(scale)
    if isinstance(value, Rows):
        return Rows([scaled_row(row, factor) for row in value.rows])
    if isinstance(value, Decimal):
        return scaled_row([value], factor)[0]
    raise UsageError('"scale" goes with a number, a cell that holds one, rows or a range. Leave it out here.')


def _signed(value: Value, sign: object) -> Value:
    if sign not in (1, -1) or not isinstance(value, Decimal):
        raise UsageError('"sign" is 1 or -1, and goes with a number or a cell that holds one. Leave it out here.')
    return value if sign == 1 else negated(value)


def negated(value: Decimal) -> Decimal:
    return Scaled(-value, -value.quantity, value.face and -value.face) if isinstance(value, Scaled) else -value


def _range(given: Mapping[str, object], files: ValuesFolder) -> Range | Pieces:
    """A range, or a list of pieces. Those have the entry's workbook, scale and sign, unless they give their own."""
    if not isinstance(is_turned := given.get("transposed", False), bool):
        raise UsageError('"transposed" must be true or false. Give either.')
    if isinstance(listed := given["range"], list | tuple) and listed:
        shared = {key: given[key] for key in given.keys() - {"range", "transposed"}}
        pieces = [shared | dict(piece if isinstance(piece, Mapping) else {"range": piece}) for piece in listed]
        if not all(
            isinstance(piece.get("range"), str) and set(piece) <= _RANGE_KEYS - {"transposed"} for piece in pieces
        ):
            raise UsageError('a piece is an address, or {"range": ..., "scale": ..., "sign": ...}. Write each one so.')
        return Pieces([_piece(piece, files) for piece in pieces], is_turned)
    return _piece(given, files)._replace(is_turned=is_turned)


def _piece(given: Mapping[str, object], files: ValuesFolder) -> Range:
    """Cells with their sign. Their scale waits, because which of them are data depends on what takes them."""
    cells, scale = files.range(given.get("workbook"), _text(given, "range")), given.get("scale")
    if (sign := given.get("sign", 1)) not in (1, -1):
        raise UsageError('"sign" is 1 or -1. For some columns only, make them a piece of their own.')
    return Range(
        cells.rows,
        _factors(scale) if isinstance(scale, list | tuple) else _factor(scale) if "scale" in given else None,
        is_negated=sign == -1,
    )


def _cell(given: Mapping[str, object], files: ValuesFolder) -> Value:
    _text(given, "cell")
    sheet, row, column = links.find_cell(files.workbook(given.get("workbook")), given, files.moves)
    return sheet.value(row, column)


def _sign(given: Mapping[str, object], files: ValuesFolder) -> Sign:
    def operand(key: str) -> str | Decimal:
        value = _value(given[key], files)
        if isinstance(value, Decimal) or (isinstance(value, str) and isinstance(given[key], str)):
            return value
        raise UsageError(f'"{key}" has no sign. Give a slot\'s id, a number or a cell that holds one.')

    words = tuple(str(word).lower() for word in _list(given.get("words", ()), '"words"'))
    if (pair := next((pair for pair in PAIRS if pair == words), None)) is None and words:
        raise UsageError('"words" is no known pair. Give a rise and then its fall, such as ["growth", "decline"].')
    if "sign_of" in given:
        return Sign(operand("sign_of"), True, None, pair)
    if "from" not in given and not isinstance(given["to"], str):
        raise UsageError('"to" alone takes a slot\'s id, to compare with its old value. Add "from".')
    return Sign(operand("to"), False, operand("from") if "from" in given else None, pair)


def _factors(scales: Sequence[object]) -> list[Decimal | None]:
    return [None if scale is None else _factor(scale) for scale in scales]


def _factor(scale: object) -> Decimal:
    if isinstance(scale, str) or not isinstance(factor := _plain(scale), Decimal) or not factor:
        raise UsageError('"scale" must be a number other than 0. Give 1000 for a figure in thousands.')
    return factor


def scaled_row(row: Sequence[Scalar], scale: Scale) -> list[Scalar]:
    """A row with its numbers multiplied. One scale for the whole row skips percentages, and a numeric label."""
    if scale is None:
        return list(row)
    if isinstance(scale, Decimal):
        is_kept = [at == 0 or (isinstance(cell, Scaled) and cell.is_percentage) for at, cell in enumerate(row)]
        scale = [None if kept and len(row) > 1 else scale for kept in is_kept]
    if len(scale) != len(row):
        raise UsageError(f'"scale" has {len(scale)} items for {len(row)} columns. Give one for each, or null.')
    return [
        Scaled(cell * factor) if factor and isinstance(cell, Decimal) else cell
        for cell, factor in zip(row, scale, strict=True)
    ]


def _plain(given: object) -> Scalar:
    if isinstance(given, str):
        if _SURROGATE.search(given):
            raise UsageError(f"{given!a} holds half of a surrogate pair. Write the whole character.")
        return given
    if isinstance(given, datetime.date):
        return datetime.date(given.year, given.month, given.day)
    if isinstance(given, int | float | Decimal) and not isinstance(given, bool):
        number = Decimal(str(given))
        if number.is_finite() and abs(number.adjusted()) <= _MOST_DIGITS:
            return number
        raise UsageError(f"{given} is no number that a report can show. Give another, or text.")
    what = "a list" if isinstance(given, list | tuple) else json.dumps(given, default=repr)
    raise UsageError(f'{what} is the wrong shape. Give text, a number or {{"date": ...}}; a table takes "rows".')


def _scalar(given: object, files: ValuesFolder) -> Scalar:
    if not isinstance(value := _value(given, files), str | Decimal | datetime.date):
        raise UsageError("a cell takes one value. Give text, a number, a date or a workbook's cell.")
    return value


def _text(given: Mapping[str, object], key: str) -> str:
    if not isinstance(text := given[key], str):
        raise UsageError(f'"{key}" must be a string. Put it in quotes.')
    return text


def _list(given: object, what: str) -> list[Any]:
    if not isinstance(given, list | tuple):
        raise UsageError(f"{what} must be a list. Put it in [ ].")
    return list(given)


def _date(given: Mapping[str, object], files: ValuesFolder) -> Value:
    text = _text(given, "date")
    try:
        return datetime.datetime.fromisoformat(text).date()
    except ValueError:
        raise UsageError(f"{text!r} is no date. Write year, month and day, as in 2026-09-30.") from None


def _rows(given: Mapping[str, object], files: ValuesFolder) -> Value:
    rows = (_list(row, "each row") for row in _list(given["rows"], '"rows"'))
    return Rows([["" if cell is None else _scalar(cell, files) for cell in row] for row in rows])


def _chart(given: Mapping[str, object], files: ValuesFolder) -> Value:
    categories = [_scalar(item, files) for item in _list(given["categories"], '"categories"')]
    series = []
    for item in _list(given["series"], '"series"'):
        if not isinstance(item, Mapping) or set(item) - {"name"} != {"values"}:
            raise UsageError('a series is {"name": ..., "values": [...]}. Write each one so.')
        points = [None if point is None else _scalar(point, files) for point in _list(item["values"], '"values"')]
        series.append((_scalar(item.get("name", ""), files), points))
    return chart_of(categories, series)


def chart_of(categories: list[Scalar], series: Sequence[tuple[Scalar, Sequence[Scalar | None]]]) -> ChartData:
    if not (categories and series):
        raise UsageError("a chart needs categories and a series. In a range, they head the rows and the columns.")
    made = []
    for name, points in series:
        if len(points) != len(categories):
            raise UsageError(
                f"series '{name}' has {len(points)} values for {len(categories)} categories. Give one for each."
            )
        if wrong := [point for point in points if not isinstance(point, Decimal | None)]:
            raise UsageError(f"series '{name}' holds '{wrong[0]}', which is no number. Give numbers.")
        made.append(Series(str(name), [float(point) if isinstance(point, Decimal) else None for point in points]))
    return ChartData([float(item) if isinstance(item, Decimal) else item for item in categories], made)


def _picture(given: Mapping[str, object], files: ValuesFolder) -> Value:
    path = files.file(_text(given, "picture"))
    try:
        Limits().check("parsed_bytes", path.stat().st_size, "the picture's size in bytes")
        return Picture(path.read_bytes())
    except OSError as error:
        raise UsageError(f"can't read {path.name}: {error.strerror}. Check its permissions.") from error


def _constant(given: Mapping[str, object], files: ValuesFolder) -> Value:
    if given["constant"] is not True:
        raise UsageError('"constant" can only be true. Give a value instead, or leave the entry out.')
    return Constant()


_FORMS: dict[frozenset[str], Callable[[Mapping[str, object], ValuesFolder], Value]] = {
    frozenset({"value"}): lambda given, files: _plain(given["value"]),
    frozenset({"constant"}): _constant,
    frozenset({"date"}): _date,
    frozenset({"workbook", "cell"}): _cell,
    frozenset({"workbook", "range"}): _range,
    frozenset({"rows"}): _rows,
    frozenset({"categories", "series"}): _chart,
    frozenset({"picture"}): _picture,
}
