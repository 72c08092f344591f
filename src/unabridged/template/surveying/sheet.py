"""The slots, tables, charts and pictures as records to fill in, and those records as CSV."""

import csv
import datetime
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from unabridged.errors import DamagedError, UsageError
from unabridged.template.anchors import anchor_of
from unabridged.template.model import Element, Report
from unabridged.template.surveying.inventory import Slot, Survey
from unabridged.template.surveying.tables import text_of

COLUMNS = ("id", "label", "value", "anchor", "shape")
OBJECT_COLUMNS = ("id", "label", "value", "anchor", "kind")

#: A spreadsheet takes a field that starts with one of these for a formula (OWASP, "CSV Injection").
#: The apostrophe is among them so that the escape can be undone.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def escaped(field: str) -> str:
    return "'" + field if field.startswith(_FORMULA_STARTS) else field


def record_of(slot: Slot) -> dict[str, Any]:
    return dict(zip(COLUMNS, (slot.id, slot.label, slot.value, slot.anchor._asdict(), slot.shape.value), strict=True))


def as_csv(columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> str:
    """RFC 4180, after the byte order mark without which Excel does not read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([columns, *map(_row, records)])
    return "\ufeff" + text.getvalue()


def _row(record: Mapping[str, Any]) -> list[str]:
    value = record["value"] or ""
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return [escaped(field) for field in {**record, "value": written, "anchor": record["anchor"]["value"]}.values()]


def objects_of(report: Report, survey: Survey) -> Iterator[dict[str, Any]]:
    """Each with its present data, in the form that a values file takes."""
    for id, table in survey.tables.items():
        first, last = survey.layouts[table]
        rows = [list(map(text_of, row)) for row in table.rows]
        label = table.name or ", ".join(filter(None, rows[0] if first else ()))
        yield _object(id, label, {"rows": rows[first:last]}, table.element, "table")
    for id, chart in survey.charts.items():
        yield _object(id, survey.alt_texts.get(chart, ""), _chart_data(report, chart), chart, "chart")
    for id, picture in survey.pictures.items():
        yield _object(id, survey.alt_texts.get(picture, ""), None, picture, "picture")


def _object(id: str, label: str, value: Mapping[str, Any] | None, element: Element, kind: str) -> dict[str, Any]:
    return {"id": id, "label": label or kind, "value": value, "anchor": anchor_of(element)._asdict(), "kind": kind}


def _chart_data(report: Report, chart: Element) -> dict[str, Any] | None:
    """None for a chart that can't be refreshed. An attempt to do so says why."""
    try:
        categories, series = report.chart(chart)
    except (UsageError, DamagedError):
        return None
    return {
        "categories": [{"date": c.isoformat()} if isinstance(c, datetime.date) else c for c in categories],
        "series": [{"name": name, "values": list(values)} for name, values in series],
    }
