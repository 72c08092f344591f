"""The workbook: its sheets, and the properties and styles that come before them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.parsers import xml
from unabridged.parsers.xml import Element
from unabridged.readers.spreadsheetml.values import CellValues, attributes, in_a1
from unabridged.source import Source

_MARK = re.compile(
    rb"""<(?:!--|!\[CDATA\[|(?P<end>/?)(?:\w++:)?(?P<name>Work(?:book|sheet(?:Options)?)|Names|ConditionalFormatting)"""
    rb"""(?=[\s/>])(?:[^<>"']|"[^<"]*+"|'[^<']*+')*+>)"""
)
_CLOSERS = {b"<!--": b"-->", b"<![CDATA[": b"]]>"}
_LONGEST_TAG_BYTES = 1 << 16

_NAME = "the workbook"
_CHUNK_BYTES = 1 << 18
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml\s[^>]*>")
_TAG_NAME = re.compile(rb"[\w:]+")
_SETTINGS = ("Print_Area", "Print_Titles", "_FilterDatabase")
_PROPERTIES = {
    **{name: name.lower() for name in ("Title", "Author", "Subject", "Description", "Keywords", "Created")},
    "LastSaved": "modified",
}


@dataclass
class SheetLocation:
    """Where a sheet and its settings lie in the file's bytes."""

    tag: bytes  # the sheet's start tag
    start: int
    end: int
    options: range = range(0)  # its WorksheetOptions, which follow the cells
    names: range = range(0)
    conditions: range = range(0)  # from its first ConditionalFormatting to the end of its last


@dataclass
class _RootElement:
    """The Workbook element, as far as a scan of the bytes shows it."""

    tag: bytes = b""  # the workbook's start tag
    body_start: int = 0
    is_closed: bool = False


def _locate_sheets(source: Source) -> tuple[_RootElement, list[SheetLocation]]:
    """Finds where each sheet lies in the bytes, so that one can be parsed without the others."""
    root_element = _RootElement()
    locations: list[SheetLocation] = []
    for at, mark in _marks(source):
        name, tag = mark["name"], mark[0]
        if name == b"Workbook":
            if mark["end"] or tag.endswith(b"/>"):
                root_element.is_closed = True
            if not (root_element.tag or mark["end"]):
                root_element.tag, root_element.body_start = tag, at + len(tag)
        elif name == b"Worksheet" and not mark["end"]:
            if locations:
                locations[-1].end = min(locations[-1].end, at)
            locations.append(SheetLocation(tag, at, at + len(tag) if tag.endswith(b"/>") else source.size))
        elif locations and name == b"Worksheet":
            locations[-1].end = at + len(tag)
        elif locations and name == b"Names":
            locations[-1].names = range(locations[-1].names.start if mark["end"] else at, at + len(tag))
        elif locations and name == b"ConditionalFormatting":
            locations[-1].conditions = range(locations[-1].conditions.start or at, at + len(tag))
        elif locations:
            locations[-1].options = range(locations[-1].options.start if mark["end"] else at, at + len(tag))
    return root_element, locations


def _marks(source: Source) -> Iterator[tuple[int, re.Match[bytes]]]:
    """The tags that are wanted, outside comments and CDATA sections, each with its offset."""
    held, offset, closer = b"", 0, b""
    for chunk in source.chunks():
        data, at = held + chunk, 0
        while True:
            if closer:
                if (end := data.find(closer, at)) < 0:
                    at = max(at, len(data) - len(closer))
                    break
                at, closer = end + len(closer), b""
            if (mark := _MARK.search(data, at)) is None:
                last = data.rfind(b"<", max(at, len(data) - _LONGEST_TAG_BYTES))
                at = len(data) if last < 0 else last
                break
            at, closer = mark.end(), _CLOSERS.get(mark[0], b"")
            if not closer:
                yield offset + mark.start(), mark
        held, offset = data[at:], offset + at


class Tab(NamedTuple):
    """A sheet's number, name and location."""

    number: int  # counted from 1
    name: str
    location: SheetLocation


class Workbook:
    """An open Excel 2003 XML workbook."""

    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._rounds = source.options.numbers == "shown"
        next(xml.checked([source.head], _NAME))  # refuses a DOCTYPE
        if b"\0" in source.head[:4]:  # UTF-16, in which tags can't be found as bytes
            source = source.inner(b"".join(xml.checked([source.whole()], _NAME)))
        self._source = source
        root_element, locations = _locate_sheets(source)
        if not root_element.tag or not (locations or root_element.is_closed):
            raise DamagedError("this Excel 2003 XML workbook ends before its first sheet. Get an intact copy.")
        self.is_closed = root_element.is_closed
        declaration = _DECLARATION.match(source.head)
        self._opening = (declaration[0] if declaration else b"") + _opened(root_element.tag)
        self._closing = _end_tag(root_element.tag)
        self._head = range(root_element.body_start, locations[0].start if locations else root_element.body_start)
        names = UniqueNames()
        self.tabs = [
            Tab(number, names.claim(self._name(location) or f"Sheet{number}"), location)
            for number, location in enumerate(locations, 1)
        ]

    def metadata(self) -> dict[str, str]:
        found = self._head_root.iterfind("{*}DocumentProperties/*") if isinstance(self._head_root, Element) else ()
        values = ((_PROPERTIES.get(xml.local_name(item)), (item.text or "").strip()) for item in found)
        return {key: value for key, value in values if key and value}

    def names(self) -> dict[str, str]:
        found = _names(self._head_root, "") if isinstance(self._head_root, Element) else {}
        for tab in self.tabs:
            with suppress(DamagedError):  # names are not content
                found |= _names(self._parse(tab.location.names, *_around(tab.location))[0], tab.name + "!")
        return found

    @cached_property
    def values(self) -> CellValues:
        return CellValues(self._head_root, self._rounds)

    @property
    def is_from_library(self) -> bool:
        """Whether a library wrote the file. Excel states its version, and LibreOffice its settings."""
        marks = ("{*}DocumentProperties/{*}Version", "{*}OfficeDocumentSettings")
        return isinstance(root := self._head_root, Element) and all(root.find(mark) is None for mark in marks)

    def conditions(self, tab: Tab) -> Element:
        """An element that holds the sheet's conditional formats."""
        return self._parse(tab.location.conditions, *_around(tab.location))

    def table(self, tab: Tab) -> Iterator[Element]:
        """A sheet's columns and rows. Those before a fault are given before it is raised."""
        chunks = self._chunks(range(tab.location.start, tab.location.end))
        return xml.stream(xml.checked(chunks, _NAME), "the sheet", "{*}Table", self._limits)

    def options(self, tab: Tab) -> Element:
        """An element that holds the sheet's WorksheetOptions, if it has any."""
        return self._parse(tab.location.options, *_around(tab.location))

    @cached_property
    def _head_root(self) -> Element | DamagedError:
        try:
            return self._parse(self._head)
        except DamagedError as error:
            return error

    def _name(self, location: SheetLocation) -> str:
        with suppress(DamagedError):  # the sheet names the fault
            name = attributes(self._parse(range(0), *_around(location))[0]).get("Name", "")
            return name if name.strip() else ""
        return ""

    def _parse(self, stretch: range, before: bytes = b"", after: bytes = b"") -> Element:
        self._limits.check("xml_bytes", len(stretch), "the size of the workbook's settings in bytes")
        return xml.parse(xml.checked(self._chunks(stretch, before, after), _NAME), _NAME, self._limits)

    def _chunks(self, stretch: range, before: bytes = b"", after: bytes = b"") -> Iterator[bytes]:
        """Some of the file's bytes as a document of their own, under the root, which declares the namespaces."""
        yield self._opening + before
        for at in stretch[::_CHUNK_BYTES]:
            yield self._source.read(at, min(_CHUNK_BYTES, stretch.stop - at))
        yield after + self._closing


def _names(holder: Element, prefix: str) -> dict[str, str]:
    found = map(attributes, holder.iterfind("{*}Names/{*}NamedRange"))
    return {
        prefix + name: in_a1(own.get("RefersTo", ""), 1, 1).removeprefix("=")
        for own in found
        if (name := own.get("Name")) and name not in _SETTINGS
    }


def _around(location: SheetLocation) -> tuple[bytes, bytes]:
    return _opened(location.tag), _end_tag(location.tag)


def _opened(tag: bytes) -> bytes:
    return tag[:-2] + b">" if tag.endswith(b"/>") else tag


def _end_tag(tag: bytes) -> bytes:
    return b"</%s>" % _TAG_NAME.findall(tag)[0]
