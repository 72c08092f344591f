"""A package's relationships and content types (ECMA-376 Part 2), as nodes that can be patched."""

import posixpath
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from unabridged.template.model import Patch
from unabridged.template.word.markup import Node, parse

CONTENT_TYPES = "[Content_Types].xml"


class Link(NamedTuple):
    node: Node
    type: str  # the last step of its URI
    target: str  # a part's name as the package spells it, or an external URI
    external: bool


def links_part(part: str) -> str:
    folder, base = posixpath.split(part)
    return posixpath.join(folder, "_rels", base + ".rels")


def links_of(parts: Mapping[str, bytes], part: str) -> dict[str, Link]:
    return links_in(parts, links_part(part))


def links_in(parts: Mapping[str, bytes], name: str) -> dict[str, Link]:
    """By id, from the relationships part with this name."""
    if name not in parts:
        return {}
    folder = posixpath.dirname(posixpath.dirname(name))
    spellings = {unquote(part).lower(): part for part in parts}
    links = {}
    for node in parse(name, parts[name]).children:
        target, external = node.get("Target"), node.get("TargetMode") == "External"
        if not external:
            target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
            target = spellings.get(unquote(target).lower(), target)
        links[node.get("Id")] = Link(node, node.get("Type").rpartition("/")[2], target, external)
    return links


def without_types(parts: Mapping[str, bytes], removed: Collection[str]) -> list[Patch]:
    names = {f"/{part}".lower() for part in removed}
    entries = parse(CONTENT_TYPES, parts[CONTENT_TYPES]).findall("Override")
    return [entry.replaced() for entry in entries if entry.get("PartName").lower() in names]
