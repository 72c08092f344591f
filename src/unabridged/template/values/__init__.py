"""Reads new values: a filled sheet, JSON of id to value, or the edited list of slots."""

import os
from collections.abc import Mapping
from pathlib import Path

from unabridged.api import sniff
from unabridged.document.opening import open_source
from unabridged.options import Options
from unabridged.parsers.text import decode_whole
from unabridged.template.values import mapping, sheet
from unabridged.template.values.model import Values
from unabridged.template.values.workbooks import WORKBOOKS

__all__ = ["Values", "ValuesInput", "load"]

ValuesInput = str | os.PathLike[str] | Mapping[str, object]

_SHEET_SUFFIXES = (".csv", ".tsv")


def load(given: ValuesInput) -> Values:
    """Read a values file, or a mapping like its JSON, whose file names are then relative to the working folder."""
    if isinstance(given, Mapping):
        return mapping.read(given, Path.cwd())
    path = Path(given)
    values = _read(path)
    values.files.add(path)
    return values


def _read(path: Path) -> Values:
    if sniff(path).kind in WORKBOOKS:
        return sheet.read(path, None)
    with open_source(path, Options(), None) as source:
        text = decode_whole(source).text
        source.close()
    suffix = path.suffix.lower()
    if text.lstrip().startswith(("{", "[")) and suffix not in _SHEET_SUFFIXES:
        return mapping.read(mapping.parse(text, path.name), path.parent)
    return sheet.read(path, "csv")
