"""The census of a binary workbook. Filled cells are counted by the types of their records, with no notion of rows."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from unabridged.addresses import column_letters
from unabridged.coverage.census import Census
from unabridged.coverage.census.margins import without_codes
from unabridged.coverage.census.xlsx import read_threads, survey_workbook
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.opc import Package
from unabridged.source import Source

_INDEPENDENCE = (
    "The census shares with the reader the zip and XML libraries and the cutting of parts into records, "
    "and none of its code for rows, cells or strings."
)
_SHORT = parts.SHORT_CELLS.start - parts.BLANK
_VALUES = (parts.RK, parts.ERROR, parts.BOOL, parts.REAL)
_ALWAYS_FILLED = frozenset(
    {*_VALUES, *(type + _SHORT for type in _VALUES), parts.FORMULA_NUMBER, parts.FORMULA_BOOL, parts.FORMULA_ERROR}
)
#: Where the string starts in a cell that holds its own.
_TEXT_AT = {parts.STRING: 8, parts.FORMULA_STRING: 8, parts.RICH_STRING: 9, parts.STRING + _SHORT: 4}
_SHARED = (parts.SHARED_STRING, parts.SHARED_STRING + _SHORT)


def survey(source: Source) -> Census:
    package = source.shared(Package)
    return survey_workbook(source, _Sheets(package).count, ["xlBinaryIndex"])._replace(independence=_INDEPENDENCE)


class _Sheets:
    def __init__(self, package: Package) -> None:
        self._package = package

    def count(self, package: Package, part: str) -> Tally:
        cells = 0
        margins: set[str] = set()
        for type, body in _records(package, part):
            if type in _ALWAYS_FILLED:
                cells += 1
            elif type in _SHARED:
                cells += body[-4:] not in self._blank_strings
            elif type in _TEXT_AT:
                cells += bool(_text(body, _TEXT_AT[type]).strip())
            elif type == parts.HEADER_FOOTER:
                fields = parts.fields(body, 2)
                with suppress(DamagedError):
                    margins.update(fields.string() for _ in range(6))
        return of_text(*_notes(package, part), *without_codes(margins), cells=cells, sheets=1)

    @cached_property
    def _blank_strings(self) -> set[bytes]:
        part = (self._package.related(self._package.main, "sharedStrings") or ["xl/sharedStrings.bin"])[0]
        items = (body for type, body in _records(self._package, part) if type == parts.STRING_ITEM)
        return {at.to_bytes(4, "little") for at, body in enumerate(items) if not _text(body, 1).strip()}


def _records(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    with suppress(DamagedError):  # the reader meets the same fault, and names it
        yield from parts.records(package, part)


def _text(body: bytes, at: int) -> str:
    end = at + 4 + 2 * int.from_bytes(body[at : at + 4], "little")
    return body[at + 4 : end].decode("utf-16-le", "replace")


def _notes(package: Package, sheet: str) -> list[str]:
    """Threaded comments, and the notes that are not Excel's copies of them."""
    texts, threaded = read_threads(package, sheet)
    with suppress(DamagedError):
        for part in package.related(sheet, "comments"):
            copiers: list[bool] = []
            is_copy = False
            for type, body in parts.records(package, part):
                if type == parts.AUTHOR:
                    copiers.append(_text(body, 0).startswith("tc="))
                elif type == parts.COMMENT:
                    author, row, column = parts.fields(body).unpack("<II4xI")
                    is_copy = any(copiers[author : author + 1]) and f"{column_letters(column + 1)}{row + 1}" in threaded
                elif type == parts.COMMENT_TEXT and not is_copy:
                    texts.append(_text(body, 1))
    return texts
