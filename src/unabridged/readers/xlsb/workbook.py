"""The workbook part ([MS-XLSB] 2.1.7.61): the sheets in order, and the styles and strings that they share."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.parsers.opc import Package
from unabridged.readers.families.sheets.binary import StyleFormatters, with_runs
from unabridged.readers.families.sheets.package import Tab
from unabridged.readers.xlsb.styles import Styles

if TYPE_CHECKING:
    from unabridged.readers.families.sheets.formula_tokens import Scope

_CALCULATION_FLAGS = 24


class Workbook:
    """An open xlsb workbook."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.tabs: list[Tab] = []
        #: Why some of the workbook part can't be read.
        self.fault = ""
        self.records: list[tuple[int, bytes]] = []
        package.limits.check("parsed_bytes", package.archive.size(package.main), "the workbook part's size in bytes")
        try:
            self.records.extend(parts.records(package, package.main))
        except DamagedError as error:
            self.fault = str(error)
        names = UniqueNames()
        for number, body in enumerate((body for type, body in self.records if type == parts.SHEET), 1):
            hidden, (id, name) = any(body[:4]), _id_and_name(body)
            name = names.claim(name if name.strip() else f"Sheet{number}")
            link = package.relationships(package.main).get(id)
            self.tabs.append(Tab(number, name, link.target if link else "", hidden, hidden and not id))
        if not self.tabs:
            raise DamagedError(f"{self.fault or 'the workbook lists no sheet'}. Get an intact copy of the file.")
        self._strings: list[str] = []
        self._unread = (body for type, body in self._linked("sharedStrings") if type == parts.STRING_ITEM)
        self._strings_fault = "the workbook has no shared string of that number"

    def string(self, number: int) -> str:
        """A shared string, or "" for white space. The table is read only as far as the highest entry asked for."""
        try:
            while number >= len(self._strings):
                self._strings.append(self.rich_text(next(self._unread)))
        except (StopIteration, DamagedError) as error:
            self._unread.close()  # the entries after a damaged one would have the wrong numbers
            self._strings_fault = str(error) or self._strings_fault
            raise DamagedError(self._strings_fault) from None
        return self._strings[number]

    def rich_text(self, body: bytes, at: int = 0) -> str:
        text, runs = parts.fields(body, at).rich_string()
        if text.isspace():
            return ""
        return with_runs(text, runs, self.styles.fonts) if runs else text

    @cached_property
    def scope(self) -> "Scope":
        from unabridged.readers.xlsb.names import read_scope

        return read_scope(self.package, self.records, {tab.name: tab.part for tab in self.tabs})

    def names(self) -> dict[str, str]:
        from unabridged.readers.xlsb.names import defined_names, table_ranges

        sheets = {tab.name: tab.part for tab in self.tabs}
        return dict([*defined_names(self.records, self.scope), *table_ranges(self.package, sheets, self.scope)])

    @cached_property
    def styles(self) -> Styles:
        return Styles(self._linked("styles"), self.package)

    @cached_property
    def formats(self) -> StyleFormatters:
        rounds = self.package.source.options.numbers == "shown"
        return StyleFormatters(self.styles.cell_style, self._is_set(parts.BOOK_PROPERTIES, 0), rounds)

    @property
    def asks_for_calculation(self) -> bool:
        """Whether it asks to be calculated when opened, and lacks Excel's chain of calculated cells."""
        has_chain = self.package.related(self.package.main, "calcChain")
        return self._is_set(parts.CALCULATION, _CALCULATION_FLAGS) and not has_chain

    def _is_set(self, wanted: int, at: int) -> bool:
        """Whether the lowest bit of the byte at this offset is set, in a record of this type."""
        return any(int.from_bytes(body[at : at + 1]) & 1 for type, body in self.records if type == wanted)

    def _linked(self, type: str) -> Iterator[tuple[int, bytes]]:
        return parts.records(self.package, next(iter(self.package.related(self.package.main, type)), f"xl/{type}.bin"))


def _id_and_name(body: bytes) -> tuple[str, str]:
    """The strings that end a BrtBundleSh (2.4.304). The beta of Excel 2007 wrote four more bytes before them."""
    for at in (8, 12):
        fields = parts.fields(body, at)
        with suppress(DamagedError):
            found = fields.string(), fields.string()
            if not fields.left:
                return found
    return "", ""
