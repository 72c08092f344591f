"""Reads new values: a filled sheet, JSON of id to value, or the edited list of slots."""

import os
from collections.abc import Mapping
from pathlib import Path

from unabridged.api import sniff
from unabridged.document.opening import open_source
from unabridged.errors import UsageError
from unabridged.options import Options
from unabridged.parsers.text import decode_whole
from unabridged.template.values import mapping, sheet
from unabridged.template.values.label_text import Period, read_label
from unabridged.template.values.model import Values
from unabridged.template.values.workbooks import WORKBOOKS

__all__ = ["Values", "ValuesInput", "load"]

ValuesInput = str | os.PathLike[str] | Mapping[str, object]

_SHEET_SUFFIXES = (".csv", ".tsv")


def load(
    given: ValuesInput | None, workbook: str | os.PathLike[str] | None = None, period: str | None = None
) -> Values:
    """Read a values file, or a mapping like its JSON, whose file names are then relative to the working folder.

    `workbook` is read in place of the workbook that the values name. `period` is the report's new one.
    """
    stand_in = None if workbook is None else Path(workbook)
    now = read_label(period.rpartition(" to ")[2]).period if period else None
    if given is None or isinstance(given, Mapping):
        return mapping.read(given or {}, Path.cwd(), stand_in, now)
    path = Path(given)
    values = _read(path, stand_in, now)
    values.files.add(path)
    return values


def _read(path: Path, workbook: Path | None, now: Period | None) -> Values:
    if not (is_workbook := sniff(path).kind in WORKBOOKS):
        with open_source(path, Options(), None) as source:
            text = decode_whole(source).text
            source.close()
        if text.lstrip().startswith(("{", "[")) and path.suffix.lower() not in _SHEET_SUFFIXES:
            return mapping.read(mapping.parse(text, path.name), path.parent, workbook, now)
    if workbook:
        raise UsageError(f"{path.name} is a sheet of values, and has no links for --workbook. Give a JSON file.")
    return sheet.read(path, None if is_workbook else "csv")
