"""Picks the reader for a kind. A format's code loads only when a file of that format is met."""

from importlib import import_module

from unabridged.kinds import Kind
from unabridged.model import Contents
from unabridged.source import Source


def open_contents(source: Source, kind: Kind) -> Contents:
    contents: Contents = import_module(f"unabridged.readers.{kind.reader}").read(source)
    return contents
