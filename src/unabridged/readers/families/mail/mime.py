"""The content of a MIME message: its texts in order, with their pictures, and its attached files."""

from dataclasses import replace

from unabridged.model import Attachment, Block, Box, Contents, Figure, PartKind, PartPlan, Unit, gaps
from unabridged.parsers.mime import HTML_TYPES, MESSAGE_TYPES, NO_CONTENT, PKCS7_TYPES, Entity
from unabridged.readers.families.mail.bodies import KnownWords, Version, encrypted, one_body, read_plain
from unabridged.readers.families.mail.calendar import read_calendar
from unabridged.readers.families.mail.files import FileNames, Pictures, cited_ids, reference, stored_elsewhere
from unabridged.readers.families.mail.header import HeaderField, MessageHeader, doubts_first, iso_date

_PEOPLE = ("From", "Reply-To", "To", "Cc", "Bcc", "Newsgroups")
_REPORTS = {
    "message/delivery-status": "Delivery report",
    "message/global-delivery-status": "Delivery report",
    "message/disposition-notification": "Read receipt",
    "message/feedback-report": "Feedback report",
    "text/rfc822-headers": "Headers of the original message",
    "message/global-headers": "Headers of the original message",
}


def mime_contents(message: Entity) -> Contents:
    body = MimeBody(message)

    def blocks() -> list[Block]:
        return doubts_first(message.source, [*head_of(message).blocks(), *body.blocks()])

    plan = PartPlan("body", PartKind.BODY, blocks, ("body",))
    return Contents([plan], lambda: head_of(message).metadata(), attachments=body.attachments)


def head_of(message: Entity) -> MessageHeader:
    people = [HeaderField(name, message.header(name.lower())) for name in _PEOPLE]
    return MessageHeader(
        message.header("subject"), [*people, HeaderField("Date", iso_date(message.header("date")), generated=True)]
    )


def cut_short() -> Block:
    return gaps.damaged("end of the message", "its last part has no closing boundary, so the file may be cut short")


def attachment_of(part: Entity, names: FileNames) -> Attachment:
    is_message = part.type in MESSAGE_TYPES
    name = names.claim(part.filename, part.type, "message" if is_message else "attachment")
    # Mailers also give this type to Outlook's own files.
    kind = "eml" if is_message and not name.lower().endswith(".msg") else ""
    return Attachment(name, lambda: [part.content()], part.type, kind, part.charset)


class MimeBody:
    """The body of a MIME message, with its parts sorted into texts, pictures and attachments."""

    def __init__(self, root: Entity) -> None:
        self._root = root
        self._pictures = Pictures()
        self._files: dict[Entity, Attachment] = {}
        #: The pictures that no text points at. They stand where their parts do.
        self._loose: dict[Entity, Figure] = {}
        self._classify(list(root.leaves()))

    def attachments(self) -> list[Attachment]:
        return list(self._files.values())

    def blocks(self) -> list[Block]:
        blocks = self._entity(self._root)
        return [*blocks, *self._pictures.not_among(blocks)]

    def _classify(self, leaves: list[Entity]) -> None:
        names = FileNames()
        pages = [leaf.text.read() for leaf in leaves if leaf.type in HTML_TYPES and leaf.is_text]
        cited = cited_ids(b" ".join(pages)) if any(leaf.content_id for leaf in leaves) else set()
        for leaf in leaves:
            is_cited = reference(leaf.content_id) in cited
            if leaf.is_text or leaf.type in NO_CONTENT or leaf.is_encrypted or leaf.type.startswith("multipart/"):
                continue
            if _is_left_out(leaf):
                continue
            # Some mailers send every picture inline, also a fax of many pages.
            is_inline = not leaf.is_attached and (leaf.location or leaf.type != "image/tiff")
            if leaf.is_picture and (is_cited or is_inline):
                figure = self._pictures.add(leaf.content, leaf.type, leaf.filename, leaf.content_id, leaf.location)
                if not (is_cited or leaf.location):
                    self._loose[leaf] = figure
            else:
                self._files[leaf] = attachment_of(leaf, names)

    def _entity(self, entity: Entity) -> list[Block]:
        if entity.is_encrypted:
            return [encrypted("S/MIME" if entity.type in PKCS7_TYPES else "PGP")]
        if entity.type == "multipart/alternative":
            blocks = self._alternatives(entity.parts)
        elif entity.parts:
            blocks = [block for part in entity.parts for block in self._entity(part)]
        else:
            blocks = self._leaf(entity)
        blocks += [Box(read_plain(stray.text), label="Outside the message's parts") for stray in entity.strays]
        return [*blocks, cut_short()] if entity.is_cut else blocks

    def _alternatives(self, parts: list[Entity]) -> list[Block]:
        """One body from a multipart/alternative, and then what its calendars add.

        RFC 2046, 5.1.4 puts the richest last, but not every mailer does.
        """
        calendars = [part for part in parts if part.type == "text/calendar" and part.is_text]
        texts = sorted((part for part in reversed(parts) if part not in calendars), key=lambda part: not _is_html(part))
        body = one_body([Version(_version_name(part), self._entity(part)) for part in texts])
        body_words = KnownWords(body) if calendars else None
        return body + [block for part in calendars for block in read_calendar(part.text, body_words)]

    def _leaf(self, leaf: Entity) -> list[Block]:
        if leaf in self._files:
            return [gaps.attached(self._files[leaf].name)]
        if leaf in self._loose:
            return [replace(self._loose[leaf], alt=leaf.filename)]
        if _is_left_out(leaf):
            return [stored_elsewhere(leaf.filename or leaf.parameter("url") or "a file")]
        return self._text(leaf) if leaf.is_text and leaf.type != "text/css" else []

    def _text(self, leaf: Entity) -> list[Block]:
        if leaf.type in HTML_TYPES:
            from unabridged.readers.families.web import read_fragment

            return read_fragment(leaf.text, self._pictures.find)
        if leaf.type == "text/calendar":
            return read_calendar(leaf.text)
        flowed, delete_space = leaf.parameter("format").lower() == "flowed", leaf.parameter("delsp").lower() == "yes"
        blocks = read_plain(leaf.text, flowed=flowed, delete_space=delete_space)
        if leaf.type == "message/partial":
            blocks.append(gaps.damaged("rest of the message", "it was sent in pieces, and this is one", Unit.PARTS))
        return [Box(blocks, label=_REPORTS[leaf.type])] if leaf.type in _REPORTS else blocks


def _is_left_out(leaf: Entity) -> bool:
    """Whether the part's content is in another file, as Apple Mail keeps the attachments of a .partial.emlx."""
    if leaf.header("x-apple-content-length"):
        return not leaf.content().strip()
    return leaf.type == "message/external-body"


def _is_html(part: Entity) -> bool:
    return any(leaf.type == "text/html" and leaf.is_text for leaf in part.leaves())


def _version_name(part: Entity) -> str:
    return "HTML" if _is_html(part) else "plain-text" if part.parts or part.type == "text/plain" else part.type
