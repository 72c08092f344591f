"""Picks the reader for a kind. A format's code loads only when a file of that format is met."""

from collections.abc import Iterator
from importlib import import_module

from unabridged.kinds import KINDS, Kind
from unabridged.model import Block, Contents
from unabridged.source import Source


def open_contents(source: Source, kind: Kind) -> Contents:
    contents: Contents = import_module(f"unabridged.readers.{kind.reader}").read(source)
    return contents


def blocks_in_place(source: Source, kind: str) -> Iterator[Block]:
    """The blocks of all parts, for a document that is part of another's flow, such as a mail's RTF body."""
    for part in open_contents(source, KINDS[kind]).parts:
        yield from part.read()
