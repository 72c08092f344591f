"""A sheet's conditional formats that strike cells out ([MS-XLS] 2.4.56 and 2.4.42)."""

from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.biff import types
from unabridged.parsers.biff.fields import Fields
from unabridged.parsers.biff.stream import Stream
from unabridged.parsers.biff.substream import Substream
from unabridged.readers.families.sheets.binary import FormulaText, bounds
from unabridged.readers.families.sheets.conditions import Rule, binary_rule
from unabridged.readers.families.sheets.markup import Area

# 2.5.95 and 2.5.93: which blocks a rule's format has, and the strike among its font's flags.
_HAS_NUMBER, _HAS_FONT, _STRUCK = 1 << 25, 1 << 26, 0x80


def striking_rules(stream: Stream, sheet: Substream, formula_text: FormulaText) -> Iterator[Rule]:
    areas: list[Area] = []
    for record in sheet.of(types.CONDITIONAL, types.CONDITION):
        fields = stream.fields(record)
        with suppress(DamagedError):  # formats are no content
            if record.type == types.CONDITIONAL:
                areas = [bounds(*fields.unpack("<4H")) for _ in range(fields.skip(12).number())]
                continue
            kind, test, first, second = fields.unpack("<BBHH")
            if areas and _strikes(fields):
                tokens = fields.data[len(fields.data) - first - second :][:first]
                yield binary_rule(areas, kind, test, formula_text(areas[0][:2], first.to_bytes(2, "little") + tokens))


def _strikes(fields: Fields) -> bool:
    blocks, has_own_code = fields.unpack("<IH")
    if not blocks & _HAS_FONT:
        return False
    if blocks & _HAS_NUMBER:
        size = fields.number()
        fields.skip(max(size - 2, 0) * (has_own_code & 1))
    flags, unchanged = fields.unpack("<68xI16xI")
    return bool(flags & ~unchanged & _STRUCK)
