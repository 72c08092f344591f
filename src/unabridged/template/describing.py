"""A report's graph and its slots, as the plain data that the commands write as JSON."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from unabridged.errors import UsageError
from unabridged.template.graph import nodes, schema
from unabridged.template.opening import open_report
from unabridged.template.surveying import sheet, survey


def infer(
    file: str | os.PathLike[str] | bytes,
    *,
    template_id: str | None = None,
    confidence_threshold: float = nodes.THRESHOLD,
    names: Sequence[str] = (),
) -> dict[str, Any]:
    """The Report Structure Graph, checked against its schema."""
    if not 0 <= confidence_threshold <= 1:
        raise UsageError(f"a confidence threshold of {confidence_threshold} is impossible. Give one from 0 to 1.")
    report = open_report(file)
    source = "" if isinstance(file, bytes) else _readable(PurePath(file).name)
    template_id = (PurePath(source).stem or "report") if template_id is None else _readable(template_id)
    if not template_id:
        raise UsageError("the template's id is empty. Give one, or leave it out to use the file's name.")
    root = nodes.root_of(report, survey(report, names), source, confidence_threshold)
    return schema.checked(schema.Graph(schema.VERSION, report.format, template_id, root))


def slots(
    file: str | os.PathLike[str] | bytes, *, names: Sequence[str] = (), objects: bool = False
) -> list[dict[str, Any]]:
    """The report's values in document order or, with `objects`, its tables, charts and pictures."""
    report = open_report(file)
    found = survey(report, names)
    return list(sheet.objects_of(report, found) if objects else map(sheet.record_of, found.slots))


def _readable(name: str) -> str:
    """JSON can't hold the bytes of a file's name that are not UTF-8."""
    return os.fsencode(name).decode(errors="replace")
