"""A web page."""

from unabridged.model import Contents
from unabridged.readers.families.web import read_page
from unabridged.source import Source


def read(source: Source) -> Contents:
    return read_page(source)
