"""Rebuilds the structural parts that a truncated Office file has lost, from the usual names of its other parts."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_MAIN = "http://schemas.openxmlformats.org/{}/2006/main"

# By main part: the parts beside it whose link type is their name, and the type and name of its numbered parts.
_FORMATS = {
    "word/document.xml": ("styles numbering footnotes endnotes comments", "", ""),
    "xl/workbook.xml": ("styles sharedStrings", "worksheet", r"xl/worksheets/sheet(\d+)\.xml"),
    "ppt/presentation.xml": ("", "slide", r"ppt/(?:slides/)?slide(\d+)\.xml"),
}
_LISTED = re.compile(rb"""<(?:\w+:)?(?:sheet|sldId)\s[^>]*?\w:id=["']([\w.-]+)""")


def default_parts(names: Collection[str], intact: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """The parts to add, by name. `intact` gives a part's bytes, or None if it is cut or missing."""
    folders = {name.partition("/")[0] for name in names}
    main = next((name for name in _FORMATS if name.partition("/")[0] in folders), None)
    if main is None:
        return {}
    beside, unit, pattern = _FORMATS[main]
    folder, base = posixpath.split(main)
    found = (re.fullmatch(pattern, name) for name in names if unit)
    units = {int(match[1]): match[0] for match in found if match}
    links = [(type, type, f"{folder}/{type}.xml") for type in beside.split() if f"{folder}/{type}.xml" in names]
    made = {}
    if listing := intact(main) if unit else None:
        ids = dict(enumerate((id.decode() for id in _LISTED.findall(listing)), 1))
    else:
        ids = {number: f"unit{number}" for number in sorted(units)}
        made = {main: _listing(unit, ids)} if units else {}
    links += [(id, unit, units[number]) for number, id in ids.items() if number in units]
    if made or intact(f"{folder}/_rels/{base}.rels") is None:
        made[f"{folder}/_rels/{base}.rels"] = _relationships(links)
    if intact("_rels/.rels") is None:
        made["_rels/.rels"] = _relationships([("main", "officeDocument", main)])
    return made


def _listing(unit: str, ids: dict[int, str]) -> bytes:
    if unit == "slide":
        root, group, vocabulary = "presentation", "sldIdLst", "presentationml"
        entries = [f'<sldId id="{number + 255}" r:id="{id}"/>' for number, id in ids.items()]
    else:
        root, group, vocabulary = "workbook", "sheets", "spreadsheetml"
        entries = [f'<sheet name="sheet{number}" sheetId="{number}" r:id="{id}"/>' for number, id in ids.items()]
    namespaces = f'xmlns="{_MAIN.format(vocabulary)}" xmlns:r="{_OFFICE}"'
    return f"<{root} {namespaces}><{group}>{''.join(entries)}</{group}></{root}>".encode()


def _relationships(links: Iterable[tuple[str, str, str]]) -> bytes:
    entries = "".join(f'<Relationship Id="{id}" Type="{_OFFICE}/{type}" Target="/{to}"/>' for id, type, to in links)
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{entries}</Relationships>'.encode()
