"""Reads an archive, which has no parts of its own: each member is an attachment."""

from unabridged.model import Contents
from unabridged.parsers.archives import members
from unabridged.source import Source


def read(source: Source) -> Contents:
    found = source.shared(members)
    return Contents([], attachments=lambda: found)
