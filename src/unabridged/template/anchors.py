"""Anchors: the paths and names by which a graph or a slot points at an element of a report."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from unabridged.template.model import Element, Report

#: CSS Syntax 4.2: what a name can't hold unescaped. A tag starts with a letter.
_NOT_IN_NAME = re.compile(r"[^-\w\x80-\U0010ffff]")


class Anchor(NamedTuple):
    """The address of an element: an OOXML path or a bookmark in Word, an id or a CSS selector in a web page."""

    kind: Literal["ooxml_path", "element_id", "css_selector"]
    value: str


def anchor_of(element: Element) -> Anchor:
    return _named(element) if element.name else _placed(element, _path_of(element))


def anchored(report: Report) -> Iterator[tuple[Element, Anchor]]:
    """Every element with its anchor, in document order."""
    for element, path in _paths(report.root):
        yield element, _named(element) if element.name else _placed(element, path)


def _named(element: Element) -> Anchor:
    return Anchor("ooxml_path", f"bookmark({element.name})") if element.part else Anchor("element_id", element.name)


def _placed(element: Element, path: str) -> Anchor:
    return Anchor("ooxml_path", path or "/") if element.part else Anchor("css_selector", path or ":root")


def _extended(path: str, element: Element) -> str:
    tag, ordinal = element.tag, element.ordinal
    if element.part:
        step = f"{tag}[{ordinal}]" if ordinal else tag
        return f"{path}/{step}" if path else step
    tag = _NOT_IN_NAME.sub(r"\\\g<0>", tag)
    step = f"{tag}:nth-of-type({ordinal})" if ordinal else tag
    return f"{path} > {step}" if path else step


def _path_of(element: Element) -> str:
    line = []
    while element.parent is not None:
        line.append(element)
        element = element.parent
    path = ""
    for step in reversed(line):
        path = _extended(path, step)
    return path


def _paths(root: Element) -> Iterator[tuple[Element, str]]:
    pending = [(root, "")]
    while pending:
        element, path = found = pending.pop()
        yield found
        if element.children:
            pending += [(child, _extended(path, child)) for child in reversed(element.children)]
