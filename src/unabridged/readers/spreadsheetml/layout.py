"""Finds where each sheet lies in the bytes, so that one can be parsed without the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from unabridged.source import Source

_MARK = re.compile(
    rb"""<(?:!--|!\[CDATA\[|(?P<end>/?)(?:\w++:)?(?P<name>Work(?:book|sheet(?:Options)?)|Names|ConditionalFormatting)"""
    rb"""(?=[\s/>])(?:[^<>"']|"[^<"]*+"|'[^<']*+')*+>)"""
)
_CLOSERS = {b"<!--": b"-->", b"<![CDATA[": b"]]>"}
_LONGEST_TAG_BYTES = 1 << 16


@dataclass
class Place:
    tag: bytes  # the sheet's start tag
    start: int
    end: int
    options: range = range(0)  # its WorksheetOptions, which follow the cells
    names: range = range(0)
    conditions: range = range(0)  # from its first ConditionalFormatting to the end of its last


@dataclass
class Layout:
    root: bytes = b""  # the workbook's start tag
    body_start: int = 0
    is_closed: bool = False


def survey(source: Source) -> tuple[Layout, list[Place]]:
    layout = Layout()
    places: list[Place] = []
    for at, mark in _marks(source):
        name, tag = mark["name"], mark[0]
        if name == b"Workbook":
            if mark["end"] or tag.endswith(b"/>"):
                layout.is_closed = True
            if not (layout.root or mark["end"]):
                layout.root, layout.body_start = tag, at + len(tag)
        elif name == b"Worksheet" and not mark["end"]:
            if places:
                places[-1].end = min(places[-1].end, at)
            places.append(Place(tag, at, at + len(tag) if tag.endswith(b"/>") else source.size))
        elif places and name == b"Worksheet":
            places[-1].end = at + len(tag)
        elif places and name == b"Names":
            places[-1].names = range(places[-1].names.start if mark["end"] else at, at + len(tag))
        elif places and name == b"ConditionalFormatting":
            places[-1].conditions = range(places[-1].conditions.start or at, at + len(tag))
        elif places:
            places[-1].options = range(places[-1].options.start if mark["end"] else at, at + len(tag))
    return layout, places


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
