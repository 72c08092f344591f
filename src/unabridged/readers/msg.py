"""An Outlook message, appointment, contact, task or note."""

from unabridged.model import Contents
from unabridged.parsers.mapi.msg import message_of
from unabridged.readers.families.mail.mapi import mapi_contents
from unabridged.source import Source


def read(source: Source) -> Contents:
    return mapi_contents(source.shared(message_of))
