"""Reads a message that is stored as MAPI properties, in an Outlook file or TNEF: its fields, body and files.

It may be mail, an appointment, a contact, a distribution list or a task.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import replace

from unabridged.errors import DamagedError
from unabridged.model import Attachment, Block, Contents, PartKind, PartPlan, gaps
from unabridged.parsers.mapi import PERCENT, TIME, File, Key, Message, Properties, custom_fields, tags, voting_buttons
from unabridged.parsers.mime import Entity, parse, picture_type
from unabridged.readers.families.drawing.objects import packed_object
from unabridged.readers.families.mail.bodies import Version, encrypted, one_body, read_plain
from unabridged.readers.families.mail.files import FileNames, Pictures, cited_ids, reference, stored_elsewhere
from unabridged.readers.families.mail.header import HeaderField, MessageHeader, doubts_first, iso_date, iso_time
from unabridged.readers.families.mail.mime import MimeBody
from unabridged.readers.registry import blocks_in_place

_RIGHTS_MANAGED = "message.rpmsg"  # [MS-OXORMMS] 2.2.3.1


def mapi_contents(message: Message) -> Contents:
    body = MimeBody(message.secured) if message.secured else _Body(message)

    def blocks() -> list[Block]:
        content = doubts_first(message.properties.source, [*_head_of(message).blocks(), *body.blocks()])
        return content + [gaps.damaged("part of the message", why) for why in sorted(set(message.properties.damage))]

    plan = PartPlan("body", PartKind.BODY, blocks, ("body",))
    return Contents([plan], lambda: _head_of(message).metadata(), attachments=body.attachments)


class _Body:
    """A message's body, with its files sorted into pictures and attachments."""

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


_RECIPIENTS = {1: ("To", tags.DISPLAY_TO), 2: ("Cc", tags.DISPLAY_CC), 3: ("Bcc", tags.DISPLAY_BCC)}
_MEMBERS = 0x8054  # of a distribution list
# [MS-OXOMSG] 2.2.1.75, and [MS-OXOFLAG] 2.2.1
_VOTE, _FLAG, _FLAG_STATUS, _FLAG_COMPLETE, _DUE = 0x8524, 0x8530, 0x1090, 1, 0x8105
# [MS-OXCDATA] 2.11.1: the layouts of numbers by type. Currency counts ten-thousandths.
_CURRENCY, _BOOLEAN = 0x06, 0x0B
_LAYOUTS = {0x02: "<h", 0x03: "<i", 0x05: "<d", _CURRENCY: "<q", _BOOLEAN: "<?", 0x14: "<q"}
_STATES = ("not started", "in progress", "complete", "waiting", "deferred")


def _time(properties: Properties, key: Key) -> str:
    return iso_time(properties.time(key))


def _day(properties: Properties, key: Key) -> str:
    return _time(properties, key).removesuffix("T00:00:00Z")


def _state(properties: Properties, key: Key) -> str:
    return _STATES[state] if properties.find(key) and (state := properties.number(key)) < len(_STATES) else ""


def _share(properties: Properties, key: Key) -> str:
    data = properties.data(key)
    return f"{struct.unpack('<d', data)[0]:.0%}" if len(data) == 8 and any(data) else ""


# A label and a property, with what words a value that is no string.
_FieldSpec = tuple[str, Key] | tuple[str, Key, Callable[[Properties, Key], str]]

# [MS-OXOCAL] 2.2.1
_APPOINTMENT: list[_FieldSpec] = [
    ("Start", 0x820D, _time),
    ("End", 0x820E, _time),
    ("Repeats", 0x8232),
    ("Location", 0x8208),
]
# [MS-OXOTASK] 2.2.2.2
_TASK: list[_FieldSpec] = [
    ("Start", 0x8104, _day), ("Due", 0x8105, _day), ("Status", 0x8101, _state), ("Done", 0x8102, _share),
    ("Completed", 0x810F, _day), ("Owner", 0x811F),
]  # fmt: skip
# [MS-OXOCNTC] 2.2.1
_CONTACT: list[_FieldSpec] = [
    ("Name", tags.DISPLAY_NAME), ("Nickname", 0x3A4F), ("Job title", 0x3A17), ("Department", 0x3A18),
    ("Company", 0x3A16), ("Office", 0x3A19), ("Profession", 0x3A46), ("Manager", 0x3A4E), ("Assistant", 0x3A30),
    ("Email", 0x8083), ("Email", 0x8093), ("Email", 0x80A3), ("Instant messaging", 0x8062),
    ("Phone", 0x3A1A), ("Business phone", 0x3A08), ("Business phone", 0x3A1B), ("Company phone", 0x3A57),
    ("Home phone", 0x3A09), ("Home phone", 0x3A2F), ("Mobile phone", 0x3A1C), ("Other phone", 0x3A1F),
    ("Car phone", 0x3A1E), ("Assistant's phone", 0x3A2E), ("Pager", 0x3A21),
    ("Fax", 0x3A23), ("Business fax", 0x3A24), ("Home fax", 0x3A25),
    ("Business address", 0x801B), ("Home address", 0x801A), ("Other address", 0x801C),
    ("Web page", 0x3A51), ("Personal web page", 0x3A50), ("Partner", 0x3A48), ("Children", 0x3A58),
    ("Birthday", 0x80DE, _day), ("Anniversary", 0x80DF, _day),
]  # fmt: skip
# By the start of the message class.
_CLASSES: dict[str, list[_FieldSpec]] = {
    "ipm.appointment": _APPOINTMENT,
    "ipm.schedule.meeting": _APPOINTMENT,
    "ipm.task": _TASK,
    "ipm.contact": _CONTACT,
    "report.": [("Report", 0x1001)],
}


def _head_of(message: Message) -> MessageHeader:
    properties = message.properties
    subject = properties.text(tags.SUBJECT, tags.NORMALIZED_SUBJECT, tags.CONVERSATION_TOPIC)
    # The headers that the message arrived with have the addresses that Exchange replaces, and the sender's time zone.
    headers = parse(properties.source, properties.text(tags.TRANSPORT_HEADERS).encode().partition(b"\r\n\r\n")[0])
    sent = iso_time(properties.time(tags.SUBMIT_TIME) or properties.time(tags.DELIVERY_TIME))
    date = iso_date(headers.header("date")) or sent or properties.text(tags.LOCAL_DATE)
    fields = [*_senders(properties, headers), *_recipients(message), HeaderField("Date", date, generated=True)]
    return MessageHeader(" ".join(subject.split()), [*fields, *_item_fields(message)])


def _senders(properties: Properties, headers: Entity) -> Iterator[HeaderField]:
    author = _person(properties, tags.AUTHOR_NAME, tags.AUTHOR_SMTP, tags.AUTHOR_ADDRESS)
    sender = _person(properties, tags.SENDER_NAME, tags.SENDER_SMTP, tags.SENDER_ADDRESS)
    shown = author or sender
    yield HeaderField("From", headers.header("from") if "@" not in shown and shown in headers.header("from") else shown)
    if author and properties.text(tags.SENDER_NAME) not in author:
        yield HeaderField("Sender", sender)


def _recipients(message: Message) -> Iterator[HeaderField]:
    people: dict[int, list[str]] = {kind: [] for kind in _RECIPIENTS}
    for recipient in message.recipients:
        kind = recipient.number(tags.RECIPIENT_TYPE) & 3 or 1  # the high bits are flags
        people[kind].append(_person(recipient, tags.DISPLAY_NAME, tags.SMTP_ADDRESS, tags.ADDRESS))
    for kind, (label, summary) in _RECIPIENTS.items():
        yield HeaderField(label, ", ".join(filter(None, people[kind])) or message.properties.text(summary))


def _person(properties: Properties, name_key: Key, *address_keys: Key) -> str:
    """A name and address. An Exchange directory name ("/O=...") is shown only for want of anything else."""
    name = properties.text(name_key)
    address = next((text for text in map(properties.text, address_keys) if "@" in text), "")
    if not (name and address):
        return name or properties.text(*address_keys)
    if address.lower() in name.lower():
        return name
    return f'"{name}" <{address}>' if "," in name else f"{name} <{address}>"


def _member(entry: bytes) -> str:
    """A distribution list's member. [MS-OXCDATA] 2.2.5.1: a header, a name, a type of address and an address."""
    codec = "utf-16-le" if entry[23:24] >= b"\x80" else "cp1252"
    name, _, address = (*entry[24:].decode(codec, "replace").split("\0"), "", "")[:3]
    return f"{name} <{address}>" if "@" in address and address not in name else name


def _item_fields(message: Message) -> Iterator[HeaderField]:
    rows = next((rows for start, rows in _CLASSES.items() if message.message_class.startswith(start)), [])
    for row in rows:
        if len(row) == 3:
            yield HeaderField(row[0], row[2](message.properties, row[1]), generated=True)
        else:
            yield HeaderField(row[0], ", ".join(filter(None, message.properties.text(row[1]).splitlines())))
    yield HeaderField("Members", ", ".join(map(_member, message.properties.values(_MEMBERS))))
    yield HeaderField("Categories", message.properties.text("keywords"))
    yield from _requests(message.properties)
    for name, kind in custom_fields(message.properties):
        text = message.properties.text(name.lower())
        yield HeaderField(name, text or _stored_number(message.properties, name.lower(), kind), generated=not text)


def _requests(properties: Properties) -> Iterator[HeaderField]:
    """What Outlook shows in the bar above a message."""
    yield HeaderField("Voting buttons", "; ".join(voting_buttons(properties)))
    yield HeaderField("Vote", properties.text(_VOTE))
    if flag := properties.text(_FLAG):
        yield HeaderField("Flag", flag)
        is_complete = properties.number(_FLAG_STATUS) == _FLAG_COMPLETE
        yield HeaderField("Flag status", "complete" if is_complete else "", generated=True)
        yield HeaderField("Flag due", _day(properties, _DUE), generated=True)


def _stored_number(properties: Properties, key: Key, kind: int) -> str:
    """A custom field's number, date or tick."""
    stored, data = properties.find(key), properties.data(key).ljust(8, b"\0")
    if not stored or stored.type not in _LAYOUTS:
        return _day(properties, key) if stored and stored.type == TIME else ""
    [value] = struct.unpack_from(_LAYOUTS[stored.type], data)
    if stored.type == _BOOLEAN:
        return "yes" if value else "no"
    if kind == PERCENT:
        return f"{value * 100:.15g}%"
    return f"{value / 10_000 if stored.type == _CURRENCY else value:.15g}"
