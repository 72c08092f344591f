"""OpenDocument texts, spreadsheets, presentations and drawings (ODF 1.3 Part 3), zipped or flat."""

from functools import partial
from importlib import import_module

from unabridged.model import Contents
from unabridged.parsers.odf import CONTENT, DC, META, OFFICE, OpenDocument, genre
from unabridged.parsers.xml import Element, tag_of
from unabridged.readers.odf.objects import Objects
from unabridged.source import Source

_MODULES = {"spreadsheet": "sheets", "presentation": "slides", "drawing": "slides"}
_PROPERTIES = {
    DC + "title": "title",
    META + "initial-creator": "author",
    DC + "subject": "subject",
    DC + "description": "description",
    META + "keyword": "keywords",
    DC + "language": "language",
    META + "creation-date": "created",
    DC + "date": "modified",
}


def read(source: Source) -> Contents:
    objects, kind = Objects(source), source.shared(genre)
    module = import_module(f"{__name__}.{_MODULES.get(kind, 'text')}")
    metadata = partial(_metadata, source.shared(OpenDocument))
    contents = Contents(module.plans(source, objects), metadata, attachments=objects.attachments)
    return contents._replace(names=partial(module.defined_names, source)) if kind == "spreadsheet" else contents


def _metadata(file: OpenDocument) -> dict[str, str]:
    root: Element = file.tree("meta.xml").root if file.archive else file.parse([next(file.chunks(CONTENT))], "").root
    found: dict[str, list[str]] = {}
    for item in root.iterfind(f"{OFFICE}meta/*"):
        if (key := _PROPERTIES.get(tag_of(item))) and (value := (item.text or "").strip()):
            found.setdefault(key, []).append(value)
    return {key: ", ".join(values) for key, values in found.items()}
