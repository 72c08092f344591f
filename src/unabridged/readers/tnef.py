"""A message or its attachments as TNEF (winmail.dat)."""

from unabridged.model import Contents
from unabridged.parsers.mapi.tnef import message_of
from unabridged.readers.families.mail.mapi import mapi_contents
from unabridged.source import Source


def read(source: Source) -> Contents:
    return mapi_contents(source.shared(message_of))
