"""The content of a message that is stored as properties: an Outlook file, or TNEF."""

from collections.abc import Callable
from dataclasses import replace

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Contents, PartKind, PartPlan, gaps
from unabridged.parsers.mapi import File, Message, tags
from unabridged.parsers.mime import picture_type
from unabridged.readers.families.drawing.objects import packed_object
from unabridged.readers.families.mail.files import FileNames, Pictures, cited_ids, reference, stored_elsewhere
from unabridged.readers.families.mail.head import doubts_first
from unabridged.readers.families.mail.items import head_of
from unabridged.readers.families.mail.mime import MimeBody
from unabridged.readers.families.mail.plain import encrypted, read_plain
from unabridged.readers.families.mail.versions import Version, one_body
from unabridged.readers.registry import blocks_in_place

_RIGHTS_MANAGED = "message.rpmsg"  # [MS-OXORMMS] 2.2.3.1


def mapi_contents(message: Message) -> Contents:
    body = MimeBody(message.secured) if message.secured else _Body(message)

    def blocks() -> list[Block]:
        content = doubts_first(message.properties.source, [*head_of(message).blocks(), *body.blocks()])
        return content + [gaps.damaged("part of the message", why) for why in sorted(set(message.properties.damage))]

    plan = PartPlan("body", PartKind.BODY, blocks, ("body",))
    return Contents([plan], lambda: head_of(message).metadata(), attachments=body.attachments)


class _Body:
    def __init__(self, message: Message) -> None:
        self._message = message
        self._names = FileNames()
        self._pictures = Pictures()
        self._attachments: list[Attachment] = []
        self._anchors: list[Callable[[], list[Block]]] = []
        rich = message.rich if message.files else None
        self._cited = cited_ids(rich[1].read()) if rich else set()
        for file in message.files:
            try:
                self._enter(file)
            except DamagedError as error:
                message.properties.damage.append(str(error))

    def attachments(self) -> list[Attachment]:
        return self._attachments

    def blocks(self) -> list[Block]:
        plain = self._message.plain
        body = one_body([*self._rich(), *([Version("plain-text", read_plain(plain))] if plain else [])])
        return [*body, *self._pictures.not_among(body), *(block for anchor in self._anchors for block in anchor())]

    def _rich(self) -> list[Version]:
        if not self._message.rich:
            return []
        kind, source = self._message.rich
        if kind == "html":
            from unabridged.readers.families.web import read_fragment

            return [Version("HTML", read_fragment(source, self._pictures.find))]
        try:
            return [Version("RTF", list(blocks_in_place(source, "rtf")))]
        except DamagedError as error:
            return [Version("RTF", [gaps.damaged("formatted body", error)])]

    def _enter(self, file: File) -> None:
        text, read = file.properties.text, file.read
        given = text(tags.LONG_FILENAME, tags.FILENAME, tags.DISPLAY_NAME)
        media_type, content_id = text(tags.MIME_TYPE).lower(), text(tags.CONTENT_ID).strip("<>")
        if read is None:
            self._anchors.append(
                lambda: [stored_elsewhere(text(tags.LONG_PATHNAME, tags.PATHNAME) or given or "a file")]
            )
        elif given.lower() == _RIGHTS_MANAGED:
            self._anchors.append(lambda: [encrypted("Microsoft's rights management")])
        elif file.kind == "ole":
            embedded = packed_object(file.properties.source, read(), self._names.claim("", stem="object"))
            self._anchors.append(lambda: [replace(block) for block in embedded.blocks])
            self._attachments += [embedded.attachment] if embedded.attachment else []
        elif (picture := picture_type(media_type, given)) and {reference(content_id), reference(given)} & self._cited:
            self._pictures.add(read, picture, given, content_id, text(tags.CONTENT_LOCATION))
        else:
            # An embedded message is named by its subject, in which a slash is no folder.
            name = self._names.claim(*((given.replace("/", "-"), "", "message") if file.kind else (given, media_type)))
            self._anchors.append(lambda: [gaps.attached(name)])
            self._attachments.append(Attachment(name, lambda: [read()], media_type, file.kind))
