"""Reads an EMF, WMF or SVG file: the text that it stores, and a figure for each bitmap in it."""

from collections.abc import Iterator

from unabridged.errors import DamagedError
from unabridged.model import Block, Contents, Figure, PartKind, PartPlan
from unabridged.parsers.vector import format_of
from unabridged.readers.families.vector import read_vector
from unabridged.source import Source

_MEDIA_TYPES = {"emf": "image/x-emf", "wmf": "image/x-wmf", "svg": "image/svg+xml"}


def read(source: Source) -> Contents:
    if not (name := format_of(source.whole())):
        raise DamagedError("the file does not start as an EMF, WMF or SVG picture does")

    def blocks() -> Iterator[Block]:
        whole = Figure("", _MEDIA_TYPES[name], source.size, source.name, source.read, is_preview=True)
        yield from read_vector(source.whole(), source.options.limits, by_page=True) or [whole]

    return Contents([PartPlan("body", PartKind.BODY, blocks, sources=("text",))])
