"""Converts the model to the records of `schema`, and those to JSON."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

import msgspec

from unabridged import model
from unabridged.addresses import column_letters
from unabridged.coverage.doubts import located
from unabridged.coverage.ledger import Coverage
from unabridged.render import schema
from unabridged.render.selection import DocumentLike, PartLike
from unabridged.render.workbook import StructureBuilder

T = TypeVar("T")

# JSON leaves DEL and the C1 codes as they are, and a terminal would act on them.
_RAW_CONTROL = re.compile("[\x7f-\x9f]")

# Blocks whose record has the same fields under the same names.
_ALIKE: Mapping[type[model.Block], tuple[Callable[..., schema.Block], tuple[str, ...]]] = {
    model.Paragraph: (schema.Paragraph, ("text",)),
    model.Continuation: (partial(schema.Paragraph, continued=True), ("text",)),
    model.Heading: (schema.Heading, ("text", "level", "label")),
    model.ListItem: (schema.ListItem, ("text", "depth", "label")),
    model.Code: (schema.Code, ("text", "language")),
    model.Formula: (schema.Formula, ("text", "latex")),
    model.Lines: (schema.Lines, ("text", "first", "level", "title")),
    model.Quotation: (schema.Quotation, ()),
    model.Box: (schema.Box, ("label",)),
    model.Note: (schema.Note, ("ref", "label", "author")),
    model.Table: (schema.Table, ("caption", "header_rows")),
    model.Grid: (schema.Grid, ()),
    model.Figure: (schema.Figure, ("alt", "name", "media_type", "size", "caption", "drawn", "file")),
    model.Label: (schema.Label, ("text",)),
    model.Gap: (schema.Gap, ()),
    model.DoubtMark: (schema.DoubtMark, ()),
}


class _WithCoverage(DocumentLike, Protocol):
    @property
    def coverage(self) -> Coverage: ...


def to_dict(record: msgspec.Struct) -> dict[str, Any]:
    result: dict[str, Any] = msgspec.to_builtins(record)
    return result


def dumps(value: object) -> str:
    """JSON with no raw control code in it."""
    text = msgspec.json.encode(value).decode()
    if text.isascii() and "\x7f" not in text:
        return text
    return _RAW_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def document_record(document: _WithCoverage) -> schema.Document:
    parts, coverage = _parts(document), _converted(document.coverage, schema.Coverage)
    return schema.Document(schema.VERSION, **_file(document), parts=parts, coverage=coverage)


def document_stream(document: _WithCoverage) -> Iterator[str]:
    """`dumps(document_record(document))` in pieces, a block to a line."""
    yield from _file_stream(document, {"type": "document", "version": schema.VERSION})
    yield f',\n"coverage":{dumps(_converted(document.coverage, schema.Coverage))}}}\n'


def _parts(document: DocumentLike) -> list[schema.Part]:
    records = [_empty_part(part) for part in document.parts]
    for part, record in zip(document.parts, records, strict=True):
        if child := part.document:
            record.document = schema.Attached(**_file(child), parts=_parts(child))
        else:
            record.blocks = list(_part_blocks(document, part, record))
    return records


def _empty_part(part: PartLike) -> schema.Part:
    return schema.Part(name=part.name, kind=part.kind, address=part.address, label=part.label, blocks=[])


def _part_blocks(document: DocumentLike, part: PartLike, record: schema.Part) -> Iterator[schema.Block]:
    """The records of a part's blocks. At the end of a sheet, it fills in the structure of `record`."""
    if part.kind is not model.PartKind.SHEET:
        yield from _blocks(part.blocks())
        return
    references, prefix = document.references, part.address.removesuffix(part.name)
    builder = StructureBuilder(part.name, references)
    for block in part.blocks():
        if isinstance(block, model.Grid):
            block = replace(block, cells=list(block.cells()).copy)
        builder.add(block)
        for found in _blocks([block]):
            for cell in found.cells if isinstance(found, schema.Grid) else ():
                if cell.formula:
                    cell.references = [f"{prefix}{sheet}!{at}" for sheet, at in references.of(cell.formula, part.name)]
            yield found
    record.structure = _converted(builder.structure(), schema.Structure)


def _file_stream(document: DocumentLike, first: Mapping[str, object]) -> Iterator[str]:
    """A file's JSON object up to the end of its parts, left open."""
    yield dumps({**first, **_file(document)})[:-1] + ',"parts":['
    for index, part in enumerate(document.parts):
        record = _empty_part(part)
        opening = dumps(record).removesuffix("]}")
        yield ",\n" + opening if index else "\n" + opening
        if child := part.document:
            yield '],"document":'
            yield from _file_stream(child, {})
            yield "}}"
            continue
        for number, block in enumerate(_part_blocks(document, part, record)):
            yield (",\n" if number else "\n") + dumps(block)
        yield f'],"structure":{dumps(record.structure)}}}' if record.structure else "]}"
    yield "]"


def published(record: type[msgspec.Struct], source: object, **given: object) -> dict[str, Any]:
    """One of the schema's top-level records, whose fields are `given` or else are attributes of `source`."""
    given["version"] = schema.VERSION
    fields = {name: getattr(source, name) for name in record.__struct_fields__ if name not in given}
    return to_dict(_converted(fields | given, record))


def _converted(value: object, record: type[T]) -> T:
    return msgspec.convert(value, record, from_attributes=True)


def _file(document: DocumentLike) -> dict[str, Any]:
    facts = {name: getattr(document, name) for name in ("name", "kind", "description", "size", "sha256")}
    return {**facts, "metadata": dict(document.metadata)}


def _blocks(blocks: Iterable[model.Block], address: str = "") -> Iterator[schema.Block]:
    return (_block(block, block.address or address) for block in blocks if not isinstance(block, model.Notice))


def _block(block: model.Block, address: str) -> schema.Block:
    record, names = _ALIKE[type(block)]
    fields = {name: getattr(block, name) for name in names}
    if isinstance(block, model.Text):
        fields["spans"] = _spans(block.spans)
    elif isinstance(block, model.Container | model.Figure):
        fields["blocks"] = list(_blocks(block.blocks, address))
        if isinstance(block, model.Figure):
            fields["model_description"] = block.description
    elif isinstance(block, model.Table):
        fields["rows"] = [[_cell(cell, address) for cell in row] for row in block.rows]
    elif isinstance(block, model.Grid):
        fields = {"continued": block.header is not None, "cells": [_sheet_cell(cell, block) for cell in block.cells()]}
    elif isinstance(block, model.Gap):
        fields["omission"] = omission = _converted(block.omission, schema.Omission)
        omission.address = omission.address or address
    elif isinstance(block, model.DoubtMark):
        fields["doubt"] = _converted(located(block, address), schema.Doubt)
    locator = list(block.locator) if isinstance(block.locator, tuple) else block.locator
    origin = "native" if block.ocr is None else "ocr"
    return record(**fields, address=address, role=block.role, origin=origin, locator=locator, confidence=block.ocr)


def _spans(spans: Sequence[model.Span]) -> list[schema.Span]:
    return [schema.Span(*span) for span in spans]


def _cell(cell: model.Cell, address: str) -> schema.Cell:
    return schema.Cell(cell.column, cell.row_span, cell.column_span, list(_blocks(cell.blocks, address)), cell.value)


def _sheet_cell(cell: model.SheetCell, grid: model.Grid) -> schema.SheetCell:
    row, column, shown, value, formula, row_span, column_span = cell
    hidden = row in grid.hidden_rows or column in grid.hidden_columns
    spans = _spans(grid.spans.get((row, column), ())) if grid.spans else []
    ref = f"{column_letters(column)}{row}"
    value = str(value) if isinstance(value, str) else value  # a reader may use a subclass, which msgspec refuses
    formula = "" if formula == model.UNDECODED_FORMULA else formula
    return schema.SheetCell(ref, value, str(shown), formula, row_span, column_span, hidden, spans)
