"""Reads headers and footers."""

import re
from collections.abc import Iterator
from contextlib import suppress

from unabridged.errors import DamagedError
from unabridged.model import Block, Box, Role
from unabridged.model.gaps import damaged
from unabridged.parsers.opc import Package
from unabridged.readers.docx.blocks import read_blocks
from unabridged.readers.docx.markup import overlapping_chunks
from unabridged.readers.docx.story import Story, WordFile

ROLES = (Role.HEADER, Role.FOOTER)  # their names are also the types of the links to their parts

_REFERENCE = rb"erReference\s([^<>]*)>"
_ATTRIBUTE = rb"""\b(type|id)\s*=\s*["']([^"']*)"""
_PAGES = {b"default": "", b"first": "first-page ", b"even": "even-page "}


def read_margins(file: WordFile) -> Iterator[Block]:
    """A box for each header and then each footer: those of ordinary pages first, in their sections' order."""
    pages = _pages(file.package)
    order = {part: index for index, part in enumerate(pages)}
    for role in ROLES:
        for part in sorted(file.parts(role), key=lambda part: (bool(pages.get(part)), order.get(part, len(order)))):
            try:
                blocks = read_blocks(file.package.xml(part), part, Story(file, part, role))
            except DamagedError as error:
                yield damaged(str(role), error)
            else:
                yield Box(blocks, label=f"{pages.get(part, '')}{role}".capitalize(), role=role, locator=part)


def _pages(package: Package) -> dict[str, str]:
    """Which pages (first, even or ordinary) each part is for. The body's bytes are searched, not parsed."""
    pages: dict[str, str] = {}
    with suppress(DamagedError):  # the body names the fault
        links = package.relationships(package.main)
        for chunk in overlapping_chunks(package, package.main):
            for attributes in re.findall(_REFERENCE, chunk):
                found = dict(re.findall(_ATTRIBUTE, attributes))
                if link := links.get(found.get(b"id", b"").decode(errors="replace")):
                    kind = _PAGES.get(found.get(b"type", b""), "")
                    pages[link.target] = kind and pages.get(link.target, kind)
    return pages
