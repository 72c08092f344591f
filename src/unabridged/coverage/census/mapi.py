"""The census of a message that is stored as properties."""

from unabridged.containers.mapi import Message, Properties, tags
from unabridged.containers.mime import picture_type
from unabridged.coverage.census import Census, count_in_place
from unabridged.coverage.census.eml import count_entity, count_files, count_plain, rich_or_plain
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError

_INDEPENDENCE = (
    "The census shares the reader's properties and the unpacking of an RTF body. It counts the subject, the names of "
    "the people and one version of the body, but not the fields of an appointment, contact or task."
)


def survey_message(message: Message) -> Census:
    def count() -> Tally:
        texts = [message.properties.text(tags.SUBJECT), message.properties.text(tags.AUTHOR_NAME, tags.SENDER_NAME)]
        texts += map(_name_and_address, message.recipients)
        body = count_entity(message.secured) if message.secured else _count_body(message)
        return of_text(*texts) + body

    return Census({"body": count}, _INDEPENDENCE, lambda: _count_files(message))


def _name_and_address(recipient: Properties) -> str:
    name, address = recipient.text(tags.DISPLAY_NAME), recipient.text(tags.SMTP_ADDRESS, tags.ADDRESS)
    return f"{name} {address}" if "@" in address and address.lower() not in name.lower() else name


def _count_body(message: Message) -> Tally:
    if not message.rich:
        return count_plain(message.plain) if message.plain else Tally()
    kind, source = message.rich
    if kind == "html":
        from unabridged.coverage.census.html import count_fragment

        rich = count_fragment(source)
    else:
        try:
            rich = count_in_place(source, kind)
        except DamagedError:
            rich = Tally()  # the reader reports it
    return rich_or_plain(rich, message.plain) if message.plain else rich


def _count_files(message: Message) -> int:
    """Pictures and objects are left out, since they may stand in the text."""
    if message.secured:
        return count_files(message.secured)
    stored = [file.properties.text for file in message.files if file.read and file.kind != "ole"]
    named = [
        (text(tags.MIME_TYPE).lower(), text(tags.LONG_FILENAME, tags.FILENAME, tags.DISPLAY_NAME)) for text in stored
    ]
    return sum(not (picture_type(media_type, name) or name.lower().endswith(".rpmsg")) for media_type, name in named)
