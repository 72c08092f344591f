"""Lists a report's slots, tables, charts and pictures as records to fill in, and writes those as a sheet."""

import csv
import datetime
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from unabridged.errors import DamagedError, UsageError
from unabridged.template import stacks
from unabridged.template.anchors import anchor_of
from unabridged.template.inventory import Inventory, Slot
from unabridged.template.inventory.directions import named_words
from unabridged.template.inventory.tables import text_of
from unabridged.template.model import Cell, Element, Report
from unabridged.template.opening import open_report

COLUMNS = ("id", "label", "value", "anchor", "shape")
OBJECT_COLUMNS = ("id", "label", "value", "anchor", "kind")

#: A spreadsheet takes a field that starts with one of these for a formula (OWASP, "CSV Injection").
#: The apostrophe is among them so that the escape can be undone.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def slots(
    file: str | os.PathLike[str] | bytes, *, names: Sequence[str] = (), objects: bool = False
) -> list[dict[str, Any]]:
    """The report's values in document order or, with `objects`, its tables, charts, pictures and words of direction."""
    report = open_report(file)
    return records_of(report, Inventory(report, names), objects=objects)


def records_of(report: Report, inventory: Inventory, *, objects: bool) -> list[dict[str, Any]]:
    return list(_object_records(report, inventory) if objects else map(_slot_record, inventory.slots))


def escaped(field: str) -> str:
    """A CSV field that no spreadsheet takes for a formula."""
    return "'" + field if field.startswith(_FORMULA_STARTS) else field


def _slot_record(slot: Slot) -> dict[str, Any]:
    return dict(zip(COLUMNS, (slot.id, slot.label, slot.value, slot.anchor._asdict(), slot.shape.value), strict=True))


def as_csv(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> str:
    """The records as CSV (RFC 4180), after the byte order mark without which Excel does not read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([columns, *(map(escaped, _row(record)) for record in records)])
    return "\ufeff" + text.getvalue()


def as_workbook(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> bytes:
    """The records as an xlsx file. Its cells are text, so only an apostrophe, or what reads as an error, is escaped."""
    from unabridged.template.inventory.workbook import workbook

    rows = (["'" * field.startswith(("'", "#")) + field for field in _row(record)] for record in records)
    return workbook([columns, *rows])


def _row(record: Mapping[str, Any]) -> list[str]:
    value = record["value"] or ""
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return list({**record, "value": written, "anchor": record["anchor"]["value"]}.values())


def _object_records(report: Report, inventory: Inventory) -> Iterator[dict[str, Any]]:
    """The tables, charts and pictures, each with its present data in the form that a values file takes."""
    for id, table in inventory.tables.items():
        first, last = inventory.layouts[table]
        rows = [texts for row in table.rows[first:last] for texts in _texts(row)]
        label = table.name or ", ".join(filter(None, map(text_of, table.rows[0] if first else ())))
        yield _object(id, label, {"rows": rows}, table.element, "table")
    for id, chart in inventory.charts.items():
        yield _object(id, inventory.alt_texts.get(chart, ""), _chart_data(report, chart), chart, "chart")
    for id, picture in inventory.pictures.items():
        yield _object(id, inventory.alt_texts.get(picture, ""), None, picture, "picture")
    for id, word in named_words(report, inventory).items():
        yield {"id": id, "label": word.label, "value": word.value, "anchor": word.anchor._asdict(), "kind": "direction"}


def _texts(row: Sequence[Cell]) -> list[list[str]]:
    """The texts of a row's cells, or of each of its stacked lines."""
    if not (stack := stacks.stack_of(row)):
        return [list(map(text_of, row))]
    return [[line.text if line else "" for line in level] for level in zip_longest(*stack)]


def _object(id: str, label: str, value: Mapping[str, Any] | None, element: Element, kind: str) -> dict[str, Any]:
    return {"id": id, "label": label or kind, "value": value, "anchor": anchor_of(element)._asdict(), "kind": kind}


def _chart_data(report: Report, chart: Element) -> dict[str, Any] | None:
    """A chart's data, or None if it can't be refreshed. An attempt to refresh it says why."""
    try:
        categories, series = report.chart(chart)
    except (UsageError, DamagedError):
        return None
    return {
        "categories": [{"date": c.isoformat()} if isinstance(c, datetime.date) else c for c in categories],
        "series": [{"name": name, "values": list(values)} for name, values in series],
    }
