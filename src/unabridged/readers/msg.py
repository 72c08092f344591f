"""An Outlook message, appointment, contact, task or note."""

from unabridged.containers.mapi.msg import message_of
from unabridged.model import Contents
from unabridged.readers.shared.mail.mapi import mapi_contents
from unabridged.source import Source


def read(source: Source) -> Contents:
    return mapi_contents(source.container(message_of))
