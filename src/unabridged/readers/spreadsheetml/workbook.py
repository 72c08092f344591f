"""The workbook: its sheets, and the properties and styles that come before them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from unabridged.addresses import UniqueNames
from unabridged.errors import DamagedError
from unabridged.parsers import xml
from unabridged.parsers.xml import Element
from unabridged.readers.spreadsheetml.formulas import in_a1
from unabridged.readers.spreadsheetml.layout import Place, survey
from unabridged.readers.spreadsheetml.markup import attributes
from unabridged.readers.spreadsheetml.values import Values
from unabridged.source import Source

_NAME = "the workbook"
_CHUNK_BYTES = 1 << 18
_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml\s[^>]*>")
_TAG_NAME = re.compile(rb"[\w:]+")
_SETTINGS = ("Print_Area", "Print_Titles", "_FilterDatabase")
_PROPERTIES = {
    **{name: name.lower() for name in ("Title", "Author", "Subject", "Description", "Keywords", "Created")},
    "LastSaved": "modified",
}


class Tab(NamedTuple):
    number: int  # counted from 1
    name: str
    place: Place


class Workbook:
    def __init__(self, source: Source) -> None:
        self._limits = source.options.limits
        self._rounds = source.options.numbers == "shown"
        next(xml.checked([source.head], _NAME))  # refuses a DOCTYPE
        if b"\0" in source.head[:4]:  # UTF-16, in which tags can't be found as bytes
            source = source.inner(b"".join(xml.checked([source.whole()], _NAME)))
        self._source = source
        layout, places = survey(source)
        if not layout.root or not (places or layout.is_closed):
            raise DamagedError("this Excel 2003 XML workbook ends before its first sheet. Get an intact copy.")
        self.is_closed = layout.is_closed
        declaration = _DECLARATION.match(source.head)
        self._opening = (declaration[0] if declaration else b"") + _opened(layout.root)
        self._closing = _end_tag(layout.root)
        self._head = range(layout.body_start, places[0].start if places else layout.body_start)
        names = UniqueNames()
        self.tabs = [
            Tab(number, names.claim(self._name(place) or f"Sheet{number}"), place)
            for number, place in enumerate(places, 1)
        ]

    def metadata(self) -> dict[str, str]:
        found = self._head_root.iterfind("{*}DocumentProperties/*") if isinstance(self._head_root, Element) else ()
        values = ((_PROPERTIES.get(xml.local_name(item)), (item.text or "").strip()) for item in found)
        return {key: value for key, value in values if key and value}

    def names(self) -> dict[str, str]:
        found = _names(self._head_root, "") if isinstance(self._head_root, Element) else {}
        for tab in self.tabs:
            with suppress(DamagedError):  # names are not content
                found |= _names(self._parse(tab.place.names, *_around(tab.place))[0], tab.name + "!")
        return found

    @cached_property
    def values(self) -> Values:
        return Values(self._head_root, self._rounds)

    @property
    def is_from_library(self) -> bool:
        """Excel states its version, and LibreOffice its settings."""
        marks = ("{*}DocumentProperties/{*}Version", "{*}OfficeDocumentSettings")
        return isinstance(root := self._head_root, Element) and all(root.find(mark) is None for mark in marks)

    def conditions(self, tab: Tab) -> Element:
        """An element that holds the sheet's conditional formats."""
        return self._parse(tab.place.conditions, *_around(tab.place))

    def table(self, tab: Tab) -> Iterator[Element]:
        """A sheet's columns and rows. Those before a fault are given before it is raised."""
        chunks = self._chunks(range(tab.place.start, tab.place.end))
        return xml.stream(xml.checked(chunks, _NAME), "the sheet", "{*}Table", self._limits)

    def options(self, tab: Tab) -> Element:
        """An element that holds the sheet's WorksheetOptions, if it has any."""
        return self._parse(tab.place.options, *_around(tab.place))

    @cached_property
    def _head_root(self) -> Element | DamagedError:
        try:
            return self._parse(self._head)
        except DamagedError as error:
            return error

    def _name(self, place: Place) -> str:
        with suppress(DamagedError):  # the sheet names the fault
            name = attributes(self._parse(range(0), *_around(place))[0]).get("Name", "")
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


def _around(place: Place) -> tuple[bytes, bytes]:
    return _opened(place.tag), _end_tag(place.tag)


def _opened(tag: bytes) -> bytes:
    return tag[:-2] + b">" if tag.endswith(b"/>") else tag


def _end_tag(tag: bytes) -> bytes:
    return b"</%s>" % _TAG_NAME.findall(tag)[0]
