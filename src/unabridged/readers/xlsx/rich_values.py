"""Rich values (MS-XLSX 2.3.6): pictures in cells and linked data types, whose cells store only #VALUE!."""

from functools import cached_property
from typing import NamedTuple

from unabridged.errors import DamagedError
from unabridged.model import Block
from unabridged.parsers.opc import Package
from unabridged.parsers.xml import Element
from unabridged.readers.families.sheets.markup import RELATIONSHIP_ID, index
from unabridged.source import Source


class RichValue(NamedTuple):
    """What a cell shows in place of its stored #VALUE!."""

    shown: str
    picture: Block | None = None


class RichValues:
    """Looks up a workbook's rich values. Get one with `source.shared(RichValues)`."""

    def __init__(self, source: Source) -> None:
        self._package = source.shared(Package)

    def find(self, reference: str) -> RichValue | None:
        """The value for a cell's `vm` attribute, or None when the cell's own text is all that there is to show."""
        if isinstance(self._fields, str):
            raise DamagedError(self._fields)
        fields = self._fields.get(index(reference), {})
        alt = fields.get("Text", "")
        if "_rvRel:LocalImageIdentifier" in fields:
            return RichValue("[picture]", self._picture(index(fields["_rvRel:LocalImageIdentifier"]), alt))
        if "WebImageIdentifier" in fields:
            return RichValue(f"[picture: {alt}]" if alt else "[picture]")
        return RichValue(name) if (name := fields.get("_DisplayString", "").strip()) else None

    @cached_property
    def _fields(self) -> dict[int | None, dict[str, str]] | str:
        """Each value's fields by its `vm`, or why they can't be read."""
        try:
            metadata = self._roots("sheetMetadata")
            structures = [[key.get("n", "") for key in s] for root in self._roots("rdRichValueStructure") for s in root]
            values = [value for root in self._roots("rdRichValue") for value in root]
        except DamagedError as error:
            return str(error)
        found: dict[int | None, dict[str, str]] = {}
        for root in metadata:
            blocks = root.findall("{*}futureMetadata[@name='XLRICHVALUE']//{*}rvb")
            for number, record in enumerate(root.iterfind("{*}valueMetadata/{*}bk/{*}rc[1]"), 1):
                try:
                    value = values[int(blocks[int(record.get("v", ""))].get("i", ""))]
                    keys = structures[int(value.get("s", ""))]
                except (IndexError, ValueError):
                    continue  # metadata of another kind, such as a cube function's
                found[number] = {key: v.text or "" for key, v in zip(keys, value.iterfind("{*}v"), strict=False)}
        return found

    @cached_property
    def _pictures(self) -> dict[int | None, tuple[str, str]]:
        parts = self._package.related(self._package.main, "richValueRel")
        return dict(enumerate((p, link.get(RELATIONSHIP_ID, "")) for p in parts for link in self._package.xml(p)))

    def _picture(self, number: int | None, alt: str) -> Block:
        from unabridged.readers.families.drawing.files import figure

        if number not in self._pictures:
            raise DamagedError("the workbook lacks the cell's picture")
        return figure(self._package, *self._pictures[number], alt)

    def _roots(self, type: str) -> list[Element]:
        return [self._package.xml(part) for part in self._package.related(self._package.main, type)]
