"""The census of a message that is stored as MAPI properties, which .msg and TNEF files share."""

from collections.abc import Iterable

from unabridged.coverage.census import Census, count_in_place
from unabridged.coverage.census.eml import count_entity, count_plain, files_of, rich_or_plain, sizes_of
from unabridged.coverage.tally import Tally, of_text
from unabridged.errors import DamagedError
from unabridged.parsers.mapi import File, Message, Properties, tags
from unabridged.parsers.mime import picture_type

_INDEPENDENCE = (
    "The census shares the reader's properties and the unpacking of an RTF body. It counts the subject, the names of "
    "the people, the categories and the body, but not the fields of an appointment, contact or task."
)


def survey_message(message: Message) -> Census:
    def count() -> Tally:
        text = message.properties.text
        texts = [text(tags.SUBJECT, tags.NORMALIZED_SUBJECT, tags.CONVERSATION_TOPIC)]
        texts += [text(tags.AUTHOR_NAME, tags.SENDER_NAME), *map(_name_and_address, message.recipients)]
        texts += [text("keywords")]
        body = count_entity(message.secured) if message.secured else _count_body(message)
        return of_text(*texts) + body

    return Census({"body": count}, _INDEPENDENCE, lambda: _count_files(message), lambda: _sizes(message))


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
    return len(files_of(message.secured)) if message.secured else sum(map(_is_attached, message.files))


def _sizes(message: Message) -> Iterable[int]:
    if message.secured:
        return sizes_of(message.secured)
    return [file.size for file in message.files if file.size and _is_attached(file)]


def _is_attached(file: File) -> bool:
    """Whether a file is surely an attachment. Pictures and objects are not, since they may stand in the text."""
    text = file.properties.text
    media_type, name = text(tags.MIME_TYPE).lower(), text(tags.LONG_FILENAME, tags.FILENAME, tags.DISPLAY_NAME)
    is_apart = file.kind == "ole" or picture_type(media_type, name) or name.lower().endswith(".rpmsg")
    return bool(file.read) and not is_apart
