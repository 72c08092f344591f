"""A mail message (RFC 5322), also as Apple Mail stores it."""

from unabridged.model import Contents
from unabridged.parsers.mime import message_of
from unabridged.readers.families.mail.mime import mime_contents
from unabridged.source import Source


def read(source: Source) -> Contents:
    return mime_contents(source.shared(message_of))
