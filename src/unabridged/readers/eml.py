"""A mail message (RFC 5322), also as Apple Mail stores it."""

from unabridged.containers.mime import message_of
from unabridged.model import Contents
from unabridged.readers.shared.mail.mime import mime_contents
from unabridged.source import Source


def read(source: Source) -> Contents:
    return mime_contents(source.container(message_of))
