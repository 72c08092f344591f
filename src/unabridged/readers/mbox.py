"""A mailbox. Each message is a child document."""

from functools import partial
from itertools import islice, pairwise

from unabridged.containers.mime.charsets import narrowed
from unabridged.containers.mime.mailbox import message_bytes, message_starts
from unabridged.model import Attachment, Contents
from unabridged.source import Source


def read(source: Source) -> Contents:
    mailbox = narrowed(source)

    def messages() -> list[Attachment]:
        limits = source.options.limits
        starts = list(islice(message_starts(mailbox), limits.attachments + 1))
        limits.check("attachments", len(starts), "the number of messages")
        return [
            Attachment(f"message{number}", partial(message_bytes, mailbox, start, end), "message/rfc822", "eml")
            for number, (start, end) in enumerate(pairwise([*starts, mailbox.size]), 1)
        ]

    return Contents([], attachments=messages)
