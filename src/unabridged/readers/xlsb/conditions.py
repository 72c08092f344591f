"""A sheet's conditional formats that strike cells out ([MS-XLSB] 2.4.23, BrtBeginCFRule)."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.parsers.biff import parts
from unabridged.readers.families.sheets.binary import bounds
from unabridged.readers.families.sheets.conditions import Rule, binary_rule
from unabridged.readers.families.sheets.formula_tokens import formula_text
from unabridged.readers.families.sheets.markup import Area
from unabridged.readers.xlsb.workbook import Workbook


def striking_rules(records: Iterable[tuple[int, bytes]], book: Workbook) -> Iterator[Rule]:
    areas: list[Area] = []
    for type, body in records:
        fields = parts.fields(body)
        with suppress(DamagedError):  # formats are no content
            if type == parts.CONDITIONAL:
                areas = [bounds(*fields.unpack("<4I")) for _ in range(fields.skip(8).number(4))]
            elif type == parts.CONDITION and areas:
                kind, format, test, has_formula = fields.unpack("<I4xI4xI10xI8x")
                if format in book.styles.striking:
                    fields.string()
                    formula = formula_text(fields, book.scope, areas[0][:2], {}) if has_formula else ""
                    yield binary_rule(areas, kind, test, formula)
