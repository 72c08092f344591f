"""A mailbox. Each message is a child document."""

from functools import partial
from itertools import pairwise

from unabridged.model import Attachment, Contents
from unabridged.parsers.mime.charsets import without_utf16
from unabridged.parsers.mime.mailbox import message_bytes, postmarks_of
from unabridged.source import Source


def read(source: Source) -> Contents:
    mailbox = without_utf16(source)

    def messages() -> list[Attachment]:
        bounds = pairwise([*mailbox.shared(postmarks_of).starts, mailbox.size])
        return [
            Attachment(f"message{number}", partial(message_bytes, mailbox, start, end), "message/rfc822", "eml")
            for number, (start, end) in enumerate(bounds, 1)
        ]

    return Contents([], attachments=messages)
